//! Calls to a coordinator, repeated while it is away.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::error::Error;
use std::time::{Duration, Instant};

use plymill_proto::v1::jobs_client::JobsClient;
use plymill_proto::{Backoff, Connection, USER_METADATA, is_transient, v1};
use tonic::metadata::BinaryMetadataValue;
use tonic::{Code, Request, Response, Status, Streaming};

use crate::exit::{Exit, note};

/// How long a coordinator that has once answered is waited for.
const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) type Jobs = JobsClient<Connection>;

pub(crate) struct Client {
    jobs: Jobs,
    /// For messages.
    address: String,
    user: BinaryMetadataValue,
    has_answered: Cell<bool>,
    away_since: Cell<Option<Instant>>,
}

impl Client {
    pub(super) fn new(connection: Connection, address: String) -> Self {
        let user = BinaryMetadataValue::from_bytes(whoami::username().unwrap_or_default().as_bytes());
        Self {
            jobs: JobsClient::new(connection),
            address,
            user,
            has_answered: Cell::new(false),
            away_since: Cell::new(None),
        }
    }

    pub(crate) async fn call<Q: Clone, A, F: Future<Output = Result<Response<A>, Status>>>(
        &self,
        message: Q,
        call: impl Fn(Jobs, Request<Q>) -> F,
    ) -> Result<A, Exit> {
        let mut backoff = Backoff::default();
        loop {
            let mut request = Request::new(message.clone());
            request.metadata_mut().insert_bin(USER_METADATA, self.user.clone());
            match call(self.jobs.clone(), request).await {
                Ok(response) => {
                    self.has_answered.set(true);
                    self.away_since.set(None);
                    return Ok(response.into_inner());
                }
                Err(status) => self.bear_with(&status, &mut backoff).await?,
            }
        }
    }

    /// Passes each message of a stream to `take`. If the stream breaks, it is opened again with
    /// the request as `take` has left it.
    pub(crate) async fn stream<Q: Clone, A, F: Future<Output = Result<Response<Streaming<A>>, Status>>>(
        &self,
        mut request: Q,
        open: impl Fn(Jobs, Request<Q>) -> F,
        mut take: impl AsyncFnMut(A, &mut Q) -> Result<(), Exit>,
    ) -> Result<(), Exit> {
        let mut backoff = Backoff::default();
        loop {
            let mut stream = self.call(request.clone(), &open).await?;
            let broken = loop {
                match stream.message().await {
                    Ok(Some(message)) => take(message, &mut request).await?,
                    Ok(None) => return Ok(()),
                    Err(status) => break status,
                }
            };
            self.bear_with(&broken, &mut backoff).await?;
        }
    }

    pub(crate) async fn job(&self, selector: v1::JobSelector) -> Result<v1::Job, Exit> {
        self.call(selector, async |mut jobs, request| jobs.get_job(request).await).await
    }

    pub(crate) async fn resume(&self, job: u64) -> Result<v1::Job, Exit> {
        self.call(v1::JobSelector::id(job), async |mut jobs, request| jobs.resume_job(request).await).await
    }

    /// The oldest first.
    pub(crate) async fn list(&self) -> Result<Vec<v1::Job>, Exit> {
        // A stream that breaks starts again from the first.
        let mut jobs = BTreeMap::new();
        let keep = async |job: v1::Job, _: &mut _| {
            jobs.insert(job.id, job);
            Ok(())
        };
        self.stream(
            v1::ListJobsRequest {},
            async |mut jobs: Jobs, request| jobs.list_jobs(request).await,
            keep,
        )
        .await?;
        Ok(jobs.into_values().collect())
    }

    /// A job that is gone counts as deleted, since a repeated call finds it so.
    pub(crate) async fn delete(&self, job: u64) -> Result<(), Exit> {
        let delete = async |mut jobs: Jobs, request| unless(Code::NotFound, jobs.delete_job(request).await);
        self.call(v1::JobSelector::id(job), delete).await
    }

    /// Deletes a job, whether or not it has ended.
    pub(crate) async fn discard(&self, job: u64) -> Result<(), Exit> {
        let cancel =
            async |mut jobs: Jobs, request| unless(Code::FailedPrecondition, jobs.cancel_job(request).await);
        self.call(v1::JobSelector::id(job), cancel).await?;
        self.delete(job).await
    }

    pub(crate) async fn seal(&self, job: u64, incomplete: bool) -> Result<v1::Job, Exit> {
        self.call(v1::SealJobRequest { job, incomplete }, async |mut jobs, request| {
            jobs.seal_job(request).await
        })
        .await
    }

    pub(crate) async fn cluster(&self) -> Result<v1::Cluster, Exit> {
        self.call(v1::GetClusterRequest {}, async |mut jobs, request| jobs.get_cluster(request).await).await
    }

    /// For a remote coordinator, where a job without workers would seem to hang.
    pub(crate) async fn note_if_unattended(&self, job: u64) -> Result<(), Exit> {
        if self.cluster().await?.workers.is_empty() {
            note(format_args!("Job {job} is waiting for a worker: none is connected."));
        }
        Ok(())
    }

    /// Pauses before the next try, or gives up.
    async fn bear_with(&self, status: &Status, backoff: &mut Backoff) -> Result<(), Exit> {
        if !is_transient(status) {
            let cause =
                if status.message().is_empty() { status.code().description() } else { status.message() };
            return Err(Exit::failed(cause));
        }
        let causes = std::iter::successors(status.source(), |&cause| cause.source());
        let cause = causes.last().map_or_else(|| status.message().to_owned(), ToString::to_string);
        let away_since = self.away_since.get();
        if !self.has_answered.get() || away_since.is_some_and(|since| since.elapsed() > PATIENCE) {
            return Err(Exit::Failed(format!("cannot reach the coordinator at {}: {cause}", self.address)));
        }
        if away_since.is_none() {
            tracing::warn!(cause, "lost the coordinator; trying again for five minutes");
            self.away_since.set(Some(Instant::now()));
        }
        backoff.pause().await;
        Ok(())
    }
}

/// Passes on a refusal, unless it has this code.
fn unless<T>(harmless: Code, outcome: Result<Response<T>, Status>) -> Result<Response<()>, Status> {
    match outcome {
        Err(refusal) if refusal.code() != harmless => Err(refusal),
        _ => Ok(Response::new(())),
    }
}
