//! A kind of job that the product has never heard of, on the real coordinator and worker.

mod collatz;
mod faults;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use plymill_coordinator::{Coordinator, JobLimits, Serving, check_store};
use plymill_job_api::{Job, JobId, JobSelector, JobState, Kinds, NewJob, Resources, fields, words};
use plymill_proto::v1::{self, jobs_client::JobsClient};
use plymill_transport::Connection;
use plymill_worker::Directive;
use serde_json::json;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};
use tonic_prost::ProstCodec;

use self::collatz::{APPEND, Collatz, Numbers, STREAM, Walk};
use crate::fake_worker::new_job;

fn kinds() -> Kinds {
    Kinds::new(vec![Arc::new(Collatz), Arc::new(plymill_job_solve::Solve)])
}

/// Serves the store on loopback, with a worker for each name, while `test` runs.
async fn with_cluster(store: &Path, names: &[&str], test: impl AsyncFnOnce(Channel)) {
    with_cluster_of(kinds(), store, names, test).await;
}

/// The workers have the usual kinds.
async fn with_cluster_of(planned: Kinds, store: &Path, names: &[&str], test: impl AsyncFnOnce(Channel)) {
    let options = plymill_coordinator::Options {
        kinds: planned,
        data: store.into(),
        temporary: false,
        resume_jobs: true,
        lease: Duration::from_secs(3600),
        limits: JobLimits::NONE,
    };
    let coordinator = Coordinator::start(&options).unwrap();
    let grpc = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let channel =
        Endpoint::from_shared(format!("http://{}", grpc.local_addr().unwrap())).unwrap().connect_lazy();
    let (_operator, directives) = watch::channel(Directive::Work);
    for &name in names {
        let resources = Resources::new(1, 1 << 20);
        let options =
            plymill_worker::Options { kinds: kinds(), name: name.into(), resources, idle_exit: None };
        let connection = Connection::new(channel.clone(), None);
        let directives = directives.clone();
        tokio::spawn(async move { plymill_worker::run(connection, &options, directives).await });
    }
    let test = async {
        let mut jobs = JobsClient::new(channel.clone());
        while jobs.get_cluster(v1::GetClusterRequest {}).await.unwrap().get_ref().workers.len() < names.len()
        {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        test(channel).await;
    };
    tokio::select! {
        never = coordinator.serve(Serving { grpc, web: None, credentials: None, most_connections: 16 }) => match never {},
        () = test => coordinator.stop().unwrap(),
    }
}

async fn append(channel: &Channel, numbers: Numbers) -> Result<v1::Job, Status> {
    let mut grpc = Grpc::new(channel.clone());
    grpc.ready().await.unwrap();
    Ok(grpc.unary(Request::new(numbers), APPEND.parse().unwrap(), ProstCodec::default()).await?.into_inner())
}

async fn results(channel: &Channel, job: u64) -> Result<Vec<u64>, Status> {
    let mut grpc = Grpc::new(channel.clone());
    grpc.ready().await.unwrap();
    let codec = ProstCodec::<u64, Walk>::default();
    let mut stream =
        grpc.server_streaming(Request::new(job), STREAM.parse().unwrap(), codec).await?.into_inner();
    let mut steps = Vec::new();
    while let Some(walk) = stream.message().await? {
        steps.push(walk.steps);
    }
    Ok(steps)
}

/// sled lets go of its lock some time after it is dropped, so the files are read from a copy.
fn copy_of(store: &Path) -> TempDir {
    let copy = TempDir::new().unwrap();
    for entry in std::fs::read_dir(store).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file())
    {
        std::fs::copy(entry.path(), copy.path().join(entry.file_name())).unwrap();
    }
    copy
}

#[tokio::test]
async fn it_is_stored_resumed_sliced_rechecked_streamed_listed_and_checked() {
    let first = TempDir::new().unwrap();
    with_cluster(first.path(), &[], async |channel| {
        let mut jobs = JobsClient::new(channel.clone());
        let new = NewJob { key: "key".into(), spec: collatz::spec(10), recheck: 1.0, ..NewJob::default() };
        jobs.create_job(v1::CreateJobRequest::from(new)).await.unwrap();
        for (chunk, numbers) in [(0, vec![1, 27]), (0, vec![1, 27]), (1, vec![6, 97])] {
            append(&channel, Numbers { job: 1, chunk, numbers }).await.unwrap();
        }
        jobs.seal_job(v1::SealJobRequest { job: 1, incomplete: false, chunks: None }).await.unwrap();
    })
    .await;

    let second = copy_of(first.path());
    with_cluster(second.path(), &["one", "two"], async |channel| {
        assert_eq!(results(&channel, 1).await.unwrap(), [0, 111, 8, 118]);
        let job = JobsClient::new(channel).get_job(v1::JobSelector::from(JobSelector::Id(JobId(1)))).await;
        let job = Job::from(job.unwrap().into_inner());
        // Each slice is ten steps, and was walked by both workers.
        assert_eq!((job.state, job.rechecks.agreed), (JobState::Done, 12 + 1 + 12));
        let details = fields::details(&kinds(), &job, true);
        assert_eq!(
            [&details["kind"], &details["settings"], &details["summary"]],
            [&json!("collatz"), &json!({ "slice": 10 }), &json!({ "steps": 237 })]
        );
        let line = words::line(&kinds(), &job);
        assert!(
            line.starts_with("4 numbers in ") && line.ends_with(": 237 steps; 25 rechecks agreed"),
            "{line}"
        );
    })
    .await;

    let findings = check_store(copy_of(second.path()).path(), &kinds()).unwrap();
    assert_eq!((findings.results, findings.fault_count), (4, 0), "{:?}", findings.faults);
}

#[tokio::test]
async fn its_settings_and_inputs_are_checked_and_its_calls_reach_no_other_kinds_jobs() {
    let store = TempDir::new().unwrap();
    with_cluster(store.path(), &[], async |channel| {
        let mut jobs = JobsClient::new(channel.clone());
        let impossible = NewJob { key: "key".into(), spec: collatz::spec(0), ..NewJob::default() };
        let refusal = jobs.create_job(v1::CreateJobRequest::from(impossible)).await.unwrap_err();
        assert_eq!(
            (refusal.code(), refusal.message()),
            (Code::InvalidArgument, "a slice has at least one step")
        );

        jobs.create_job(new_job("puzzles", Default::default())).await.unwrap();
        let refusal = append(&channel, Numbers { job: 1, chunk: 0, numbers: vec![0] }).await.unwrap_err();
        assert_eq!(refusal.code(), Code::InvalidArgument);
        let refusal = append(&channel, Numbers { job: 1, chunk: 0, numbers: vec![5] }).await.unwrap_err();
        assert_eq!((refusal.code(), refusal.message()), (Code::FailedPrecondition, "job 1 takes no numbers"));
        assert_eq!(results(&channel, 1).await.unwrap_err().message(), "job 1 counts no steps");
    })
    .await;
}
