//! Puts a coordinator on the network: its two ports, behind one gate.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;

use tokio::net::TcpListener;

use crate::access::{Gate, Keyring};
use crate::credentials::Credentials;
use crate::engine::EngineHandle;
use crate::listener::{Port, Protocol, SPARE_CONNECTIONS};
use crate::service::{self, JobLimits};
use crate::store::Store;
use crate::web::{self, Hosts};

/// The web port has places of its own, so that probes get through when the other is full.
const WEB_CONNECTIONS: usize = 256;
/// Open files that are kept from the gRPC port's connections: for the store, the runtime and the rest.
const RESERVED_FILES: usize = 64 + WEB_CONNECTIONS + 2 * SPARE_CONNECTIONS;

pub struct Serving {
    pub grpc: TcpListener,
    pub web: Option<TcpListener>,
    /// Names that the web port answers to, beside addresses, localhost and those of the certificate.
    pub web_hosts: Vec<String>,
    /// Without them there is no TLS, and anyone may do anything.
    pub credentials: Option<Credentials>,
    pub job_limits: JobLimits,
    /// To the gRPC port.
    pub most_connections: usize,
}

impl Serving {
    pub(crate) async fn run(self, engine: &EngineHandle, store: &Store) -> Infallible {
        let certificate = self.credentials.as_ref().map(|credentials| credentials.certificate.clone());
        let hosts = Hosts { names: self.web_hosts, certificate };
        let (tls, keyring) = (self.credentials)
            .map(|Credentials { folder, tls, tokens, .. }| (tls, Arc::new(Keyring::new(folder, tokens))))
            .unzip();
        let gate = keyring.clone().map_or_else(Gate::open, Gate::locked);
        let routes = service::with_standard_services(service::routes(engine, store, self.job_limits)).await;
        let calls = Port::new(Protocol::Grpc, tls.clone(), gate.guard_calls(routes));
        let pages = Port::new(
            Protocol::Web,
            tls,
            hosts.guard(gate.guard_pages(web::pages(engine, store, self.job_limits))),
        );
        tokio::select! {
            never = calls.serve(self.grpc, make_room_for(self.most_connections)) => never,
            never = or_wait(self.web.map(|listener| pages.serve(listener, WEB_CONNECTIONS))) => never,
            never = or_wait(keyring.as_deref().map(Keyring::follow_file)) => never,
        }
    }
}

pub(crate) async fn pages_alone(listener: TcpListener, engine: &EngineHandle, store: &Store) -> Infallible {
    let pages = Hosts::default().guard(Gate::open().guard_pages(web::pages(engine, store, JobLimits::NONE)));
    Port::new(Protocol::Web, None, pages).serve(listener, WEB_CONNECTIONS).await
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
