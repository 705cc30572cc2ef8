//! Runs the units of a solve job, one after another.

use plymill_mate::{Question, ReviewQuestion, Searcher, SubtreeQuestion, Unbuilt};
use plymill_proto::v1::{self, unit, unit_result::Outcome};
use plymill_tree::Size;

use super::{BUNDLE_TIME, Failure, Running};

pub(super) fn run(
    searcher: &mut Searcher,
    lease: &Running,
    results: &mut Vec<v1::UnitResult>,
) -> Result<(), Failure> {
    let control = &lease.task.held.control;
    for unit in &lease.task.lease.units {
        if !lease.may_start(results.len(), BUNDLE_TIME) {
            break;
        }
        let outcome = match &unit.question {
            Some(unit::Question::Mate(question)) => {
                Outcome::Mate((&searcher.answer(&Question::try_from(question)?, control)).into())
            }
            Some(unit::Question::Subtree(question)) => {
                match searcher.subtree(&SubtreeQuestion::try_from(question)?, Size::LIMIT, control) {
                    Err(Unbuilt::Cancelled) => break,
                    built => {
                        Outcome::Subtree(v1::SubtreeAnswer { tree: built.ok().map(|tree| (&tree).into()) })
                    }
                }
            }
            Some(unit::Question::Review(question)) => {
                let review = searcher.review(&ReviewQuestion::try_from(question)?, control);
                if control.is_cancelled() {
                    break;
                }
                Outcome::Review((&review).into())
            }
            _ => return Err("this worker does not know the unit's kind".into()),
        };
        results.push(v1::UnitResult { id: unit.id, outcome: Some(outcome) });
    }
    Ok(())
}
