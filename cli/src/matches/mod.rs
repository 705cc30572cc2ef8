//! matches/mod
