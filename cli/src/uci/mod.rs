//! uci/mod
