//! What workers send, checked as far as it can be without knowing what was asked.

use plymill_job_api::{Answer, BadAnswer, Effort, Report};
use plymill_proto::v1;
use plymill_tree::Tree;
use shakmaty::Chess;

use crate::wire;

/// A search and a review reach the planner as their messages, and a subtree as this.
#[derive(Clone)]
pub(crate) enum Subtree {
    /// The referee has accepted it as a tree of this position.
    Verified(Tree, Box<Chess>),
    TooLarge,
}

pub(crate) fn effort(answer: &Answer) -> Option<Effort> {
    match answer {
        Answer::Mate(_) | Answer::Review(_) => Some(Effort::Slight),
        Answer::Subtree(_) => Some(Effort::Heavy),
        _ => None,
    }
}

pub(crate) fn verify(answer: Answer) -> Result<Report, BadAnswer> {
    match answer {
        Answer::Mate(answer) => Ok(Report::on_trust(answer)),
        Answer::Review(answer) => Ok(Report::on_trust(answer)),
        Answer::Subtree(v1::SubtreeAnswer { tree: None }) => Ok(Report::conclusive(Subtree::TooLarge)),
        Answer::Subtree(v1::SubtreeAnswer { tree: Some(tree) }) => {
            let tree = wire::decode_tree(tree)?;
            let position = plymill_referee::verify(&tree)
                .map_err(|fault| BadAnswer::new(format!("the referee refused a subtree {fault}")))?;
            Ok(Report::conclusive(Subtree::Verified(tree, Box::new(position))))
        }
        _ => Err(BadAnswer::wrong_kind()),
    }
}
