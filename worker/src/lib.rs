//! The worker: it pulls units from a coordinator and runs them on its own threads.
//! All that it knows of a kind of job is [`plymill_job_api::Kind`].

mod completion;
mod files;
mod held;
mod pool;
mod runners;
mod session;

use std::time::Duration;

use plymill_job_api::{Kinds, Resources};
use plymill_proto::v1::{self, work_client::WorkClient};
use plymill_transport::Connection;
use tokio::sync::watch;
use tonic::{Code, Status};

use crate::files::FileCache;
use crate::pool::Pool;
use crate::session::{Session, retry};

/// After this long, a worker that is told to hand its units back stops whether or not it could.
const HAND_BACK_TIME: Duration = Duration::from_secs(3);
/// One pull may bring a lease for each thread, and a question about a large tree has a few megabytes of notes.
const LARGEST_DELIVERY: usize = 1 << 30;

pub struct Options {
    pub kinds: Kinds,
    /// Shown to the coordinator's users.
    pub name: String,
    pub resources: Resources,
    /// Stop after this long without work.
    pub idle_exit: Option<Duration>,
}

/// What the worker's operator wants. It only ever moves down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Directive {
    Work,
    /// Finish the units that are running, and stop.
    Drain,
    /// Cut the running units short, and stop.
    HandBack,
}

#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    #[error("cannot start the search threads: {0}")]
    Threads(#[from] std::io::Error),
    #[error("the coordinator refused this worker: {}", .0.message())]
    Refused(#[from] Status),
}

/// Works until told to stop. Unless it is to stop when idle, it waits for a coordinator that is away.
pub async fn run(
    channel: Connection,
    options: &Options,
    operator: watch::Receiver<Directive>,
) -> Result<(), WorkerError> {
    let (give, directives) = watch::channel(Directive::Work);
    let pool = Pool::start(options, &directives)?;
    let out_of_time = async {
        tokio::select! {
            () = directed(&operator, Directive::Drain) => {
                give.send_replace(Directive::Drain);
                directed(&operator, Directive::HandBack).await;
            }
            () = pool.idle_for(options.idle_exit.unwrap_or(Duration::MAX)) => tracing::info!("idle for too long; leaving"),
        }
        give.send_replace(Directive::HandBack);
        tokio::time::sleep(HAND_BACK_TIME).await;
    };
    tokio::select! {
        outcome = serve(channel, options, &pool, &directives) => Ok(outcome?),
        () = out_of_time => Ok(()),
    }
}

async fn serve(
    connection: Connection,
    options: &Options,
    pool: &Pool,
    directives: &watch::Receiver<Directive>,
) -> Result<(), Status> {
    let client = WorkClient::new(connection.clone()).max_decoding_message_size(LARGEST_DELIVERY);
    let names =
        options.kinds.iter().flat_map(|kind| [&[kind.name()], kind.skills()].concat()).map(String::from);
    let request = v1::RegisterRequest {
        name: options.name.clone(),
        version: env!("CARGO_PKG_VERSION").into(),
        threads: options.resources.threads as u32,
        capabilities: names.chain(options.kinds.iter().flat_map(|kind| kind.equipment())).collect(),
        protocol: plymill_proto::PROTOCOL,
    };
    let mut files = FileCache::new(options.kinds.clone());
    loop {
        let registration = tokio::select! {
            biased;
            () = directed(directives, Directive::Drain) => return Ok(()),
            registered = retry(&client, &request, async |mut client, request| client.register(request).await) => registered?,
        };
        tracing::info!(worker = registration.worker, threads = options.resources.threads, "registered");
        match Session::new(client.clone(), connection.clone(), registration, pool)
            .run(&mut files, directives)
            .await
        {
            Err(status) if status.code() == Code::NotFound => {
                tracing::info!("the coordinator no longer knows this worker; registering again");
            }
            outcome => return outcome,
        }
    }
}

/// Waits for this directive or a stronger one. An operator who has gone counts as the strongest.
async fn directed(directives: &watch::Receiver<Directive>, least: Directive) {
    directives.clone().wait_for(|directive| *directive >= least).await.ok();
}
