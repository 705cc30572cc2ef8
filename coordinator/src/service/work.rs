//! The service for workers.

use plymill_net::BUILT_IN_FILE;
use plymill_proto::v1::{self, work_server::Work};
use prost::Message;
use tonic::{Request, Response, Status, Streaming};

use super::streams;
use super::{Reply, check_name, off_runtime};
use crate::engine::{Engine, EngineHandle};
use crate::ids::{JobId, WorkerId};
use crate::report;
use crate::store::{NETWORK_BLOBS, Store, Table};

const MOST_THREADS: u32 = 4096;
const MOST_CAPABILITIES: usize = 256;
/// Several times the largest subtree.
const LARGEST_COMPLETION_MIB: usize = 256;

pub(crate) struct WorkService {
    engine: EngineHandle,
    store: Store,
}

impl WorkService {
    pub(crate) fn new(engine: EngineHandle, store: Store) -> Self {
        Self { engine, store }
    }

    /// A lease stays held while its answers are checked, so no worker can outrun the checking.
    async fn record(
        &self,
        v1::CompleteRequest { worker, leases }: v1::CompleteRequest,
    ) -> Reply<v1::CompleteResponse> {
        let leases = if report::is_costly(&leases) {
            off_runtime(|| report::check(leases)).await?
        } else {
            report::check(leases)
        };
        self.engine.commit(move |engine| engine.complete(WorkerId(worker), leases)).await?;
        Ok(Response::new(v1::CompleteResponse {}))
    }
}

#[tonic::async_trait]
impl Work for WorkService {
    type FetchNetworkStream = streams::Listed<v1::Piece>;

    async fn register(&self, request: Request<v1::RegisterRequest>) -> Reply<v1::Registration> {
        let request = request.into_inner();
        check_name("worker's name", &request.name)?;
        check_name("worker's version", &request.version)?;
        if !(1..=MOST_THREADS).contains(&request.threads) {
            return Err(Status::invalid_argument(format!("a worker has from 1 to {MOST_THREADS} threads")));
        }
        if request.capabilities.len() > MOST_CAPABILITIES {
            return Err(Status::invalid_argument(format!(
                "a worker has at most {MOST_CAPABILITIES} capabilities"
            )));
        }
        request.capabilities.iter().try_for_each(|capability| check_name("capability", capability))?;
        self.engine.ask(|engine| engine.register(request)).await.map(Response::new)
    }

    async fn pull(&self, request: Request<v1::PullRequest>) -> Reply<v1::PullResponse> {
        let worker = WorkerId(request.get_ref().worker);
        let delivery = self.engine.ask(move |engine| engine.pull(worker)).await?;
        Ok(Response::new(delivery.await.unwrap_or_default()))
    }

    async fn heartbeat(&self, request: Request<v1::HeartbeatRequest>) -> Reply<v1::HeartbeatResponse> {
        self.engine.ask(move |engine| engine.heartbeat(request.get_ref())).await.map(Response::new)
    }

    async fn complete(&self, request: Request<v1::CompleteRequest>) -> Reply<v1::CompleteResponse> {
        self.record(request.into_inner()).await
    }

    async fn complete_in_pieces(
        &self,
        request: Request<Streaming<v1::Piece>>,
    ) -> Reply<v1::CompleteResponse> {
        let (mut pieces, mut whole) = (request.into_inner(), Vec::new());
        while let Some(piece) = pieces.message().await? {
            if whole.len() + piece.bytes.len() > LARGEST_COMPLETION_MIB << 20 {
                return Err(Status::invalid_argument(format!(
                    "a worker sends at most {LARGEST_COMPLETION_MIB} MiB at once"
                )));
            }
            whole.extend(piece.bytes);
        }
        self.record(Message::decode(&*whole).map_err(|error| Status::invalid_argument(error.to_string()))?)
            .await
    }

    async fn fetch_network(
        &self,
        request: Request<v1::FetchNetworkRequest>,
    ) -> Reply<Self::FetchNetworkStream> {
        let (store, v1::FetchNetworkRequest { job, index }) = (self.store.clone(), request.into_inner());
        let lender =
            move |engine: &mut Engine| Ok(engine.job(JobId(job))?.move_spec().map(|spec| spec.network_job));
        let job = match self.engine.ask(lender).await? {
            Some(0) => return Ok(Response::new(streams::listed(v1::Piece::cut(BUILT_IN_FILE)))),
            lender => lender.unwrap_or(job),
        };
        let missing = || Status::not_found(format!("job {job} has no such network"));
        let blob = *NETWORK_BLOBS.get(index as usize).ok_or_else(missing)?;
        let file =
            off_runtime(move || store.record(JobId(job), Table::Blobs, blob)).await??.ok_or_else(missing)?;
        Ok(Response::new(streams::listed(v1::Piece::cut(&file))))
    }

    async fn leave(&self, request: Request<v1::LeaveRequest>) -> Reply<v1::LeaveResponse> {
        let worker = WorkerId(request.get_ref().worker);
        let left = self.engine.ask(move |engine| {
            engine.leave(worker);
            Ok(v1::LeaveResponse {})
        });
        left.await.map(Response::new)
    }
}
