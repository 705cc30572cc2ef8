//! Reads a request's path and query, and refuses in words that a person can follow.

pub(crate) use axum::extract::Query;
