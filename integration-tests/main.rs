//! Tests of the whole product: real processes, real sockets and real faults, all on loopback.

mod cluster;
mod faults;
mod find;
mod graph;
mod harness;
mod layers;
mod protocol;
mod samples;
mod solve;
mod trees;
mod verify;
