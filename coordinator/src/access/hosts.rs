//! Keeps other sites out. A browser lends them its user's login and its way to loopback.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::middleware::{self, Next};
use http::uri::Authority;
use http::{HeaderName, HeaderValue, header};
use tokio_rustls::rustls::client::verify_server_name;
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName};
use tokio_rustls::rustls::server::ParsedCertificate;
use tonic::Status;

use crate::refusal_page;

/// Unless a route has set its own.
const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

#[derive(Debug, thiserror::Error)]
enum Foreign {
    #[error("this coordinator does not answer to that host's name; its operator can add it with --web-host")]
    Host,
    #[error("a page of another site may not call this coordinator")]
    Origin,
}

/// The names that the port answers to. Another site can point a name of its own here, but not an address.
pub(crate) struct Hosts {
    pub names: Vec<String>,
    pub certificate: Option<CertificateDer<'static>>,
}

impl Hosts {
    pub(crate) fn guard(self, pages: Router) -> Router {
        let hosts = Arc::new(self);
        pages.layer(middleware::from_fn(move |request: Request, next: Next| {
            let admitted = hosts.admit(&request);
            async move {
                let mut response = match admitted {
                    Ok(()) => next.run(request).await,
                    Err(cause) => refusal_page(&Status::permission_denied(cause.to_string())),
                };
                for (name, value) in HEADERS {
                    response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
                }
                response
            }
        }))
    }

    fn admit(&self, request: &Request) -> Result<(), Foreign> {
        let header = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let path = request.uri().path();
        let host = header("host").unwrap_or_default();
        // It tells nothing, and probes name all sorts of hosts.
        if path == "/healthz" {
            return Ok(());
        }
        if !host.parse::<Authority>().is_ok_and(|authority| self.include(authority.host())) {
            return Err(Foreign::Host);
        }
        let is_ours = |origin: &str| {
            origin.split_once("://").is_some_and(|(_, origin)| origin.eq_ignore_ascii_case(host))
        };
        // A link to a page may stand anywhere, since following it changes nothing.
        let follows_link = path == "/" && header("sec-fetch-dest") == Some("document");
        let is_from_here = header("sec-fetch-site").is_none_or(|site| matches!(site, "same-origin" | "none"));
        if header("origin").is_none_or(is_ours) && (is_from_here || follows_link) {
            Ok(())
        } else {
            Err(Foreign::Origin)
        }
    }

    fn include(&self, host: &str) -> bool {
        let Ok(name) = ServerName::try_from(host.trim_matches(['[', ']'])) else { return false };
        let is_certified = |certificate| {
            ParsedCertificate::try_from(certificate)
                .and_then(|parsed| verify_server_name(&parsed, &name))
                .is_ok()
        };
        matches!(name, ServerName::IpAddress(_))
            || self
                .names
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|own| own.eq_ignore_ascii_case(host))
            || self.certificate.as_ref().is_some_and(is_certified)
    }
}
