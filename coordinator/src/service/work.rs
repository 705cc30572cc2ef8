//! The service for workers.

use plymill_proto::v1::{self, work_server::Work};
use prost::Message;
use tonic::{Request, Response, Status, Streaming};

use super::{Reply, check_name};
use crate::engine::EngineHandle;
use crate::ids::WorkerId;
use crate::report;

const MOST_THREADS: u32 = 4096;
/// Several times the largest subtree.
const LARGEST_COMPLETION_MIB: usize = 256;

pub(crate) struct WorkService {
    engine: EngineHandle,
}

impl WorkService {
    pub(crate) fn new(engine: EngineHandle) -> Self {
        Self { engine }
    }

    /// A lease stays held while its answers are checked, so no worker can outrun the checking.
    async fn record(
        &self,
        v1::CompleteRequest { worker, leases }: v1::CompleteRequest,
    ) -> Reply<v1::CompleteResponse> {
        let leases = if report::is_costly(&leases) {
            let checked = tokio::task::spawn_blocking(|| report::check(leases)).await;
            checked.map_err(|error| Status::unavailable(error.to_string()))?
        } else {
            report::check(leases)
        };
        self.engine.commit(move |engine| engine.complete(WorkerId(worker), leases)).await?;
        Ok(Response::new(v1::CompleteResponse {}))
    }
}

#[tonic::async_trait]
impl Work for WorkService {
    async fn register(&self, request: Request<v1::RegisterRequest>) -> Reply<v1::Registration> {
        let request = request.into_inner();
        check_name("worker's name", &request.name)?;
        check_name("worker's version", &request.version)?;
        if !(1..=MOST_THREADS).contains(&request.threads) {
            return Err(Status::invalid_argument(format!("a worker has from 1 to {MOST_THREADS} threads")));
        }
        self.engine.ask(|engine| Ok(engine.register(request))).await.map(Response::new)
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
        request: Request<Streaming<v1::CompletePiece>>,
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

    async fn leave(&self, request: Request<v1::LeaveRequest>) -> Reply<v1::LeaveResponse> {
        let worker = WorkerId(request.get_ref().worker);
        let left = self.engine.ask(move |engine| {
            engine.leave(worker);
            Ok(v1::LeaveResponse {})
        });
        left.await.map(Response::new)
    }
}
