//! One registration with a coordinator: pulling leases, renewing them and completing them.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use plymill_proto::v1::work_client::WorkClient;
use plymill_proto::{PIECE_BYTES, v1};
use plymill_transport::{Backoff, Connection, is_transient};
use prost::Message;
use tokio::sync::{mpsc, watch};
use tonic::{Request, Response, Status};

use crate::completion::{COMPLETE, Completion, Completions};
use crate::files::FileCache;
use crate::held::Held;
use crate::pool::{Pool, Task};
use crate::{Directive, directed};

pub(crate) struct Session<'a> {
    client: WorkClient<Connection>,
    /// The client's own.
    connection: Connection,
    registration: v1::Registration,
    pool: &'a Pool,
    /// The leases received whose completion has not been acknowledged.
    held: watch::Sender<HashMap<u64, Arc<Held>>>,
    /// Of the leases that are no longer held.
    past_nodes: AtomicU64,
}

impl<'a> Session<'a> {
    pub(crate) fn new(
        client: WorkClient<Connection>,
        connection: Connection,
        registration: v1::Registration,
        pool: &'a Pool,
    ) -> Self {
        Self {
            client,
            connection,
            registration,
            pool,
            held: watch::Sender::default(),
            past_nodes: AtomicU64::new(0),
        }
    }

    /// Ends when the worker has left as it was told, or with the coordinator's refusal.
    pub(crate) async fn run(
        self,
        files: &mut FileCache,
        directives: &watch::Receiver<Directive>,
    ) -> Result<(), Status> {
        let (done, completed) = mpsc::unbounded_channel();
        tokio::select! {
            Err(refusal) = self.send_heartbeats() => return Err(refusal),
            Err(refusal) = self.report(completed) => return Err(refusal),
            worked = self.work(files, &done, directives) => worked?,
        }
        // If this is lost, the registration expires.
        self.client.clone().leave(v1::LeaveRequest { worker: self.registration.worker }).await.ok();
        Ok(())
    }

    async fn work(
        &self,
        files: &mut FileCache,
        done: &mpsc::UnboundedSender<Completion>,
        directives: &watch::Receiver<Directive>,
    ) -> Result<(), Status> {
        tokio::select! {
            Err(refusal) = self.pull(files, done) => return Err(refusal),
            () = directed(directives, Directive::Drain) => {}
        }
        let all_completed = async || drop(self.held.subscribe().wait_for(HashMap::is_empty).await);
        tokio::select! {
            () = all_completed() => return Ok(()),
            () = directed(directives, Directive::HandBack) => self.cancel_all(),
        }
        all_completed().await;
        Ok(())
    }

    async fn pull(
        &self,
        files: &mut FileCache,
        done: &mpsc::UnboundedSender<Completion>,
    ) -> Result<Infallible, Status> {
        let request = v1::PullRequest { worker: self.registration.worker };
        loop {
            let delivery =
                retry(&self.client, &request, async |mut client, request| client.pull(request).await).await?;
            self.cancel(&delivery.revoked);
            // They are held, and so renewed, while a file is being fetched.
            let mut unstarted = Unstarted { done, tasks: VecDeque::new() };
            for lease in delivery.leases {
                let held = Arc::new(Held::new());
                self.held.send_modify(|all| drop(all.insert(lease.id, held.clone())));
                unstarted.tasks.push_back((lease, held));
            }
            while let Some((lease, _)) = unstarted.tasks.front() {
                let fetched = files.of_lease(&self.client, lease).await;
                if let Some((lease, held)) = unstarted.tasks.pop_front() {
                    self.pool.submit(Task { lease, files: fetched, held, done: done.clone() });
                }
            }
        }
    }

    async fn send_heartbeats(&self) -> Result<Infallible, Status> {
        loop {
            tokio::time::sleep(Duration::from_millis(self.registration.heartbeat_ms.into())).await;
            let leases: Vec<_> = self.held.borrow().iter().map(|(id, held)| held.report(*id)).collect();
            let nodes =
                self.past_nodes.load(Relaxed) + leases.iter().map(|lease| lease.progress).sum::<u64>();
            let request = v1::HeartbeatRequest { worker: self.registration.worker, leases, nodes };
            match self.client.clone().heartbeat(request).await {
                Ok(response) => self.cancel(&response.get_ref().revoked),
                Err(status) if is_transient(&status) => {}
                Err(refusal) => return Err(refusal),
            }
        }
    }

    async fn report(&self, mut completed: mpsc::UnboundedReceiver<Completion>) -> Result<Infallible, Status> {
        loop {
            let mut batch = Vec::from_iter(completed.recv().await);
            let mut bytes = batch.iter().map(|first| first.encoded.len()).sum::<usize>();
            while bytes < PIECE_BYTES
                && let Ok(next) = completed.try_recv()
            {
                bytes += next.encoded.len();
                batch.push(next);
            }
            let (completed, leases): (Vec<_>, _) =
                batch.into_iter().map(|each| (each.lease, each.encoded)).unzip();
            let mut request = Completions { worker: self.registration.worker, leases };
            if bytes < 2 * PIECE_BYTES {
                let send =
                    |connection: Connection, request| connection.unary(COMPLETE, Request::new(request));
                let v1::CompleteResponse {} = retry(&self.connection, &request, send).await?;
            } else {
                let whole: Arc<[u8]> = mem::take(&mut request).encode_to_vec().into();
                let send = async |mut client: WorkClient<_>, whole: Arc<[u8]>| {
                    let pieces = (0..whole.len()).step_by(PIECE_BYTES).map(move |at| v1::Piece {
                        bytes: whole[at..whole.len().min(at + PIECE_BYTES)].into(),
                    });
                    client.complete_in_pieces(tokio_stream::iter(pieces)).await
                };
                retry(&self.client, &whole, send).await?;
            }
            self.held.send_modify(|all| {
                let completed = completed.iter().filter_map(|lease| all.remove(lease));
                self.past_nodes.fetch_add(completed.map(|held| held.control.nodes()).sum(), Relaxed);
            });
        }
    }

    fn cancel(&self, leases: &[u64]) {
        let held = self.held.borrow();
        leases.iter().filter_map(|lease| held.get(lease)).for_each(|held| held.control.cancel());
    }

    fn cancel_all(&self) {
        self.held.borrow().values().for_each(|held| held.control.cancel());
    }
}

/// Leases that have not reached the pool. They are handed back if pulling stops first.
struct Unstarted<'a> {
    done: &'a mpsc::UnboundedSender<Completion>,
    tasks: VecDeque<(v1::Lease, Arc<Held>)>,
}

impl Drop for Unstarted<'_> {
    fn drop(&mut self) {
        for (lease, _) in &self.tasks {
            self.done.send(Completion::new(lease.id, Vec::new())).ok();
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.cancel_all();
    }
}

/// Repeats a call until the coordinator answers or refuses it.
pub(crate) async fn retry<C: Clone, Q: Clone, A, F: Future<Output = Result<Response<A>, Status>>>(
    client: &C,
    request: &Q,
    call: impl Fn(C, Q) -> F,
) -> Result<A, Status> {
    let mut backoff = None;
    loop {
        match call(client.clone(), request.clone()).await {
            Err(status) if is_transient(&status) => {
                if backoff.is_none() {
                    tracing::warn!(cause = status.message(), "cannot reach the coordinator; trying again");
                }
                backoff.get_or_insert_with(Backoff::default).pause().await;
            }
            outcome => return outcome.map(Response::into_inner),
        }
    }
}
