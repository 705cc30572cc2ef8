//! What a client may do with jobs. The gRPC services and the web routes both go through here, and so meet
//! the same checks. No call returns before what it reports is on disk.

use std::path::Path;
use std::sync::Arc;

use plymill_job_api::{Chunk, Contents, Job, JobId, JobSelector, Kinds, NewJob, Records, Refusal};
use plymill_proto::v1::{self, RunState};
use plymill_proto::{LONGEST_NAME, LONGEST_ORIGIN};
use tokio::sync::watch;

use crate::access::Identity;
use crate::engine::{Engine, EngineError, EngineHandle};
use crate::runs::RunService;
use crate::store::Store;

type Reply<T = Job> = Result<T, EngineError>;

#[derive(Clone)]
pub struct JobService {
    pub(crate) engine: EngineHandle,
    pub(crate) store: Store,
    pub(crate) runs: RunService,
    pub(crate) kinds: Kinds,
    /// The store's.
    pub(crate) folder: Arc<Path>,
}

pub struct ListedJob {
    pub job: Job,
    /// An embedded coordinator leaves the jobs of other commands alone until they are resumed.
    pub is_served: bool,
}

impl ListedJob {
    fn of(engine: &Engine, job: &Job) -> Self {
        Self { job: job.clone(), is_served: engine.serves(job.id) }
    }
}

impl JobService {
    pub fn kinds(&self) -> &Kinds {
        &self.kinds
    }

    pub fn runs(&self) -> &RunService {
        &self.runs
    }

    pub async fn create(&self, caller: &Identity, new: NewJob) -> Reply {
        self.create_with(caller, new, Engine::admit_job).await
    }

    pub(crate) async fn create_whole(&self, caller: &Identity, new: NewJob, contents: Contents) -> Reply {
        self.create_with(caller, new, move |engine, new, owner| {
            engine.create_whole_job(new, owner, &contents)
        })
        .await
    }

    /// The inputs must be those of the job's kind.
    pub async fn append(&self, caller: &Identity, chunk: Chunk) -> Reply {
        self.on_job(caller, JobSelector::Id(chunk.job), move |engine, _| engine.append(&chunk)).await
    }

    /// With `incomplete`, what has arrived is worked on, and then the job fails.
    pub async fn seal(&self, caller: &Identity, job: JobId, incomplete: bool) -> Reply {
        self.on_job(caller, JobSelector::Id(job), move |engine, id| engine.seal_job(id, incomplete)).await
    }

    /// The same, unless the job holds another number of chunks than were sent.
    pub(crate) async fn seal_after(
        &self,
        caller: &Identity,
        job: JobId,
        incomplete: bool,
        chunks: u64,
    ) -> Reply {
        let seal = move |engine: &mut Engine, id| {
            engine.check_chunks(id, chunks).and_then(|()| engine.seal_job(id, incomplete))
        };
        self.on_job(caller, JobSelector::Id(job), seal).await
    }

    pub async fn show(&self, caller: &Identity, job: JobSelector) -> Reply<ListedJob> {
        self.on_job(caller, job, |engine, id| Ok(ListedJob::of(engine, engine.job(id)?))).await
    }

    /// The job as it stands on disk, now and after each change. The sender goes when the job is deleted.
    pub async fn watch(&self, caller: &Identity, job: JobSelector) -> Reply<watch::Receiver<Job>> {
        self.on_job(caller, job, |engine, id| engine.watch_job(id)).await
    }

    pub async fn pause(&self, caller: &Identity, job: JobSelector) -> Reply {
        self.on_job(caller, job, Engine::pause_job).await
    }

    pub async fn resume(&self, caller: &Identity, job: JobSelector) -> Reply {
        self.on_job(caller, job, Engine::resume_job).await
    }

    pub async fn cancel(&self, caller: &Identity, job: JobSelector) -> Reply {
        self.on_job(caller, job, Engine::cancel_job).await
    }

    pub async fn delete(&self, caller: &Identity, job: JobSelector) -> Reply<()> {
        self.on_job(caller, job, Engine::delete_job).await
    }

    /// The oldest first.
    pub(crate) async fn all(&self) -> Reply<Vec<Job>> {
        self.engine.commit(|engine| Ok(engine.jobs().cloned().collect())).await
    }

    /// The unfinished jobs first, and then the newest. Also gives the number of all that are wanted.
    pub async fn page(
        &self,
        skip: usize,
        length: usize,
        is_wanted: impl Fn(&Job) -> bool + Send + 'static,
    ) -> Reply<(Vec<ListedJob>, usize)> {
        let page = move |engine: &mut Engine| {
            let all = engine.jobs().rev().filter(|job| is_wanted(job));
            let sorted =
                all.clone().filter(|job| !job.has_ended()).chain(all.clone().filter(|job| job.has_ended()));
            Ok((sorted.skip(skip).take(length).map(|job| ListedJob::of(engine, job)).collect(), all.count()))
        };
        self.engine.ask(page).await
    }

    pub async fn cluster(&self) -> Reply<v1::Cluster> {
        let mut cluster = v1::Cluster::from(self.engine.ask(|engine| Ok(engine.cluster())).await?);
        let running = self.runs.all().await.into_iter().filter(|run| run.state() == RunState::Running);
        cluster.runs.extend(running.map(|run| v1::Run { curves: Vec::new(), ..Arc::unwrap_or_clone(run) }));
        Ok(cluster)
    }

    /// They may be ahead of the disk. Read up to what [`watch`](Self::watch) shows, or call
    /// [`synced`](Self::synced) before passing them on.
    pub fn records(&self, job: JobId) -> impl Records + Send + use<> {
        self.store.records_of(job)
    }

    /// Returns once all that has been stored is on disk.
    pub async fn synced(&self) -> Reply<()> {
        self.engine.commit(|_| Ok(())).await
    }

    /// Returns unless the engine is stuck.
    pub async fn ping(&self) -> Reply<()> {
        self.engine.ask(|_| Ok(())).await
    }

    /// Every call about an existing job goes through here, where it is checked to be the job that is meant, and the caller's.
    pub(crate) async fn on_job<T: Send + 'static>(
        &self,
        caller: &Identity,
        selector: JobSelector,
        call: impl FnOnce(&mut Engine, JobId) -> Reply<T> + Send + 'static,
    ) -> Reply<T> {
        let caller = caller.clone();
        let checked = move |engine: &mut Engine| {
            if let Some(meant) = caller.meant_job
                && matches!(selector, JobSelector::Id(id) if id == meant.id)
                && engine.job(meant.id).map(Job::stamp).ok() != Some(meant)
            {
                return Err(EngineError::JobGone(meant.id));
            }
            let job = engine.select(selector, &caller.name)?;
            if !caller.may_reach(job) {
                return Err(EngineError::NotOwner { job: job.id, owner: job.owner.clone() });
            }
            call(engine, job.id)
        };
        self.engine.commit(checked).await
    }

    async fn create_with(
        &self,
        caller: &Identity,
        new: NewJob,
        create: impl FnOnce(&mut Engine, NewJob, String) -> Reply + Send + 'static,
    ) -> Reply {
        if new.key.is_empty() {
            return Err(EngineError::NoKey);
        }
        let owner = caller.name.clone();
        if new.origin.as_ref().is_some_and(|origin| origin.len() > LONGEST_ORIGIN) {
            return Err(Refusal::Input(format!("a job's origin takes at most {LONGEST_ORIGIN} bytes")).into());
        }
        check_name("job's key", &new.key)?;
        check_name("job's title", &new.title)?;
        check_name("user's name", &owner)?;
        self.engine.commit(move |engine| create(engine, new, owner)).await
    }
}

pub(crate) fn check_name(what: &'static str, name: &str) -> Reply<()> {
    if name.len() > LONGEST_NAME { Err(EngineError::NameTooLong(what)) } else { Ok(()) }
}
