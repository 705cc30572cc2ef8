//! Loads a coordinator with workers that cost almost nothing, and prints what they saw as JSON.
//! Their answers are true, because the coordinator checks them. `load.py` runs this.

use std::error::Error;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use clap::Parser;
use plymill_job_api::{JobId, JobSelector};
use plymill_job_solve::wire;
use plymill_mate::{Control, Searcher, Table};
use plymill_proto::v1::{self, jobs_client::JobsClient, unit, unit_result::Outcome, work_client::WorkClient};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};
use tonic::transport::{Channel, Endpoint};
use tonic::{Response, Status};

type Failure = Box<dyn Error + Send + Sync>;

const SETTLING_TIME: Duration = Duration::from_secs(1);
const PROMPT: Duration = Duration::from_millis(100);
const TABLE_BYTES: usize = 1 << 20;

#[derive(Parser)]
struct Arguments {
    #[arg(long)]
    server: Endpoint,
    /// A job of easy puzzles
    #[arg(long)]
    job: u64,
    /// Each has its own TCP connection
    #[arg(long)]
    workers: u32,
    /// Answer at the pace for this long, in place of the whole job at full speed
    #[arg(long)]
    seconds: Option<u32>,
    /// The seconds that each unit takes then
    #[arg(long, default_value_t = 1)]
    pace: u64,
}

/// What all the workers share.
struct Shared {
    searcher: Searcher,
    /// Acknowledged answers, and those of them that settled their puzzle.
    units: usize,
    settled: usize,
    completions: usize,
    last_completion: Instant,
    revoked: usize,
    latencies: Vec<Duration>,
}

struct FakeWorker {
    client: WorkClient<Channel>,
    shared: Arc<Mutex<Shared>>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Failure> {
    let Arguments { server, job, workers, seconds, pace } = Arguments::parse();
    let pace = Duration::from_secs(pace);
    let mut jobs = JobsClient::new(server.connect().await?);
    let mut clients = Vec::new();
    for _ in 0..workers {
        clients.push(WorkClient::new(server.connect().await?));
    }

    let start = Instant::now();
    let shared = Arc::new(Mutex::new(Shared::new(start)));
    let mut running = JoinSet::new();
    for (number, client) in (0..).zip(clients) {
        // Real workers are not in step.
        let phase = if seconds.is_some() { pace * number / workers } else { Duration::ZERO };
        running.spawn(FakeWorker { client, shared: shared.clone() }.run(
            number,
            start + phase,
            seconds,
            pace,
        ));
    }
    let all_stopped = async {
        while let Some(stopped) = running.join_next().await {
            stopped??;
        }
        Ok::<_, Failure>(())
    };
    tokio::select! {
        stopped = all_stopped => stopped?,
        ended = wait_for_end(jobs.clone(), job) => ended?,
    }

    let cluster = jobs.get_cluster(v1::GetClusterRequest {}).await?.into_inner();
    let counts = cluster.counts.ok_or("the coordinator reports no counts")?;
    println!("{}", lock(&shared).report(start, counts)?);
    Ok(())
}

async fn wait_for_end(mut jobs: JobsClient<Channel>, job: u64) -> Result<(), Status> {
    while jobs
        .get_job(v1::JobSelector::from(JobSelector::Id(JobId(job))))
        .await?
        .get_ref()
        .ended_unix_ms
        .is_none()
    {
        sleep(SETTLING_TIME / 4).await;
    }
    // The last acknowledgements may still be on their way.
    sleep(SETTLING_TIME).await;
    Ok(())
}

impl FakeWorker {
    async fn run(
        mut self,
        number: u32,
        start: Instant,
        seconds: Option<u32>,
        pace: Duration,
    ) -> Result<(), Failure> {
        sleep_until(start).await;
        let request = v1::RegisterRequest {
            name: format!("fake-{number}"),
            version: env!("CARGO_PKG_VERSION").into(),
            threads: 1,
            capabilities: vec!["solve".into()],
            protocol: plymill_proto::PROTOCOL,
        };
        let v1::Registration { worker, heartbeat_ms } =
            timed(&self.shared, self.client.register(request)).await?;
        let held = watch::Sender::new(Vec::new());
        let heart = Self { client: self.client.clone(), shared: self.shared.clone() };
        let end = seconds.map(|seconds| start + Duration::from_secs(seconds.into()));
        tokio::select! {
            refusal = heart.beat(worker, Duration::from_millis(heartbeat_ms.into()), held.subscribe()) => refusal?,
            worked = self.work(worker, end, pace, &held) => worked?,
        }
        timed(&self.shared, self.client.leave(v1::LeaveRequest { worker })).await?;
        Ok(())
    }

    /// With an `end`, it answers one unit of each pull and hands the rest back, as a slow unit makes a real worker do.
    async fn work(
        &mut self,
        worker: u64,
        end: Option<Instant>,
        pace: Duration,
        held: &watch::Sender<Vec<u64>>,
    ) -> Result<(), Failure> {
        while end.is_none_or(|end| Instant::now() < end) {
            let due = Instant::now() + pace;
            let pulled = timed(&self.shared, self.client.pull(v1::PullRequest { worker })).await?;
            lock(&self.shared).revoked += pulled.revoked.len();
            held.send_replace(pulled.leases.iter().map(|lease| lease.id).collect());
            if end.is_some() {
                sleep_until(due).await;
            }
            held.send_replace(Vec::new());
            self.complete(worker, &pulled.leases, if end.is_some() { 1 } else { usize::MAX }).await?;
        }
        Ok(())
    }

    /// As a real worker does, it waits a period after each reply, whatever its other calls are doing.
    async fn beat(
        mut self,
        worker: u64,
        period: Duration,
        held: watch::Receiver<Vec<u64>>,
    ) -> Result<(), Status> {
        let mut progress = 0;
        loop {
            sleep(period).await;
            progress += 1;
            let stage = v1::held_lease::Stage::Running.into();
            let leases = held.borrow().iter().map(|&id| v1::HeldLease { id, progress, stage }).collect();
            let request = v1::HeartbeatRequest { worker, leases, nodes: progress };
            let reply = timed(&self.shared, self.client.heartbeat(request)).await?;
            // A lease that was completed while this call was on its way is listed too.
            lock(&self.shared).revoked +=
                reply.revoked.iter().filter(|lease| held.borrow().contains(lease)).count();
        }
    }

    async fn complete(&mut self, worker: u64, held: &[v1::Lease], most_units: usize) -> Result<(), Failure> {
        let mut leases = Vec::new();
        let mut units = 0;
        let mut settled = 0;
        for lease in held {
            let mut results = Vec::new();
            for unit in lease.units.iter().take(most_units - units) {
                let answer = lock(&self.shared).answer(unit)?;
                units += 1;
                settled += usize::from(!answer.unfinished);
                results.push(v1::UnitResult { id: unit.id, outcome: Some(Outcome::Mate(answer)) });
            }
            leases.push(v1::CompletedLease { id: lease.id, results });
        }
        timed(&self.shared, self.client.complete(v1::CompleteRequest { worker, leases })).await?;
        let mut shared = lock(&self.shared);
        shared.units += units;
        shared.settled += settled;
        shared.completions += 1;
        shared.last_completion = Instant::now();
        Ok(())
    }
}

impl Shared {
    fn new(start: Instant) -> Self {
        Self {
            searcher: Searcher::new(Arc::new(Table::new(TABLE_BYTES, 1))),
            units: 0,
            settled: 0,
            completions: 0,
            last_completion: start,
            revoked: 0,
            latencies: Vec::new(),
        }
    }

    fn answer(&mut self, unit: &v1::Unit) -> Result<v1::MateAnswer, Failure> {
        let Some(unit::Question::Mate(question)) = &unit.question else {
            return Err("only mate questions are answered".into());
        };
        Ok(wire::encode_answer(&self.searcher.answer(&wire::decode_question(question)?, &Control::default())))
    }

    fn report(&mut self, start: Instant, counts: v1::ClusterCounts) -> Result<Value, Failure> {
        self.latencies.sort();
        let calls = self.latencies.len();
        let slowest = self.latencies.last().ok_or("no call was made")?;
        let percentile = |percent: usize| self.latencies[(calls * percent).div_ceil(100) - 1].as_secs_f64();
        Ok(json!({
            "seconds": (self.last_completion - start).as_secs_f64(),
            "units": self.units, "settled": self.settled, "completions": self.completions,
            "calls": calls, "prompt_calls": self.latencies.partition_point(|latency| *latency <= PROMPT),
            "median": percentile(50), "p99": percentile(99), "slowest": slowest.as_secs_f64(),
            "revoked": self.revoked, "leases_lost": counts.leases_lost,
            "workers_lost": counts.workers_lost, "bad_results": counts.bad_results,
        }))
    }
}

async fn timed<A>(
    shared: &Mutex<Shared>,
    call: impl Future<Output = Result<Response<A>, Status>>,
) -> Result<A, Status> {
    let sent = Instant::now();
    let reply = call.await?;
    lock(shared).latencies.push(sent.elapsed());
    Ok(reply.into_inner())
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().expect("a panic ends the run")
}
