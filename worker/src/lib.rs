//! The worker: it pulls units from a coordinator and runs them on its own threads.

mod engine;
mod held;
mod networks;
mod pool;
mod runner;
mod session;

use std::time::Duration;

use plymill_proto::Connection;
use plymill_proto::v1::work_client::WorkClient;
use plymill_proto::{MATCH, MOVE, SELF_PLAY, SOLVE, engine_capability, v1};
use tokio::sync::watch;
use tonic::{Code, Status};

use crate::networks::Networks;
use crate::pool::Pool;
use crate::session::{Session, retry};

/// After this long, a worker that is told to hand its units back stops whether or not it could.
const HAND_BACK_TIME: Duration = Duration::from_secs(3);

pub type LoadNetwork = fn(&plymill_net::Weights) -> Result<plymill_net::Network, String>;

/// UCI engines' programs, by the names that the worker's operator gave them.
pub type Programs = std::collections::BTreeMap<String, std::path::PathBuf>;

pub struct Options {
    /// Shown to the coordinator's users.
    pub name: String,
    pub threads: usize,
    /// The most bytes that the search table may take.
    pub memory: usize,
    /// Readies a job's network for inference, such as on a GPU.
    pub load_network: LoadNetwork,
    /// The UCI engines that jobs may name, each with its program.
    pub engines: Programs,
    /// Stop after this long without work.
    pub idle_exit: Option<Duration>,
}

/// What the worker's operator wants. It only ever moves down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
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

/// Works until ordered to stop. Unless it is to stop when idle, it waits for a coordinator that is away.
pub async fn run(
    channel: Connection,
    options: &Options,
    operator: watch::Receiver<Order>,
) -> Result<(), WorkerError> {
    let (give, orders) = watch::channel(Order::Work);
    let pool = Pool::start(options, &orders)?;
    let out_of_time = async {
        tokio::select! {
            () = ordered(&operator, Order::Drain) => {
                give.send_replace(Order::Drain);
                ordered(&operator, Order::HandBack).await;
            }
            () = pool.idle_for(options.idle_exit.unwrap_or(Duration::MAX)) => tracing::info!("idle for too long; leaving"),
        }
        give.send_replace(Order::HandBack);
        tokio::time::sleep(HAND_BACK_TIME).await;
    };
    tokio::select! {
        outcome = serve(WorkClient::new(channel), options, &pool, &orders) => Ok(outcome?),
        () = out_of_time => Ok(()),
    }
}

async fn serve(
    client: WorkClient<Connection>,
    options: &Options,
    pool: &Pool,
    orders: &watch::Receiver<Order>,
) -> Result<(), Status> {
    let engines = options.engines.keys().map(|name| engine_capability(name));
    let request = v1::RegisterRequest {
        name: options.name.clone(),
        version: env!("CARGO_PKG_VERSION").into(),
        threads: options.threads as u32,
        capabilities: [SOLVE, SELF_PLAY, MATCH, MOVE].map(String::from).into_iter().chain(engines).collect(),
        protocol: plymill_proto::PROTOCOL,
    };
    let mut networks = Networks::new(options.load_network);
    loop {
        let registration = tokio::select! {
            biased;
            () = ordered(orders, Order::Drain) => return Ok(()),
            registered = retry(&client, &request, async |mut client, request| client.register(request).await) => registered?,
        };
        tracing::info!(worker = registration.worker, threads = options.threads, "registered");
        match Session::new(client.clone(), registration, pool).run(&mut networks, orders).await {
            Err(status) if status.code() == Code::NotFound => {
                tracing::info!("the coordinator no longer knows this worker; registering again");
            }
            outcome => return outcome,
        }
    }
}

/// Waits for this order or a stronger one. An operator who has gone counts as the strongest.
async fn ordered(orders: &watch::Receiver<Order>, least: Order) {
    orders.clone().wait_for(|order| *order >= least).await.ok();
}
