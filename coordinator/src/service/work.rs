//! The service for workers.

use plymill_proto::v1::{self, work_server::Work};
use tonic::{Request, Response, Status};

use super::{Reply, check_name};
use crate::engine::EngineHandle;
use crate::ids::WorkerId;

const MOST_THREADS: u32 = 4096;

pub(crate) struct WorkService {
    engine: EngineHandle,
}

impl WorkService {
    pub(crate) fn new(engine: EngineHandle) -> Self {
        Self { engine }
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
        self.engine.commit(|engine| engine.complete(request.into_inner())).await?;
        Ok(Response::new(v1::CompleteResponse {}))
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
