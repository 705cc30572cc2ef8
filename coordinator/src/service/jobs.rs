//! The service for clients.

use plymill_proto::v1::{self, job_spec::Kind, jobs_server::Jobs};
use prost::Message;
use tokio::sync::watch;
use tonic::{Request, Response, Status, Streaming};

use super::streams::{self, Stream};
use super::upload::{self, Upload};
use super::{JobLimits, Reply, check_name};
use crate::access::Identity;
use crate::engine::{Engine, EngineHandle};
use crate::ids::JobId;
use crate::store::Store;

const MOST_PUZZLES_PER_CHUNK: usize = 10_000;
/// So that any row fits in a message.
const LARGEST_PUZZLE: usize = 256 << 10;

pub(crate) struct JobsService {
    engine: EngineHandle,
    store: Store,
    limits: JobLimits,
}

impl JobsService {
    pub(crate) fn new(engine: EngineHandle, store: Store, limits: JobLimits) -> Self {
        Self { engine, store, limits }
    }

    /// Every call about an existing job goes through here, where its owner is checked.
    async fn on_job<T: Send + 'static>(
        &self,
        caller: Identity,
        selector: v1::JobSelector,
        call: impl FnOnce(&mut Engine, JobId) -> Result<T, Status> + Send + 'static,
    ) -> Reply<T> {
        let outcome = self.engine.commit(move |engine| {
            let job = engine.select(&selector, &caller.name)?;
            caller.check(engine.job(job)?)?;
            call(engine, job)
        });
        outcome.await.map(Response::new)
    }

    async fn on_selected<T: Send + 'static>(
        &self,
        request: Request<v1::JobSelector>,
        call: impl FnOnce(&mut Engine, JobId) -> Result<T, Status> + Send + 'static,
    ) -> Reply<T> {
        self.on_job(Identity::of(&request)?, request.into_inner(), call).await
    }

    async fn follow(&self, caller: Identity, job: u64) -> Result<watch::Receiver<v1::Job>, Status> {
        let job = self.on_job(caller, v1::JobSelector::id(job), |engine, job| engine.watch_job(job));
        job.await.map(Response::into_inner)
    }

    async fn create(
        &self,
        Identity { name: owner, .. }: Identity,
        request: v1::CreateJobRequest,
        create: impl FnOnce(&mut Engine, v1::CreateJobRequest, String) -> Result<v1::Job, Status> + Send + 'static,
    ) -> Reply<v1::Job> {
        if request.key.is_empty() {
            return Err(Status::invalid_argument("a job needs a key, so that this call can be repeated"));
        }
        check_name("job's key", &request.key)?;
        check_name("job's title", &request.title)?;
        check_name("user's name", &owner)?;
        let limits = self.limits;
        let job = self.engine.commit(move |engine| {
            limits.check_job(engine, &request, &owner)?;
            create(engine, request, owner)
        });
        job.await.map(Response::new)
    }

    async fn create_games(&self, request: Request<Streaming<v1::GamesUpload>>, kind: &str) -> Reply<v1::Job> {
        let caller = Identity::of(&request)?;
        let Upload { request, games, networks, openings } =
            upload::receive(request.into_inner(), kind).await?;
        self.create(caller, request, move |engine, request, owner| {
            engine.create_sealed_job(request, owner, games, openings, &networks)
        })
        .await
    }
}

#[tonic::async_trait]
impl Jobs for JobsService {
    type ListJobsStream = streams::Listed<v1::Job>;
    type WatchJobStream = Stream<v1::Job>;
    type StreamRowsStream = Stream<v1::RowBatch>;
    type StreamGamesStream = Stream<v1::GameBatch>;

    async fn create_job(&self, request: Request<v1::CreateJobRequest>) -> Reply<v1::Job> {
        let (caller, request) = (Identity::of(&request)?, request.into_inner());
        match request.spec.as_ref().and_then(|spec| spec.kind.as_ref()) {
            Some(Kind::SelfPlay(_)) => {
                Err(Status::invalid_argument("a self-play job is made with CreateSelfPlayJob"))
            }
            Some(Kind::MatchPlay(_)) => Err(Status::invalid_argument("a match is made with CreateMatchJob")),
            Some(Kind::BestMove(_)) => self.create(caller, request, Engine::create_move_job).await,
            Some(Kind::Solve(_)) | None => self.create(caller, request, Engine::create_job).await,
        }
    }

    async fn create_self_play_job(&self, request: Request<Streaming<v1::GamesUpload>>) -> Reply<v1::Job> {
        self.create_games(request, plymill_proto::SELF_PLAY).await
    }

    async fn create_match_job(&self, request: Request<Streaming<v1::GamesUpload>>) -> Reply<v1::Job> {
        self.create_games(request, plymill_proto::MATCH).await
    }

    async fn append_puzzles(&self, request: Request<v1::AppendPuzzlesRequest>) -> Reply<v1::Job> {
        let (caller, limits) = (Identity::of(&request)?, self.limits);
        let v1::AppendPuzzlesRequest { job, chunk, puzzles } = request.into_inner();
        if puzzles.len() > MOST_PUZZLES_PER_CHUNK {
            return Err(Status::invalid_argument(format!(
                "a chunk holds at most {MOST_PUZZLES_PER_CHUNK} puzzles"
            )));
        }
        let inputs: Vec<Vec<u8>> = puzzles.iter().map(Message::encode_to_vec).collect();
        if let Some(at) = inputs.iter().position(|input| input.len() > LARGEST_PUZZLE) {
            let cause = format!("{:.200}: a puzzle holds at most {LARGEST_PUZZLE} bytes", puzzles[at].source);
            return Err(Status::invalid_argument(cause));
        }
        self.on_job(caller, v1::JobSelector::id(job), move |engine, id| {
            let job = engine.job(id)?;
            if job.solve_spec().is_none() {
                return Err(Status::failed_precondition(format!("job {} takes no puzzles", job.id)));
            }
            limits.check_chunk(job, chunk, inputs.len())?;
            engine.append(id, chunk, inputs)
        })
        .await
    }

    async fn seal_job(&self, request: Request<v1::SealJobRequest>) -> Reply<v1::Job> {
        let caller = Identity::of(&request)?;
        let v1::SealJobRequest { job, incomplete } = request.into_inner();
        self.on_job(caller, v1::JobSelector::id(job), move |engine, job| engine.seal_job(job, incomplete))
            .await
    }

    async fn get_job(&self, request: Request<v1::JobSelector>) -> Reply<v1::Job> {
        self.on_selected(request, |engine, job| engine.job(job).cloned()).await
    }

    async fn list_jobs(&self, _: Request<v1::ListJobsRequest>) -> Reply<Self::ListJobsStream> {
        let jobs = self.engine.commit(|engine| Ok(engine.jobs().cloned().collect())).await?;
        Ok(Response::new(streams::listed(jobs)))
    }

    async fn watch_job(&self, request: Request<v1::JobSelector>) -> Reply<Self::WatchJobStream> {
        Ok(self.on_selected(request, |engine, job| engine.watch_job(job)).await?.map(streams::of_job))
    }

    async fn stream_rows(&self, request: Request<v1::StreamRowsRequest>) -> Reply<Self::StreamRowsStream> {
        let (caller, request) = (Identity::of(&request)?, request.into_inner());
        let job = self.follow(caller, request.job).await?;
        if job.borrow().solve_spec().is_none() {
            return Err(Status::failed_precondition(format!(
                "job {} has no rows, as it solves no puzzles",
                request.job
            )));
        }
        Ok(Response::new(streams::of_rows(self.store.clone(), job, request)))
    }

    async fn stream_games(&self, request: Request<v1::StreamGamesRequest>) -> Reply<Self::StreamGamesStream> {
        let (caller, request) = (Identity::of(&request)?, request.into_inner());
        let job = self.follow(caller, request.job).await?;
        let first_game = job.borrow().game_numbers().map(|numbers| *numbers.start());
        let first_game = first_game
            .ok_or_else(|| Status::failed_precondition(format!("job {} plays no games", request.job)))?;
        Ok(Response::new(streams::of_games(self.store.clone(), job, first_game, request)))
    }

    async fn pause_job(&self, request: Request<v1::JobSelector>) -> Reply<v1::Job> {
        self.on_selected(request, Engine::pause_job).await
    }

    async fn resume_job(&self, request: Request<v1::JobSelector>) -> Reply<v1::Job> {
        self.on_selected(request, Engine::resume_job).await
    }

    async fn cancel_job(&self, request: Request<v1::JobSelector>) -> Reply<v1::Job> {
        self.on_selected(request, Engine::cancel_job).await
    }

    async fn delete_job(&self, request: Request<v1::JobSelector>) -> Reply<v1::DeleteJobResponse> {
        Ok(self.on_selected(request, Engine::delete_job).await?.map(|()| v1::DeleteJobResponse {}))
    }

    async fn get_cluster(&self, _: Request<v1::GetClusterRequest>) -> Reply<v1::Cluster> {
        self.engine.ask(|engine| Ok(engine.cluster())).await.map(Response::new)
    }
}
