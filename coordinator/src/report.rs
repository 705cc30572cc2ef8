//! What workers send, checked as far as it can be without knowing what was asked.

use plymill_pawnwars::Game;
use plymill_proto::v1::{self, unit_result::Outcome};
use plymill_tree::Tree;
use shakmaty::Chess;

use crate::ids::{LeaseId, UnitId};

/// A worker's words may be of any length.
const LONGEST_CAUSE: usize = 500;

/// What a planner is told about one of its items.
pub(crate) enum Report {
    Failure(String),
    Mate(v1::MateAnswer),
    /// The referee has accepted it as a tree of this position.
    Subtree(Tree, Box<Chess>),
    SubtreeTooLarge,
    /// A game that has been replayed, and its record.
    Game(Box<Game>, Vec<u8>),
    /// From the planner's own chore: a whole tree, encoded.
    MergedTree(Vec<u8>),
}

pub(crate) struct CheckedLease {
    pub id: LeaseId,
    pub reports: Vec<(UnitId, Report)>,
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
        id.map(|id| {
            (UnitId { item: id.item, part: id.part }, check_outcome(outcome).unwrap_or_else(Report::Failure))
        })
    };
    let lease = |v1::CompletedLease { id, results }| CheckedLease {
        id: LeaseId(id),
        reports: results.into_iter().filter_map(report).collect(),
    };
    leases.into_iter().map(lease).collect()
}

fn check_outcome(outcome: Option<Outcome>) -> Result<Report, String> {
    match outcome.ok_or("the answer is of no kind that this coordinator knows")? {
        Outcome::Failure(cause) => Err(format!("{cause:.LONGEST_CAUSE$}")),
        Outcome::Game(record) => {
            let game = Game::decode(&record).map_err(|error| format!("the game does not replay: {error}"))?;
            Ok(Report::Game(Box::new(game), record))
        }
        Outcome::Mate(answer) => Ok(Report::Mate(answer)),
        Outcome::Subtree(v1::SubtreeAnswer { tree: None }) => Ok(Report::SubtreeTooLarge),
        Outcome::Subtree(v1::SubtreeAnswer { tree: Some(tree) }) => {
            let tree = Tree::try_from(tree).map_err(|error| error.to_string())?;
            let position = plymill_referee::verify(&tree)
                .map_err(|fault| format!("the referee refused a subtree {fault}"))?;
            Ok(Report::Subtree(tree, Box::new(position)))
        }
    }
}
