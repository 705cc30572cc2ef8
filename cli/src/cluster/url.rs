//! A coordinator's address, and the connection to it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use tonic::transport::{Channel, Endpoint, Uri};

pub(crate) const DEFAULT_PORT: u16 = 7450;
const CONNECT_TIME: Duration = Duration::from_secs(5);
/// A connection is pinged after this long, and dropped if the answer takes twice as long.
pub(crate) const KEEPALIVE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub(crate) struct ServerUrl(Uri);

impl FromStr for ServerUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let expected = || format!("expected a host and a port, such as http://127.0.0.1:{DEFAULT_PORT}");
        let uri: Uri = text.trim().parse().map_err(|_| expected())?;
        let (host, authority) = uri.host().zip(uri.authority()).ok_or_else(expected)?;
        if uri.scheme_str().is_some_and(|scheme| scheme != "http") {
            return Err("a coordinator speaks plain http".into());
        }
        let port = if authority == host { DEFAULT_PORT } else { uri.port_u16().ok_or_else(expected)? };
        format!("http://{host}:{port}").parse().map(Self).map_err(|_| expected())
    }
}

impl fmt::Display for ServerUrl {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0.to_string().trim_end_matches('/'))
    }
}

impl ServerUrl {
    /// It connects on the first call, and again on any call after the connection was lost.
    pub(crate) fn channel(&self) -> Channel {
        Endpoint::from(self.0.clone())
            .connect_timeout(CONNECT_TIME)
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(2 * KEEPALIVE)
            .connect_lazy()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scheme_and_the_port_may_be_left_out() {
        for (typed, meant) in [
            ("host", "http://host:7450"),
            ("host:1", "http://host:1"),
            ("http://host/", "http://host:7450"),
            ("[::1]:2", "http://[::1]:2"),
        ] {
            assert_eq!(typed.parse::<ServerUrl>().unwrap().to_string(), meant);
        }
        for typed in ["", "/path", "host:99999", "ftp://host", "two words"] {
            assert!(typed.parse::<ServerUrl>().is_err(), "{typed}");
        }
    }
}
