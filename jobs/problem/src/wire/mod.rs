//! Problems, rows and units, to and from their messages.

mod phases;
mod rows;
mod units;

use std::fmt::Write;

use plymill_job_api::{BadAnswer, BadRecord, RunError};
use shakmaty::uci::UciMove;

pub use self::rows::encode_problem;
pub(crate) use self::rows::{decode_problem, decode_verdict, encode_verdict};
pub(crate) use self::units::{
    decode_answer, decode_diagram, decode_listing, decode_moves, decode_notes, decode_question,
    encode_answer, encode_listing, encode_moves, encode_notes, encode_question, nanoseconds,
};
use crate::unit::Line;

/// A message or a record cannot be read, or cannot be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Faulty(pub(crate) &'static str);

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<(), Faulty> {
    if holds { Ok(()) } else { Err(Faulty(otherwise)) }
}

impl From<prost::DecodeError> for Faulty {
    fn from(_: prost::DecodeError) -> Self {
        Self("the row does not decode")
    }
}

macro_rules! borne_as {
    ($($error:ty),*) => {$(
        impl From<Faulty> for $error {
            fn from(fault: Faulty) -> Self {
                Self::new(fault)
            }
        }
    )*};
}

borne_as!(BadAnswer, BadRecord, RunError);

fn encode_line(line: &[UciMove]) -> String {
    let mut text = String::with_capacity(5 * line.len());
    line.iter().for_each(|uci| write!(text, "{uci} ").expect("a string takes any text"));
    text.pop();
    text
}

fn encode_lines<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Vec<String> {
    lines.into_iter().map(|line| encode_line(line)).collect()
}

fn decode_move(text: &str) -> Result<UciMove, Faulty> {
    text.parse().map_err(|_| Faulty("a move is not in UCI"))
}

fn decode_line(text: &str) -> Result<Line, Faulty> {
    text.split_ascii_whitespace().map(decode_move).collect()
}

fn decode_lines(texts: Vec<String>) -> Result<Vec<Line>, Faulty> {
    texts.into_iter().map(|text| decode_line(&text)).collect()
}

fn narrowed<T: TryFrom<u32>>(number: u32) -> Result<T, Faulty> {
    number.try_into().map_err(|_| Faulty("a number of moves is out of range"))
}
