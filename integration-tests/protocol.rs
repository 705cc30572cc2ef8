//! The gRPC services, called directly as another program would.

use plymill_proto::v1::{self, jobs_client::JobsClient};
use tonic::Code;

use crate::fake_worker::{chunk, new_job, rows};
use crate::harness::Server;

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
        let job = jobs
            .seal_job(v1::SealJobRequest { job: 1, incomplete, chunks: None })
            .await
            .unwrap()
            .into_inner();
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
        v1::CreateJobRequest { priority: 101, ..new_job("f", Default::default()) },
        v1::CreateJobRequest { recheck: f64::NAN, ..new_job("g", Default::default()) },
    ] {
        assert_eq!(jobs.create_job(request).await.unwrap_err().code(), Code::InvalidArgument);
    }
    assert_eq!(jobs.append_puzzles(chunk(1, 0, 1, 0)).await.unwrap_err().code(), Code::NotFound);
    jobs.create_job(new_job("e", Default::default())).await.unwrap();
    assert_eq!(jobs.append_puzzles(chunk(1, 0, 1, 300_000)).await.unwrap_err().code(), Code::InvalidArgument);
}
