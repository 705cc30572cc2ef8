//! The service for workers.

use plymill_job_api::{FileSource, JobId, WorkerId};
use plymill_proto::PIECE_BYTES;
use plymill_proto::v1::{self, held_lease, work_server::Work};
use plymill_scheduler::{LeaseId, Stage};
use prost::bytes::Bytes;
use prost::{DecodeError, Message};
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Status, Streaming};

use super::intake::AnswerIntake;
use super::{Reply, answers, off_runtime, status_of_reading, streams};
use crate::JobService;
use crate::engine::{Applicant, CompletedLease, Registration};
use crate::jobs::check_name;
use crate::store::FileSlot;

const MOST_THREADS: u32 = 4096;
const MOST_CAPABILITIES: usize = 256;

pub(super) struct WorkCalls {
    jobs: JobService,
    intake: AnswerIntake,
}

impl WorkCalls {
    pub(super) fn new(jobs: JobService) -> Self {
        Self { intake: AnswerIntake::new(jobs.folder.to_path_buf()), jobs }
    }

    /// A lease stays held while its answers are verified, so no worker can outrun that.
    async fn record(&self, worker: u64, leases: Vec<CompletedLease>) -> Reply<v1::CompleteResponse> {
        self.jobs.engine.commit(move |engine| engine.complete(WorkerId(worker), leases)).await?;
        Ok(Response::new(v1::CompleteResponse {}))
    }

    async fn file(&self, job: JobId, index: usize) -> Result<Vec<u8>, Status> {
        let missing = |job| Status::not_found(format!("job {job} has no such network"));
        let spec = self.jobs.engine.ask(move |engine| Ok(engine.job(job)?.spec.clone())).await?;
        let files = self.jobs.kinds.of(&spec).map_or_else(Vec::new, |kind| kind.files(&spec));
        let (file, &slot) = files.get(index).zip(FileSlot::ALL.get(index)).ok_or_else(|| missing(job))?;
        let holder = match file.source {
            FileSource::BuiltIn(bytes) => return Ok(bytes.into()),
            FileSource::Own => job,
            FileSource::Job(other) => other,
        };
        let store = self.jobs.store.clone();
        let stored = off_runtime(move || store.file(holder, slot)).await?;
        stored.map_err(|error| status_of_reading(error.into()))?.ok_or_else(|| missing(holder))
    }
}

#[tonic::async_trait]
impl Work for WorkCalls {
    async fn register(&self, request: Request<v1::RegisterRequest>) -> Reply<v1::Registration> {
        let v1::RegisterRequest { name, version, threads, capabilities, protocol } = request.into_inner();
        check_name("worker's name", &name)?;
        check_name("worker's version", &version)?;
        if !(1..=MOST_THREADS).contains(&threads) {
            return Err(Status::invalid_argument(format!("a worker has from 1 to {MOST_THREADS} threads")));
        }
        if capabilities.len() > MOST_CAPABILITIES {
            return Err(Status::invalid_argument(format!(
                "a worker has at most {MOST_CAPABILITIES} capabilities"
            )));
        }
        capabilities.iter().try_for_each(|capability| check_name("capability", capability))?;
        let applicant = Applicant { name, version, protocol, threads, capabilities };
        let Registration { worker, heartbeat } =
            self.jobs.engine.ask(|engine| engine.register(applicant)).await?;
        Ok(Response::new(v1::Registration { worker: worker.0, heartbeat_ms: heartbeat.as_millis() as u32 }))
    }

    async fn pull(&self, request: Request<v1::PullRequest>) -> Reply<v1::PullResponse> {
        let worker = WorkerId(request.get_ref().worker);
        let news = self.jobs.engine.ask(move |engine| engine.pull(worker)).await?;
        Ok(Response::new(news.await.unwrap_or_default().into()))
    }

    async fn heartbeat(&self, request: Request<v1::HeartbeatRequest>) -> Reply<v1::HeartbeatResponse> {
        let v1::HeartbeatRequest { worker, leases, nodes } = request.into_inner();
        let stage = |lease: &v1::HeldLease| match lease.stage() {
            held_lease::Stage::Running => Stage::Running(lease.progress),
            held_lease::Stage::Queued => Stage::Queued,
            held_lease::Stage::InTransit => Stage::InTransit,
        };
        let leases = leases.iter().map(|lease| (LeaseId(lease.id), stage(lease))).collect();
        let revoked =
            self.jobs.engine.ask(move |engine| engine.heartbeat(WorkerId(worker), leases, nodes)).await?;
        Ok(Response::new(v1::HeartbeatResponse {
            revoked: revoked.into_iter().map(|lease| lease.0).collect(),
        }))
    }

    async fn complete(&self, request: Request<v1::CompleteRequest>) -> Reply<v1::CompleteResponse> {
        let _room = self.intake.admit(request.get_ref().encoded_len()).await;
        let v1::CompleteRequest { worker, leases } = request.into_inner();
        let kinds = self.jobs.kinds.clone();
        let leases = if answers::are_heavy(&kinds, &leases) {
            off_runtime(move || answers::verify(&kinds, leases)).await?
        } else {
            answers::verify(&kinds, leases)
        };
        self.record(worker, leases).await
    }

    async fn complete_in_pieces(
        &self,
        request: Request<Streaming<v1::Piece>>,
    ) -> Reply<v1::CompleteResponse> {
        let (whole, _room) = self.intake.admit_pieces(request.into_inner()).await?;
        let kinds = self.jobs.kinds.clone();
        let verify = move || {
            let v1::CompleteRequest { worker, leases } = Message::decode(Bytes::from(whole))?;
            Ok::<_, DecodeError>((worker, answers::verify(&kinds, leases)))
        };
        let verified = self.intake.on_verifier(verify).await?;
        let (worker, leases) = verified.map_err(|error| Status::invalid_argument(error.to_string()))?;
        self.record(worker, leases).await
    }

    async fn fetch_network(&self, request: Request<v1::FetchNetworkRequest>) -> Reply<BoxStream<v1::Piece>> {
        let v1::FetchNetworkRequest { job, index } = request.into_inner();
        let file = self.file(JobId(job), index as usize).await?;
        let pieces = file.chunks(PIECE_BYTES).map(|bytes| v1::Piece { bytes: bytes.into() });
        Ok(Response::new(streams::listed(pieces.collect())))
    }

    async fn leave(&self, request: Request<v1::LeaveRequest>) -> Reply<v1::LeaveResponse> {
        let worker = WorkerId(request.get_ref().worker);
        let left = self.jobs.engine.ask(move |engine| {
            engine.leave(worker);
            Ok(v1::LeaveResponse {})
        });
        Ok(Response::new(left.await?))
    }
}
