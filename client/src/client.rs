//! Calls to a coordinator, repeated while it is away.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::error::Error as _;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use plymill_job_api::{Job, JobId, JobSelector, JobStamp, Kinds, NewJob, Spec};
use plymill_job_games::{ONNX, matches};
use plymill_proto::v1::jobs_client::JobsClient;
use plymill_proto::{JOB_METADATA, USER_METADATA, v1};
use plymill_transport::{Backoff, Connection, ServerUrl, is_transient};
use tonic::metadata::BinaryMetadataValue;
use tonic::{Code, Request, Response, Status, Streaming};

use crate::{Error, Notice, Setup};

/// How long a coordinator that has once answered is waited for.
const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) type Jobs = JobsClient<Connection>;

/// What every kind of job takes beside its own settings.
#[derive(Clone, Copy, Default)]
pub struct JobTerms {
    pub priority: i32,
    pub recheck: f64,
}

impl JobTerms {
    /// Repeated under one key, it gives one job.
    pub(crate) fn new_job(self, key: String, title: String, spec: Spec) -> NewJob {
        NewJob { key, title, spec, priority: self.priority, recheck: self.recheck, origin: None }
    }
}

pub struct Client {
    connection: Connection,
    /// `None` for a coordinator in this process.
    server: Option<ServerUrl>,
    kinds: Kinds,
    on_notice: fn(Notice),
    caller: Caller,
    contact: Cell<Contact>,
    /// Each id stands for the job that it was first seen on, whatever becomes of the coordinator's store.
    seen: RefCell<BTreeMap<JobId, Seen>>,
}

/// The user's name, for a coordinator without tokens.
#[derive(Clone)]
pub(crate) struct Caller(BinaryMetadataValue);

impl Caller {
    pub(crate) fn request<Q>(&self, message: Q) -> Request<Q> {
        let mut request = Request::new(message);
        request.metadata_mut().insert_bin(USER_METADATA, self.0.clone());
        request
    }
}

/// What a job has been seen to have. None of it is ever lost, unless the store is restored from a backup.
#[derive(Clone, Copy)]
pub(crate) struct Seen {
    stamp: JobStamp,
    chunks: u64,
    sealed: bool,
}

impl Seen {
    pub(crate) fn check_input_of(self, job: &Job) -> Result<(), Error> {
        let has_lost_input = job.chunks < self.chunks || (self.sealed && !job.sealed);
        if has_lost_input { Err(Error::InputLost(job.id)) } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
enum Contact {
    Never,
    Present,
    AwaySince(Instant),
}

impl Client {
    pub(crate) fn new(connection: Connection, server: Option<ServerUrl>, setup: &Setup) -> Self {
        Self {
            connection,
            server,
            kinds: setup.kinds.clone(),
            on_notice: setup.on_notice,
            caller: Caller(BinaryMetadataValue::from_bytes(
                whoami::username().unwrap_or_default().as_bytes(),
            )),
            contact: Cell::new(Contact::Never),
            seen: RefCell::default(),
        }
    }

    pub(crate) fn connection(&self) -> Connection {
        self.connection.clone()
    }

    pub(crate) fn caller(&self) -> Caller {
        self.caller.clone()
    }

    pub fn kinds(&self) -> &Kinds {
        &self.kinds
    }

    /// Unless it is, nothing works on the coordinator's jobs but this process.
    pub fn is_remote(&self) -> bool {
        self.server.is_some()
    }

    pub async fn create(&self, new: NewJob) -> Result<Job, Error> {
        self.call_for_job(None, v1::CreateJobRequest::from(new), async |mut jobs, request| {
            jobs.create_job(request).await
        })
        .await
    }

    pub async fn job(&self, selector: JobSelector) -> Result<Job, Error> {
        let about = if let JobSelector::Id(id) = selector { Some(id) } else { None };
        self.call_for_job(about, v1::JobSelector::from(selector), async |mut jobs, request| {
            jobs.get_job(request).await
        })
        .await
    }

    pub async fn pause(&self, job: JobId) -> Result<Job, Error> {
        self.call_for_job(Some(job), selector(job), async |mut jobs, request| jobs.pause_job(request).await)
            .await
    }

    pub async fn resume(&self, job: JobId) -> Result<Job, Error> {
        self.call_for_job(Some(job), selector(job), async |mut jobs, request| jobs.resume_job(request).await)
            .await
    }

    pub async fn cancel(&self, job: JobId) -> Result<Job, Error> {
        self.call_for_job(Some(job), selector(job), async |mut jobs, request| jobs.cancel_job(request).await)
            .await
    }

    /// Gives up on the rest of the job's input. What has arrived is worked on, and then the job fails.
    pub async fn cut_off(&self, job: JobId) -> Result<Job, Error> {
        self.seal(v1::SealJobRequest { job: job.0, incomplete: true, chunks: None }).await
    }

    pub(crate) async fn seal(&self, request: v1::SealJobRequest) -> Result<Job, Error> {
        self.call_for_job(Some(JobId(request.job)), request, async |mut jobs, request| {
            jobs.seal_job(request).await
        })
        .await
    }

    /// A job that is gone counts as deleted, since a repeated call finds it so.
    pub async fn delete(&self, job: JobId) -> Result<(), Error> {
        unless(
            Code::NotFound,
            self.call(Some(job), selector(job), async |mut jobs, request| jobs.delete_job(request).await)
                .await,
        )
    }

    /// Deletes a job, whether or not it has ended.
    pub(crate) async fn discard(&self, job: JobId) -> Result<(), Error> {
        unless(Code::FailedPrecondition, self.cancel(job).await)?;
        self.delete(job).await
    }

    /// A coordinator drops the settings that it does not know, and would then run another job than was asked for.
    pub(crate) async fn discard_unless(&self, is_understood: bool, job: Job) -> Result<Job, Error> {
        if is_understood { Ok(job) } else { self.discard(job.id).await.and(Err(Error::EarlierCoordinator)) }
    }

    /// The oldest first.
    pub async fn list(&self) -> Result<Vec<Job>, Error> {
        // A stream that breaks starts again from the first.
        let mut jobs = BTreeMap::new();
        let open = async |mut jobs: Jobs, request| jobs.list_jobs(request).await;
        let keep = async |job: v1::Job, _: &mut _| {
            jobs.insert(job.id, self.recognise(job)?);
            Ok(ControlFlow::Continue(()))
        };
        self.stream(None, v1::ListJobsRequest {}, open, keep).await?;
        Ok(jobs.into_values().collect())
    }

    pub async fn cluster(&self) -> Result<v1::Cluster, Error> {
        self.call(None, v1::GetClusterRequest {}, async |mut jobs, request| jobs.get_cluster(request).await)
            .await
    }

    /// Gives a [`Notice`] if the job is on a server where no worker could run it, and so would seem to hang.
    pub async fn check_for_worker(&self, job: &Job) -> Result<(), Error> {
        if !self.is_remote() || job.has_ended() {
            return Ok(());
        }
        let mut engines: Vec<_> = matches::engines(&job.spec).map(String::from).collect();
        engines.dedup();
        let needed = self.kinds.capabilities_for(&job.spec);
        let can_run =
            |worker: &v1::WorkerStatus| needed.iter().all(|need| worker.capabilities.contains(need));
        if !self.cluster().await?.workers.iter().any(can_run) {
            self.notify(Notice::NoWorker {
                job: job.id,
                engines,
                needs_onnx: needed.iter().any(|need| need == ONNX),
            });
        }
        Ok(())
    }

    pub(crate) fn notify(&self, notice: Notice) {
        (self.on_notice)(notice);
    }

    /// Fails if this client knows another job by the same id.
    pub(crate) fn recognise(&self, job: v1::Job) -> Result<Job, Error> {
        let job = Job::from(job);
        let mut seen = self.seen.borrow_mut();
        let seen = seen.entry(job.id).or_insert(Seen { stamp: job.stamp(), chunks: 0, sealed: false });
        if seen.stamp != job.stamp() {
            return Err(Error::JobGone(job.id));
        }
        seen.chunks = seen.chunks.max(job.chunks);
        seen.sealed |= job.sealed;
        Ok(job)
    }

    pub(crate) fn seen(&self, job: JobId) -> Option<Seen> {
        self.seen.borrow().get(&job).copied()
    }

    /// `about` is the job that the message names.
    pub(crate) async fn call_for_job<Q: Clone, F: Future<Output = Result<Response<v1::Job>, Status>>>(
        &self,
        about: Option<JobId>,
        message: Q,
        call: impl Fn(Jobs, Request<Q>) -> F,
    ) -> Result<Job, Error> {
        self.recognise(self.call(about, message, call).await?)
    }

    /// Passes each message of a stream to `take`. If the stream breaks, it is opened again with
    /// the request as `take` has left it. It ends early if `take` has had enough.
    pub(crate) async fn stream<Q: Clone, A, F: Future<Output = Result<Response<Streaming<A>>, Status>>>(
        &self,
        about: Option<JobId>,
        mut request: Q,
        open: impl Fn(Jobs, Request<Q>) -> F,
        mut take: impl AsyncFnMut(A, &mut Q) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let mut backoff = Backoff::default();
        loop {
            let mut stream = self.call(about, request.clone(), &open).await?;
            let broken = loop {
                match stream.message().await {
                    Ok(Some(message)) => {
                        if take(message, &mut request).await?.is_break() {
                            return Ok(());
                        }
                    }
                    Ok(None) => return Ok(()),
                    Err(status) => break status,
                }
            };
            self.bear_with(broken, &mut backoff).await?;
        }
    }

    async fn call<Q: Clone, A, F: Future<Output = Result<Response<A>, Status>>>(
        &self,
        about: Option<JobId>,
        message: Q,
        call: impl Fn(Jobs, Request<Q>) -> F,
    ) -> Result<A, Error> {
        let mut backoff = Backoff::default();
        loop {
            let mut request = self.caller.request(message.clone());
            if let Some(Seen { stamp, .. }) = about.and_then(|job| self.seen(job)) {
                request.metadata_mut().insert(JOB_METADATA, stamp.to_string().parse().expect("it is ASCII"));
            }
            match call(JobsClient::new(self.connection()), request).await {
                Ok(response) => {
                    self.contact.set(Contact::Present);
                    return Ok(response.into_inner());
                }
                Err(status) => self.bear_with(status, &mut backoff).await?,
            }
        }
    }

    /// Pauses before the next try, or gives up.
    async fn bear_with(&self, status: Status, backoff: &mut Backoff) -> Result<(), Error> {
        if !is_transient(&status) {
            return Err(Error::Refused(status));
        }
        let causes = std::iter::successors(status.source(), |&cause| cause.source());
        let cause = causes.last().map_or_else(|| status.message().to_owned(), ToString::to_string);
        match self.contact.get() {
            Contact::Present => {
                tracing::warn!(cause, "lost the coordinator; trying again for five minutes");
                self.contact.set(Contact::AwaySince(Instant::now()));
            }
            Contact::AwaySince(since) if since.elapsed() <= PATIENCE => {}
            Contact::AwaySince(_) | Contact::Never => {
                let address = self.server.as_ref().map_or_else(|| "this process".into(), ToString::to_string);
                return Err(Error::Unreachable { address, cause });
            }
        }
        backoff.pause().await;
        Ok(())
    }
}

pub(crate) fn selector(job: JobId) -> v1::JobSelector {
    JobSelector::Id(job).into()
}

/// Passes on an error, unless it is a refusal with this code.
fn unless<T>(harmless: Code, outcome: Result<T, Error>) -> Result<(), Error> {
    match outcome {
        Err(Error::Refused(refusal)) if refusal.code() == harmless => Ok(()),
        outcome => outcome.map(drop),
    }
}
