//! What gets a caller into a coordinator: whom to trust, and which token to show.

use std::env;
use std::path::PathBuf;

use plymill_transport::{Connection, ServerUrl, Token};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use crate::{Error, InputError, text_file};

/// It is read here and by no flag, so that no help text can show it.
pub(crate) const TOKEN_VARIABLE: &str = "PLYMILL_TOKEN";

#[derive(Clone, Default)]
pub struct Access {
    /// The authority that signed an https server's certificate, if it is not one of the system's.
    pub ca: Option<PathBuf>,
    /// In place of the token in the environment.
    pub token_file: Option<PathBuf>,
    /// Send the token even over plain http beyond loopback.
    pub insecure_token: bool,
}

impl Access {
    /// It connects on the first call, and again on any call after the connection was lost.
    pub fn connect(&self, server: &ServerUrl) -> Result<Connection, Error> {
        let token = self.token()?;
        if token.is_some() {
            self.check_privacy(server)?;
        }
        let endpoint = if server.is_tls() { self.with_tls(server)? } else { server.endpoint() };
        Ok(Connection::new(endpoint.connect_lazy(), token))
    }

    fn token(&self) -> Result<Option<Token>, InputError> {
        if let Some(path) = &self.token_file {
            return Token::new(&text_file::read(path)?)
                .map(Some)
                .map_err(|cause| InputError::of_file(path, cause));
        }
        let text = env::var_os(TOKEN_VARIABLE).filter(|text| !text.is_empty());
        let token = text.map(|text| Token::new(&text.to_string_lossy())).transpose();
        token.map_err(InputError::Token)
    }

    fn check_privacy(&self, server: &ServerUrl) -> Result<(), Error> {
        if server.is_tls() || server.is_loopback() || self.insecure_token {
            return Ok(());
        }
        Err(Error::TokenInClearText(server.clone()))
    }

    fn with_tls(&self, server: &ServerUrl) -> Result<Endpoint, Error> {
        let Some(path) = &self.ca else {
            return server
                .tls_endpoint(ClientTlsConfig::new().with_native_roots())
                .map_err(|_| Error::NoAuthority);
        };
        let pem = Some(text_file::read(path)?).filter(|pem| pem.contains("-----BEGIN CERTIFICATE-----"));
        pem.and_then(|pem| {
            server.tls_endpoint(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem))).ok()
        })
        .ok_or_else(|| InputError::of_file(path, "expected a certificate in PEM form").into())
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
