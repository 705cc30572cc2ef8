//! Tests of the whole product: real processes, real sockets and real faults, all on loopback.

mod access;
mod cluster;
mod export;
mod fake_worker;
mod faults;
mod find;
mod graph;
mod harness;
mod layers;
mod matches;
mod misbehaving;
mod net;
mod operating;
mod play;
mod protocol;
mod runs;
mod samples;
mod selfplay;
mod sharing;
mod soak;
mod solve;
mod store;
mod train;
mod trees;
mod uci;
mod verify;
