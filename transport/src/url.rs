//! A coordinator's address, and the connection to it.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use tonic::transport::{self, ClientTlsConfig, Endpoint, Uri};

pub const DEFAULT_PORT: u16 = 7450;
const CONNECT_TIME: Duration = Duration::from_secs(5);
/// A connection is pinged after this long, and dropped if the answer takes twice as long.
const KEEPALIVE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub struct ServerUrl(Uri);

#[derive(Debug, thiserror::Error)]
pub enum BadUrl {
    #[error("expected a host and a port, such as http://127.0.0.1:{DEFAULT_PORT}")]
    Form,
    #[error("a coordinator speaks http or https")]
    Scheme,
}

impl FromStr for ServerUrl {
    type Err = BadUrl;

    fn from_str(text: &str) -> Result<Self, BadUrl> {
        let uri: Uri = text.trim().parse().map_err(|_| BadUrl::Form)?;
        let (host, authority) = uri.host().zip(uri.authority()).ok_or(BadUrl::Form)?;
        let scheme = uri.scheme_str().unwrap_or("http");
        if !["http", "https"].contains(&scheme) {
            return Err(BadUrl::Scheme);
        }
        let port = if authority == host { DEFAULT_PORT } else { uri.port_u16().ok_or(BadUrl::Form)? };
        format!("{scheme}://{host}:{port}").parse().map(Self).map_err(|_| BadUrl::Form)
    }
}

impl fmt::Display for ServerUrl {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0.to_string().trim_end_matches('/'))
    }
}

impl ServerUrl {
    pub fn is_tls(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }

    /// No name is looked up, as the answer might differ by the time of the connection.
    pub fn is_loopback(&self) -> bool {
        self.host().eq_ignore_ascii_case("localhost")
            || self.host().parse().is_ok_and(|address: IpAddr| address.to_canonical().is_loopback())
    }

    pub fn endpoint(&self) -> Endpoint {
        Endpoint::from(self.0.clone())
            .connect_timeout(CONNECT_TIME)
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(2 * KEEPALIVE)
    }

    pub fn tls_endpoint(&self, tls: ClientTlsConfig) -> Result<Endpoint, transport::Error> {
        self.endpoint().tls_config(tls.domain_name(self.host()).timeout(2 * CONNECT_TIME))
    }

    /// Without the brackets of an IPv6 address.
    fn host(&self) -> &str {
        self.0.host().unwrap_or_default().trim_matches(['[', ']'])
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
            ("https://host", "https://host:7450"),
            ("[::1]:2", "http://[::1]:2"),
        ] {
            assert_eq!(typed.parse::<ServerUrl>().unwrap().to_string(), meant);
        }
        for typed in ["", "/path", "host:99999", "ftp://host", "two words"] {
            assert!(typed.parse::<ServerUrl>().is_err(), "{typed}");
        }
    }
}
