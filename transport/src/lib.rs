//! How clients and workers reach a coordinator: its address, TLS, their token, and when to call again.

mod connection;
mod retry;
mod url;

pub use connection::{BadToken, Connection, Token};
pub use retry::{Backoff, is_transient};
pub use url::{BadUrl, DEFAULT_PORT, ServerUrl};
