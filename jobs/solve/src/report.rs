//! What workers send, checked as far as it can be without knowing what was asked.

use plymill_job_api::{Answer, BadAnswer, Effort, Report};
use plymill_mate::Built;
use plymill_proto::v1;
use prost::Message;

use crate::wire;

/// A search and a review reach the planner as their messages, and a slice of a subtree as this.
#[derive(Clone)]
pub(crate) struct SubtreeSlice {
    pub outcome: Subtree,
    /// Without its tree.
    pub answer: v1::SubtreeAnswer,
}

#[derive(Clone)]
pub(crate) enum Subtree {
    /// The referee has accepted it. It stays encoded, which takes a tenth of the memory.
    Verified(Box<Built>, Vec<u8>),
    TooLarge,
    Paused,
}

pub(crate) fn effort(answer: &Answer) -> Option<Effort> {
    match answer {
        Answer::Subtree(v1::SubtreeAnswer { tree: Some(_), .. }) => Some(Effort::Heavy),
        Answer::Mate(_) | Answer::Review(_) | Answer::Subtree(_) => Some(Effort::Slight),
        _ => None,
    }
}

pub(crate) fn verify(answer: Answer) -> Result<Report, BadAnswer> {
    match answer {
        Answer::Mate(answer) => Ok(Report::on_trust(answer)),
        Answer::Review(answer) => Ok(Report::on_trust(answer)),
        Answer::Subtree(mut answer) => {
            let outcome = match answer.tree.take() {
                Some(tree) => referee(tree)?,
                None if answer.paused => Subtree::Paused,
                None => Subtree::TooLarge,
            };
            // What a slice notes ends in a subtree, which the referee sees.
            Ok(Report::conclusive(SubtreeSlice { outcome, answer }))
        }
        _ => Err(BadAnswer::wrong_kind()),
    }
}

fn referee(tree: v1::Tree) -> Result<Subtree, BadAnswer> {
    let encoded = tree.encode_to_vec();
    let tree = wire::decode_tree(tree)?;
    let position = plymill_referee::verify(&tree)
        .map_err(|fault| BadAnswer::new(format!("the referee refused a subtree {fault}")))?;
    Ok(Subtree::Verified(Box::new(Built::new(&tree, position)), encoded))
}
