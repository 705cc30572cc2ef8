//! Puts a coordinator on the network: its two ports, behind one gate.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;

use axum::Router;
use tokio::net::TcpListener;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::CertificateDer;

use crate::access::{Gate, Hosts, Keyring};
use crate::credentials::{Credentials, Validity};
use crate::listener::{Port, Protocol, SPARE_CONNECTIONS};
use crate::{JobService, service};

/// The web port has places of its own, so that probes get through when the other is full.
const WEB_CONNECTIONS: usize = 256;
/// Open files that are kept from the gRPC port's connections: for the store, the runtime and the rest.
const RESERVED_FILES: usize = 64 + WEB_CONNECTIONS + 2 * SPARE_CONNECTIONS;

pub struct Serving {
    pub grpc: TcpListener,
    pub web: Option<WebPort>,
    /// Without them there is no TLS, and anyone may do anything.
    pub credentials: Option<Credentials>,
    /// To the gRPC port.
    pub most_connections: usize,
}

pub struct WebPort {
    pub listener: TcpListener,
    /// Each request reaches them with its caller's [`Identity`](crate::Identity) as an extension.
    pub pages: Router,
    /// Names that the port answers to, beside addresses, localhost and those of the certificate.
    pub hosts: Vec<String>,
}

impl Serving {
    pub(crate) async fn serve(self, jobs: &JobService) -> Infallible {
        let certificate = self.credentials.as_ref().map(|credentials| credentials.certificate.clone());
        let validity = self.credentials.as_ref().and_then(Credentials::validity);
        let (tls, keyring) = (self.credentials)
            .map(|Credentials { folder, tls, tokens, .. }| (tls, Arc::new(Keyring::new(folder, tokens))))
            .unzip();
        let gate = keyring.clone().map_or_else(Gate::open, Gate::locked);
        let routes = service::with_standard_services(service::routes(jobs)).await;
        let calls = Port::new(Protocol::Grpc, tls.clone(), gate.guard_calls(routes, &jobs.kinds));
        tokio::select! {
            never = calls.serve(self.grpc, make_room_for(self.most_connections)) => never,
            never = or_wait(self.web.map(|web| web.serve(&gate, tls, certificate))) => never,
            never = or_wait(keyring.as_deref().map(Keyring::follow_file)) => never,
            never = or_wait(validity.map(Validity::watch)) => never,
        }
    }
}

impl WebPort {
    /// Serves only the pages, without TLS or tokens, until it is dropped.
    pub async fn serve_alone(self) -> Infallible {
        self.serve(&Gate::open(), None, None).await
    }

    async fn serve(
        self,
        gate: &Gate,
        tls: Option<ServerConfig>,
        certificate: Option<CertificateDer<'static>>,
    ) -> Infallible {
        let pages = Hosts { names: self.hosts, certificate }.guard(gate.guard_pages(self.pages));
        Port::new(Protocol::Web, tls, pages).serve(self.listener, WEB_CONNECTIONS).await
    }
}

async fn or_wait(task: Option<impl Future<Output = Infallible>>) -> Infallible {
    match task {
        Some(task) => task.await,
        None => pending().await,
    }
}

/// Raises the limit on open files, and gives the connections that fit. The store must never run out of files.
fn make_room_for(connections: usize) -> usize {
    let wanted = (connections + RESERVED_FILES) as u64;
    match rlimit::increase_nofile_limit(wanted) {
        Ok(files) if files >= wanted => connections,
        Ok(files) => {
            let files = files as usize;
            let connections = files.saturating_sub(RESERVED_FILES).max(files / 4).min(connections);
            tracing::warn!(files, connections, "the hard limit on open files lowers --max-connections");
            connections
        }
        Err(cause) => {
            tracing::warn!(%cause, "cannot raise the limit on open files");
            connections
        }
    }
}
