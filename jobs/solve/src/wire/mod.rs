//! The prover's and the trees' types, to and from their messages.

mod questions;
mod reviews;
mod trees;

use plymill_chess::{MAX_DISTANCE, PositionError};
use plymill_job_api::{BadAnswer, BadRecord, ReadError, RunError};
use shakmaty::uci::{IllegalUciMoveError, ParseUciMoveError};

pub(crate) use self::questions::{
    decode_answer, decode_goal, decode_notes, decode_split, encode_notes, encode_question, read_move,
};
pub use self::questions::{decode_question, encode_answer};
pub(crate) use self::reviews::{
    decode_review, decode_review_question, decode_study, encode_review, encode_review_question,
};
pub(crate) use self::trees::{
    decode_bookmark, decode_extent, decode_subtree_question, decode_tree, encode_subtree_answer,
    encode_subtree_question,
};
pub use self::trees::{encode_extent, encode_tree, tree_in};

/// A message that does not mean anything.
#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    #[error(transparent)]
    Bytes(#[from] prost::DecodeError),
    #[error(transparent)]
    Position(#[from] PositionError),
    #[error(transparent)]
    MoveText(#[from] ParseUciMoveError),
    #[error(transparent)]
    Move(#[from] IllegalUciMoveError),
    #[error(transparent)]
    Bounds(#[from] plymill_mate::BadAnswer),
    #[error("the distance {0} is out of range")]
    Distance(u32),
    #[error("the answer has no bounds")]
    NoBounds,
    #[error("the review has no problem")]
    NoProblem,
    #[error("the solution has no such move")]
    NoSuchMove,
    #[error("a move of the variations is illegal")]
    Variations,
    #[error("the tree's columns differ in length, or are too long")]
    Columns,
    #[error("the notes are not of the length that they state")]
    Notes,
}

impl From<Malformed> for BadAnswer {
    fn from(error: Malformed) -> Self {
        Self::new(error)
    }
}

impl From<Malformed> for BadRecord {
    fn from(error: Malformed) -> Self {
        Self::new(error)
    }
}

impl From<Malformed> for RunError {
    fn from(error: Malformed) -> Self {
        Self::new(error)
    }
}

impl From<Malformed> for ReadError {
    fn from(_: Malformed) -> Self {
        Self::Damaged
    }
}

fn distance(moves: u32) -> Result<u8, Malformed> {
    u8::try_from(moves).ok().filter(|moves| *moves <= MAX_DISTANCE).ok_or(Malformed::Distance(moves))
}
