//! The gRPC services, called directly as another program would.

use plymill_proto::v1::jobs_client::JobsClient;
use plymill_proto::v1::work_client::WorkClient;
use plymill_proto::v1::{self, unit_result::Outcome};
use tonic::Code;
use tonic::transport::Channel;

use crate::harness::Server;

fn new_job(key: &str, spec: v1::SolveSpec) -> v1::CreateJobRequest {
    let spec = Some(v1::JobSpec { kind: Some(v1::job_spec::Kind::Solve(spec)) });
    v1::CreateJobRequest { key: key.into(), title: "test".into(), spec }
}

fn chunk(job: u64, chunk: u64, count: usize, tag_bytes: usize) -> v1::AppendPuzzlesRequest {
    let puzzle = v1::Puzzle {
        fen: "6k1/5ppp/8/8/8/8/8/R3K3 w - -".into(),
        tags: vec![v1::Tag { name: "note".into(), value: "x".repeat(tag_bytes) }],
        ..Default::default()
    };
    v1::AppendPuzzlesRequest { job, chunk, puzzles: vec![puzzle; count] }
}

async fn rows(jobs: &mut JobsClient<Channel>, job: u64, after: u64) -> Vec<v1::Row> {
    let mut stream =
        jobs.stream_rows(v1::StreamRowsRequest { job, after, no_wait: false }).await.unwrap().into_inner();
    let mut rows = Vec::new();
    while let Some(batch) = stream.message().await.unwrap() {
        rows.extend(batch.rows);
    }
    rows
}

#[tokio::test]
async fn every_call_can_be_repeated_and_a_job_outgrows_any_message() {
    let server = Server::start();
    let _worker = server.worker();
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    for _ in 0..2 {
        assert_eq!(jobs.create_job(new_job("key", Default::default())).await.unwrap().get_ref().id, 1);
    }
    for number in [0, 0, 1, 0, 2, 2] {
        jobs.append_puzzles(chunk(1, number, 20, 100_000)).await.unwrap();
    }
    assert_eq!(jobs.append_puzzles(chunk(1, 4, 1, 0)).await.unwrap_err().code(), Code::FailedPrecondition);
    for incomplete in [false, true] {
        let job = jobs.seal_job(v1::SealJobRequest { job: 1, incomplete }).await.unwrap().into_inner();
        assert_eq!((job.total, job.failure), (60, None));
    }
    assert_eq!(jobs.append_puzzles(chunk(1, 3, 1, 0)).await.unwrap_err().code(), Code::FailedPrecondition);

    let rows = rows(&mut jobs, 1, 5).await;
    assert_eq!(rows.iter().map(|row| row.index).collect::<Vec<_>>(), (6..=60).collect::<Vec<_>>());
    for row in rows {
        assert_eq!(
            (row.verdict.unwrap().mate_in, row.puzzle.unwrap().tags[0].value.len()),
            (Some(1), 100_000)
        );
    }
}

#[tokio::test]
async fn impossible_requests_are_refused() {
    let server = Server::start();
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    for request in [
        new_job("", Default::default()),
        new_job("a", v1::SolveSpec { mate: Some(i32::MIN), ..Default::default() }),
        new_job("b", v1::SolveSpec { seconds: Some(f64::NAN), ..Default::default() }),
        new_job("c", v1::SolveSpec { goal: 99, ..Default::default() }),
        v1::CreateJobRequest { spec: None, ..new_job("d", Default::default()) },
    ] {
        assert_eq!(jobs.create_job(request).await.unwrap_err().code(), Code::InvalidArgument);
    }
    assert_eq!(jobs.append_puzzles(chunk(1, 0, 1, 0)).await.unwrap_err().code(), Code::NotFound);
    jobs.create_job(new_job("e", Default::default())).await.unwrap();
    assert_eq!(jobs.append_puzzles(chunk(1, 0, 1, 300_000)).await.unwrap_err().code(), Code::InvalidArgument);
}

#[tokio::test]
async fn an_answer_that_cannot_be_true_never_becomes_a_row() {
    let server = Server::start();
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    jobs.create_job(new_job("key", Default::default())).await.unwrap();
    jobs.append_puzzles(chunk(1, 0, 1, 0)).await.unwrap();
    jobs.seal_job(v1::SealJobRequest { job: 1, incomplete: false }).await.unwrap();

    let mut work = WorkClient::connect(server.url.clone()).await.unwrap();
    let hello = v1::RegisterRequest { threads: 1, capabilities: vec!["solve".into()], ..Default::default() };
    let worker = work.register(hello).await.unwrap().into_inner().worker;
    let no_mate_line =
        v1::MateKnowledge { disproved: vec![0; 15], proved: vec![1; 15], line: vec!["a1a2".into()] };
    for _ in 0..3 {
        let lease = work.pull(v1::PullRequest { worker }).await.unwrap().into_inner().leases.remove(0);
        let answer = v1::MateAnswer { known: Some(no_mate_line.clone()), ..Default::default() };
        let results = vec![v1::UnitResult { id: lease.units[0].id, outcome: Some(Outcome::Mate(answer)) }];
        let request =
            v1::CompleteRequest { worker, leases: vec![v1::CompletedLease { id: lease.id, results }] };
        work.complete(request.clone()).await.unwrap();
        work.complete(request).await.unwrap();
    }
    let verdict = rows(&mut jobs, 1, 0).await.remove(0).verdict.unwrap();
    assert_eq!(verdict.status(), v1::Status::Unknown);
    assert!(verdict.message().contains("the line is not the mate"), "{}", verdict.message());
}
