//! What workers send, checked as far as it can be without knowing what was asked.

use plymill_pawnwars::Game;
use plymill_proto::v1::{self, unit_result::Outcome};
use plymill_tree::Tree;
use shakmaty::Chess;

use crate::ids::{LeaseId, UnitId};

/// A worker's words may be of any length.
const LONGEST_CAUSE: usize = 500;

/// What a planner is told about one of its items.
#[derive(Clone)]
pub(crate) enum Report {
    Mate(v1::MateAnswer),
    Review(v1::ReviewAnswer),
    /// The referee has accepted it as a tree of this position.
    Subtree(Tree, Box<Chess>),
    SubtreeTooLarge,
    /// A game that has been replayed, and its record.
    Game(Box<Game>, Vec<u8>),
    /// Why an engine's game could not be finished.
    EngineFault(String),
    Move(v1::MoveAnswer),
    /// From the planner's own chore: a whole tree, encoded.
    MergedTree(Vec<u8>),
}

impl Report {
    /// Whether it rests on the worker's word, which only a second worker can test.
    pub(crate) fn is_worth_repeating(&self) -> bool {
        matches!(self, Self::Mate(_) | Self::Review(_) | Self::Game(..))
    }
}

/// Why a unit has no report.
#[derive(Clone)]
pub(crate) enum Fault {
    /// The worker says that it could not run the unit.
    Declared(String),
    /// The worker's result cannot be true, whatever was asked.
    Invalid(String),
}

pub(crate) struct CheckedLease {
    pub id: LeaseId,
    pub reports: Vec<(UnitId, Result<Report, Fault>)>,
}

/// Whether [`check`] has real work to do, and so needs a thread of its own.
pub(crate) fn is_costly(leases: &[v1::CompletedLease]) -> bool {
    leases
        .iter()
        .flat_map(|lease| &lease.results)
        .any(|result| matches!(result.outcome, Some(Outcome::Subtree(_) | Outcome::Game(_))))
}

pub(crate) fn check(leases: Vec<v1::CompletedLease>) -> Vec<CheckedLease> {
    let report = |v1::UnitResult { id, outcome }| {
        id.map(|id| (UnitId { item: id.item, part: id.part }, check_outcome(outcome)))
    };
    let lease = |v1::CompletedLease { id, results }| CheckedLease {
        id: LeaseId(id),
        reports: results.into_iter().filter_map(report).collect(),
    };
    leases.into_iter().map(lease).collect()
}

fn check_outcome(outcome: Option<Outcome>) -> Result<Report, Fault> {
    match outcome {
        None => Err(Fault::Invalid("the answer is of no kind that this coordinator knows".into())),
        Some(Outcome::Failure(cause)) => Err(Fault::Declared(tidy(&cause))),
        Some(Outcome::EngineFault(cause)) => Ok(Report::EngineFault(tidy(&cause))),
        Some(Outcome::Game(record)) => match Game::decode(&record) {
            Ok(game) => Ok(Report::Game(Box::new(game), record)),
            Err(error) => Err(Fault::Invalid(format!("the game does not replay: {error}"))),
        },
        Some(Outcome::BestMove(answer)) => Ok(Report::Move(answer)),
        Some(Outcome::Review(answer)) => Ok(Report::Review(answer)),
        Some(Outcome::Mate(answer)) => Ok(Report::Mate(answer)),
        Some(Outcome::Subtree(v1::SubtreeAnswer { tree: None })) => Ok(Report::SubtreeTooLarge),
        Some(Outcome::Subtree(v1::SubtreeAnswer { tree: Some(tree) })) => {
            let tree = Tree::try_from(tree).map_err(|error| Fault::Invalid(error.to_string()))?;
            let position = plymill_referee::verify(&tree)
                .map_err(|fault| Fault::Invalid(format!("the referee refused a subtree {fault}")))?;
            Ok(Report::Subtree(tree, Box::new(position)))
        }
    }
}

/// A cause ends up on users' terminals.
fn tidy(cause: &str) -> String {
    format!("{cause:.LONGEST_CAUSE$}").replace(char::is_control, " ")
}
