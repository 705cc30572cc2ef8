//! `plymill coordinator`

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use plymill_coordinator::{Coordinator, Options};
use tokio::net::{TcpListener, TcpSocket};
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;

use crate::cluster::{DEFAULT_PORT, KEEPALIVE};
use crate::exit::{Exit, note};
use crate::signals::Signals;

/// Room for a whole cluster's workers to return at once after a restart.
const BACKLOG: u32 = 4096;

/// Keep jobs, and share their work among workers
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill coordinator --data store
  plymill coordinator --data store --listen 0.0.0.0:7450 --insecure")]
pub(crate) struct Serve {
    /// The store's folder; unfinished jobs in it go on
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// The address to serve; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value_t = ([127, 0, 0, 1], DEFAULT_PORT).into(), value_parser = address)]
    listen: SocketAddr,
    /// Allow an address beyond loopback, although anyone who reaches it can read and change every job
    #[arg(long)]
    insecure: bool,
    /// How long a silent worker keeps its units
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = lease)]
    lease: Duration,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text.to_socket_addrs().ok().and_then(Iterator::min);
    found.ok_or_else(|| format!("expected a host and a port, such as 127.0.0.1:{DEFAULT_PORT}"))
}

fn lease(text: &str) -> Result<Duration, &'static str> {
    let lease = humantime::parse_duration(text).ok().filter(|lease| (1..=3600).contains(&lease.as_secs()));
    lease.ok_or("expected a time from 1s to 1h")
}

impl Serve {
    pub(super) async fn run(self) -> Result<(), Exit> {
        if !self.listen.ip().to_canonical().is_loopback() && !self.insecure {
            return Err(Exit::Usage(format!(
                "{} is beyond loopback, and anyone who reaches it could read and change every job; \
                 add --insecure if you trust that network",
                self.listen
            )));
        }
        let mut signals = Signals::catch()?;
        let cannot_listen = |error| Exit::Failed(format!("cannot listen on {}: {error}", self.listen));
        let listener = listen(self.listen).map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        let options = Options { data: self.data, temporary: false, resume_jobs: true, lease: self.lease };
        let coordinator = Coordinator::start(&options).map_err(Exit::failed)?;
        note(format_args!("listening on http://{address}"));

        let server = Server::builder()
            .http2_keepalive_interval(Some(KEEPALIVE))
            .http2_keepalive_timeout(Some(2 * KEEPALIVE))
            .add_routes(coordinator.routes())
            .serve_with_incoming(TcpIncoming::from(listener).with_nodelay(Some(true)));
        // Open calls are not waited for: every caller retries.
        let served = tokio::select! {
            served = server => served.map_err(Exit::failed),
            () = coordinator.failed() => Ok(()),
            _ = signals.next() => Ok(()),
        };
        coordinator.stop().map_err(Exit::failed).and(served)
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}
