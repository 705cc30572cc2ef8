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
mod misbehaving;
mod net;
mod operating;
mod protocol;
mod runs;
mod samples;
mod selfplay;
mod sharing;
mod soak;
mod solve;
mod store;
mod trees;
mod verify;
