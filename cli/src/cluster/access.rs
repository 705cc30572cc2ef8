//! The flags that get a caller into a coordinator: whom to trust, and which token to show.

use std::env;
use std::path::PathBuf;

use clap::Args;
use plymill_proto::{Caller, Connection, Token};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use super::ServerUrl;
use crate::exit::Exit;
use crate::text_file;

/// Clap never reads it, and so cannot print it.
const TOKEN_VARIABLE: &str = "PLYMILL_TOKEN";

#[derive(Args, Clone, Default)]
pub(crate) struct Access {
    /// For an https server: the authority that signed its certificate [default: the system's]
    #[arg(long, env = "PLYMILL_CA", value_name = "FILE")]
    ca: Option<PathBuf>,
    /// A file that holds your token [default: the token in PLYMILL_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Send the token even over plain http beyond loopback, where others can read it
    #[arg(long)]
    insecure_token: bool,
}

impl Access {
    /// It connects on the first call, and again on any call after the connection was lost.
    pub(super) fn connect(&self, server: &ServerUrl) -> Result<Connection, Exit> {
        let token = self.token()?;
        if token.is_some() {
            self.check_privacy(server)?;
        }
        let endpoint = if server.is_tls() { self.with_tls(server)? } else { server.endpoint() };
        Ok(Caller { token }.on(endpoint.connect_lazy()))
    }

    fn token(&self) -> Result<Option<Token>, Exit> {
        if let Some(path) = &self.token_file {
            return Token::new(&text_file::read(path)?).map(Some).map_err(|cause| Exit::of_file(path, cause));
        }
        let text = env::var_os(TOKEN_VARIABLE).filter(|text| !text.is_empty());
        let token = text.map(|text| Token::new(&text.to_string_lossy())).transpose();
        token.map_err(|cause| Exit::Usage(format!("{TOKEN_VARIABLE}: {cause}")))
    }

    fn check_privacy(&self, server: &ServerUrl) -> Result<(), Exit> {
        if server.is_tls() || server.is_loopback() || self.insecure_token {
            return Ok(());
        }
        Err(Exit::Failed(format!(
            "the token would travel to {server} in clear text; \
             use an https:// address, leave the token out, or allow it with --insecure-token"
        )))
    }

    fn with_tls(&self, server: &ServerUrl) -> Result<Endpoint, Exit> {
        let Some(path) = &self.ca else {
            return server.tls_endpoint(ClientTlsConfig::new().with_native_roots()).map_err(|_| {
                Exit::failed(
                    "this system trusts no authority; give the coordinator's ca.pem with --ca or PLYMILL_CA",
                )
            });
        };
        let pem = Some(text_file::read(path)?).filter(|pem| pem.contains("-----BEGIN CERTIFICATE-----"));
        pem.and_then(|pem| {
            server.tls_endpoint(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem))).ok()
        })
        .ok_or_else(|| Exit::of_file(path, "expected a certificate in PEM form"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_goes_in_clear_text_only_to_loopback_or_by_consent() {
        let allows = |access: &Access, url: &str| access.check_privacy(&url.parse().unwrap()).is_ok();
        for url in ["localhost", "127.0.0.2:1", "http://[::1]", "https://host.example"] {
            assert!(allows(&Access::default(), url), "{url}");
        }
        for url in ["host.example", "http://192.0.2.1", "localhost.example", "localhost@host.example:1"] {
            assert!(!allows(&Access::default(), url), "{url}");
            assert!(allows(&Access { insecure_token: true, ..Access::default() }, url), "{url}");
        }
    }
}
