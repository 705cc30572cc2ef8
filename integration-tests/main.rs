//! Tests of the whole product: real processes, real sockets and real faults, all on loopback.

mod cluster;
mod export;
mod faults;
mod find;
mod graph;
mod harness;
mod layers;
mod net;
mod protocol;
mod runs;
mod samples;
mod selfplay;
mod solve;
mod trees;
mod verify;
