//! Reads the problems to fit on.

use std::io::{self, BufRead};
use std::num::ParseIntError;

use sha2::{Digest, Sha256};
use shakmaty::fen::{Fen, ParseFenError};
use shakmaty::uci::{IllegalUciMoveError, ParseUciMoveError, UciMove};
use shakmaty::{CastlingMode, Chess, Move, Position, PositionError};

pub(crate) struct Problem {
    pub position: Chess,
    pub distance: u8,
    pub line: Vec<Move>,
}

#[derive(Debug, thiserror::Error)]
enum BadLine {
    #[error("it needs three fields")]
    Fields,
    #[error(transparent)]
    Fen(#[from] ParseFenError),
    #[error(transparent)]
    Position(#[from] Box<PositionError<Chess>>),
    #[error(transparent)]
    Distance(#[from] ParseIntError),
    #[error(transparent)]
    Uci(#[from] ParseUciMoveError),
    #[error(transparent)]
    Illegal(#[from] IllegalUciMoveError),
}

/// Whether the SHA-256 of the FEN's first four fields is even.
fn is_even(fen: &str) -> bool {
    let fields = Vec::from_iter(fen.split_whitespace().take(4));
    Sha256::digest(fields.join(" "))[31].is_multiple_of(2)
}

/// `None` for a position that is held out.
fn parse(text: &str) -> Result<Option<Problem>, BadLine> {
    let [fen, distance, moves] = Vec::from_iter(text.split(';'))[..] else { return Err(BadLine::Fields) };
    if !is_even(fen) {
        return Ok(None);
    }
    let position: Chess = fen.parse::<Fen>()?.into_position(CastlingMode::Standard).map_err(Box::new)?;
    let mut end = position.clone();
    let mut line = Vec::new();
    for uci in moves.split_whitespace() {
        let m = uci.parse::<UciMove>()?.to_move(&end)?;
        end.play_unchecked(m);
        line.push(m);
    }
    Ok(Some(Problem {
        position,
        distance: distance.parse::<u8>()?.clamp(1, plymill_chess::MAX_DISTANCE),
        line,
    }))
}

pub(crate) fn read_even(input: impl BufRead) -> io::Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for (index, line) in input.lines().enumerate() {
        match parse(&line?) {
            Ok(problem) => problems.extend(problem),
            Err(cause) => eprintln!("line {} is left out: {cause}", index + 1),
        }
    }
    eprintln!("{} problems have an even SHA-256", problems.len());
    Ok(problems)
}
