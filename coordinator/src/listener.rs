//! Accepts a port's connections: how many, with or without TLS, and how long a stranger may stay.

use std::convert::Infallible;
use std::error::Error;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::Router;
use axum::response::Response;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tonic::Status;
use tower::ServiceExt;

use crate::refusal_page;

/// Connections past the limit that are told so. Any more are closed at once.
pub(crate) const SPARE_CONNECTIONS: usize = 32;
const STREAMS_PER_CONNECTION: u32 = 128;
/// For the TLS handshake, and as long again for a request that the gate lets in.
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How long a connection is kept only to hear its refusal, or to finish its calls.
const FAREWELL: Duration = Duration::from_secs(2);
/// A connection is pinged after this long, and dropped if the answer takes twice as long.
const KEEPALIVE: Duration = Duration::from_secs(10);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
const WARNING_GAP: Duration = Duration::from_secs(60);
/// The first byte of every TLS connection.
const TLS_HANDSHAKE: u8 = 0x16;

type Closed = Result<(), Box<dyn Error + Send + Sync>>;

#[derive(Clone, Copy)]
pub(crate) enum Protocol {
    Grpc,
    Web,
}

impl Protocol {
    pub(crate) fn refuse(self, status: Status) -> Response {
        match self {
            Self::Grpc => status.into_http(),
            Self::Web => refusal_page(&status),
        }
    }

    fn alpn(self) -> Vec<u8> {
        match self {
            Self::Grpc => "h2".into(),
            Self::Web => "http/1.1".into(),
        }
    }

    fn http(self) -> Builder<TokioExecutor> {
        let mut http = Builder::new(TokioExecutor::new());
        http.http1().timer(TokioTimer::new());
        http.http2()
            .timer(TokioTimer::new())
            .max_concurrent_streams(STREAMS_PER_CONNECTION)
            .keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(2 * KEEPALIVE);
        match self {
            Self::Grpc => http.http2_only(),
            Self::Web => http.http1_only(),
        }
    }
}

/// Comes with each request. A connection stays open only if it is granted.
#[derive(Clone, Default)]
pub(crate) struct Welcome(Arc<AtomicBool>);

impl Welcome {
    pub(crate) fn grant(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub(crate) struct Port {
    protocol: Protocol,
    tls: Option<TlsAcceptor>,
    router: Router,
}

impl Port {
    pub(crate) fn new(protocol: Protocol, tls: Option<ServerConfig>, router: Router) -> Self {
        let tls = tls.map(|mut tls| {
            tls.alpn_protocols = vec![protocol.alpn()];
            TlsAcceptor::from(Arc::new(tls))
        });
        Self { protocol, tls, router }
    }

    pub(crate) async fn serve(self, listener: TcpListener, most_connections: usize) -> Infallible {
        let port = Arc::new(self);
        let [places, spares] = [most_connections, SPARE_CONNECTIONS].map(Semaphore::new).map(Arc::new);
        let mut warnings = Warnings::default();
        loop {
            let (stream, peer) = match listener.accept().await {
                Ok(accepted) => accepted,
                Err(error) => {
                    warnings.give(&format!("cannot accept a connection: {error}"));
                    sleep(ACCEPT_PAUSE).await;
                    continue;
                }
            };
            let (place, refusal) = match places.clone().try_acquire_owned() {
                Ok(place) => (place, None),
                Err(_) => {
                    let cause = format!("the coordinator is at its limit of {most_connections} connections");
                    warnings.give(&cause);
                    let Ok(spare) = spares.clone().try_acquire_owned() else { continue };
                    (spare, Some(Status::unavailable(cause)))
                }
            };
            let port = port.clone();
            tokio::spawn(async move {
                if let Err(cause) = port.greet(stream, refusal).await {
                    tracing::debug!(%peer, %cause, "a connection failed");
                }
                drop(place);
            });
        }
    }

    async fn greet(&self, stream: TcpStream, refusal: Option<Status>) -> Closed {
        stream.set_nodelay(true)?;
        let Some(tls) = &self.tls else { return self.converse(stream, refusal).await };
        let deadline = tokio::time::Instant::now() + HANDSHAKE_TIME;
        let mut first = [0];
        tokio::time::timeout_at(deadline, stream.peek(&mut first)).await??;
        if first != [TLS_HANDSHAKE] {
            // Were it just closed, its caller could not tell this mistake from an outage.
            let refusal = Status::failed_precondition("this port speaks only TLS; use an https:// address");
            return self.converse(stream, Some(refusal)).await;
        }
        let stream = tokio::time::timeout_at(deadline, tls.accept(stream)).await??;
        self.converse(stream, refusal).await
    }

    /// With a `refusal`, that is the answer to every request.
    async fn converse(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        refusal: Option<Status>,
    ) -> Closed {
        let protocol = self.protocol;
        let welcome = Welcome::default();
        let (router, patience) = match refusal {
            None => (self.router.clone(), HANDSHAKE_TIME),
            Some(refusal) => (
                Router::new().fallback(move || std::future::ready(protocol.refuse(refusal.clone()))),
                FAREWELL,
            ),
        };
        let offered = welcome.clone();
        let service = router.map_request(move |mut request: http::Request<_>| {
            request.extensions_mut().insert(offered.clone());
            request
        });
        let http = protocol.http();
        let mut connection =
            pin!(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(service)));
        if let Ok(closed) = timeout(patience, &mut connection).await {
            return closed;
        }
        if !welcome.0.load(Ordering::Relaxed) {
            connection.as_mut().graceful_shutdown();
            return timeout(FAREWELL, connection).await?;
        }
        connection.await
    }
}

/// Keeps a flood of connections from becoming a flood in the log.
#[derive(Default)]
struct Warnings {
    last: Option<Instant>,
}

impl Warnings {
    fn give(&mut self, warning: &str) {
        if self.last.is_none_or(|last| last.elapsed() > WARNING_GAP) {
            tracing::warn!("{warning}");
            self.last = Some(Instant::now());
        }
    }
}
