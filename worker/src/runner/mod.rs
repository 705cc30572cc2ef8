//! Runs one lease, with the runner for its kind of job.

mod best_move;
mod matches;
mod selfplay;
mod solve;

use std::error::Error;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::{Duration, Instant};

use plymill_mate::{Searcher, Table};
use plymill_pawnwars::{Position, SelfPlay};
use plymill_proto::v1::{self, job_spec::Kind, unit, unit_result::Outcome};
use tokio::sync::watch;

use self::matches::Seats;
use crate::networks::ByHash;
use crate::pool::Task;
use crate::{Order, Programs};

/// What is left of a bundle after this long is handed back, for other threads to share.
const BUNDLE_TIME: Duration = Duration::from_millis(50);

/// Not the worker's choice, since a game depends on it.
const PLAYER_BYTES: usize = 128 << 20;

type Failure = Box<dyn Error>;

/// What one thread keeps from lease to lease.
pub(crate) struct Runner {
    table: Arc<Table>,
    orders: watch::Receiver<Order>,
    searcher: Option<Searcher>,
    self_play: SelfPlay,
    programs: Programs,
    seats: Seats,
}

/// A lease that is being run.
struct Running<'a> {
    task: &'a Task,
    orders: &'a watch::Receiver<Order>,
    start: Instant,
}

impl Running<'_> {
    /// Whether another unit may follow so many, if the lease is to take no longer than `time`.
    fn may_start(&self, started: usize, time: Duration) -> bool {
        (started == 0 || self.start.elapsed() < time)
            && !self.task.held.control.is_cancelled()
            && *self.orders.borrow() == Order::Work
    }

    fn networks(&self) -> Result<&ByHash, Failure> {
        Ok(self.task.networks.as_ref().map_err(String::as_str)?)
    }
}

/// The number and the opening of the game that a unit asks for.
fn game_of(unit: &v1::Unit) -> Result<(u64, Position), Failure> {
    match &unit.question {
        Some(unit::Question::Game(game)) => Ok((game.number, Position::parse_opening(&game.opening)?)),
        _ => Err("this worker does not know the unit's kind".into()),
    }
}

impl Runner {
    pub(crate) fn new(table: Arc<Table>, programs: Programs, orders: watch::Receiver<Order>) -> Self {
        Self {
            table,
            orders,
            searcher: None,
            self_play: SelfPlay::default(),
            programs,
            seats: Seats::default(),
        }
    }

    /// The units without a result are handed back.
    pub(crate) fn run(&mut self, task: &Task) -> Vec<v1::UnitResult> {
        let (lease, mut results) =
            (Running { task, orders: &self.orders, start: Instant::now() }, Vec::new());
        let run = || match task.lease.spec.as_ref().and_then(|spec| spec.kind.as_ref()) {
            Some(Kind::Solve(_)) => solve::run(
                self.searcher.get_or_insert_with(|| Searcher::new(self.table.clone())),
                &lease,
                &mut results,
            ),
            Some(Kind::SelfPlay(spec)) => selfplay::run(&mut self.self_play, spec, &lease, &mut results),
            Some(Kind::MatchPlay(spec)) => {
                matches::run(&mut self.seats, &self.programs, spec, &lease, &mut results)
            }
            Some(Kind::BestMove(spec)) => best_move::run(spec, &lease, &mut results),
            None => Err("this worker does not know the job's kind".into()),
        };
        let outcome = panic::catch_unwind(AssertUnwindSafe(run));
        if let Err(cause) =
            outcome.unwrap_or_else(|_| Err("the worker panicked; its log has the details".into()))
        {
            (self.searcher, self.self_play, self.seats) = Default::default();
            let unanswered =
                task.lease.units.iter().find(|unit| results.iter().all(|result| result.id != unit.id));
            results.extend(unanswered.map(|unit| v1::UnitResult {
                id: unit.id,
                outcome: Some(Outcome::Failure(cause.to_string())),
            }));
        }
        results
    }
}
