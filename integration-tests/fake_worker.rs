//! A worker that does as a test tells it, and the calls that give it work.

use std::sync::Arc;

use plymill_job_solve::wire;
use plymill_mate::{Control, Searcher, Table};
use plymill_proto::PROTOCOL;
use plymill_proto::v1::jobs_client::JobsClient;
use plymill_proto::v1::work_client::WorkClient;
use plymill_proto::v1::{self, unit::Question, unit_result::Outcome};
use tonic::Status;
use tonic::transport::Channel;

use crate::harness::Server;

pub(crate) fn new_job(key: &str, spec: v1::SolveSpec) -> v1::CreateJobRequest {
    let spec = Some(v1::JobSpec { kind: Some(v1::job_spec::Kind::Solve(spec)) });
    v1::CreateJobRequest { key: key.into(), title: "test".into(), spec, ..Default::default() }
}

pub(crate) fn chunk(job: u64, chunk: u64, count: usize, tag_bytes: usize) -> v1::AppendPuzzlesRequest {
    let puzzle = v1::Puzzle {
        fen: "6k1/5ppp/8/8/8/8/8/R3K3 w - -".into(),
        tags: vec![v1::Tag { name: "note".into(), value: "x".repeat(tag_bytes) }],
        ..Default::default()
    };
    v1::AppendPuzzlesRequest { job, chunk, puzzles: vec![puzzle; count] }
}

pub(crate) async fn rows(jobs: &mut JobsClient<Channel>, job: u64, after: u64) -> Vec<v1::Row> {
    let mut stream = jobs
        .stream_rows(v1::StreamRowsRequest { job, after, ..Default::default() })
        .await
        .unwrap()
        .into_inner();
    let mut rows = Vec::new();
    while let Some(batch) = stream.message().await.unwrap() {
        rows.extend(batch.rows);
    }
    rows
}

pub(crate) fn true_answer(question: Question) -> Outcome {
    let Question::Mate(question) = question else { panic!("this is no search") };
    let mut searcher = Searcher::new(Arc::new(Table::new(1 << 20, 1)));
    Outcome::Mate(wire::encode_answer(
        &searcher.answer(&wire::decode_question(&question).unwrap(), &Control::default()),
    ))
}

pub(crate) struct FakeWorker {
    work: WorkClient<Channel>,
    id: u64,
}

impl FakeWorker {
    pub(crate) async fn register(server: &Server) -> Self {
        Self::register_as(server, PROTOCOL).await.unwrap()
    }

    pub(crate) async fn register_as(server: &Server, protocol: u32) -> Result<Self, Status> {
        Self::announce(server, protocol, vec!["solve".into(), "selfplay".into()]).await
    }

    pub(crate) async fn register_for(server: &Server, kind: &str) -> Self {
        Self::announce(server, PROTOCOL, vec![kind.into()]).await.unwrap()
    }

    async fn announce(server: &Server, protocol: u32, capabilities: Vec<String>) -> Result<Self, Status> {
        let mut work = WorkClient::connect(server.url.clone()).await.unwrap();
        let hello = v1::RegisterRequest {
            name: "fake".into(),
            threads: 1,
            protocol,
            capabilities,
            ..Default::default()
        };
        Ok(Self { id: work.register(hello).await?.into_inner().worker, work })
    }

    pub(crate) async fn pull(&mut self) -> Vec<v1::Lease> {
        self.work.pull(v1::PullRequest { worker: self.id }).await.unwrap().into_inner().leases
    }

    /// Answers every unit, and then repeats itself as if the reply had been lost.
    pub(crate) async fn complete(&mut self, leases: Vec<v1::Lease>, answer: impl Fn(Question) -> Outcome) {
        let result = |unit: v1::Unit| v1::UnitResult { id: unit.id, outcome: unit.question.map(&answer) };
        let completed = |lease: v1::Lease| v1::CompletedLease {
            id: lease.id,
            results: lease.units.into_iter().map(result).collect(),
        };
        let request =
            v1::CompleteRequest { worker: self.id, leases: leases.into_iter().map(completed).collect() };
        self.work.complete(request.clone()).await.unwrap();
        // The first call may have shut it out.
        self.work.complete(request).await.ok();
    }

    pub(crate) async fn answer(&mut self, answer: impl Fn(Question) -> Outcome) {
        let leases = self.pull().await;
        self.complete(leases, answer).await;
    }

    /// Lists the leases without any progress, and returns those that are revoked.
    pub(crate) async fn heartbeat(&mut self, leases: &[v1::Lease]) -> Vec<u64> {
        let leases =
            leases.iter().map(|lease| v1::HeldLease { id: lease.id, ..Default::default() }).collect();
        let request = v1::HeartbeatRequest { worker: self.id, leases, nodes: 0 };
        self.work.heartbeat(request).await.unwrap().into_inner().revoked
    }

    pub(crate) async fn leave(mut self) {
        self.work.leave(v1::LeaveRequest { worker: self.id }).await.unwrap();
    }
}
