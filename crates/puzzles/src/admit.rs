//! Turns an unchecked record into a position to solve, or says why it is none.

use plymill_chess::{Irregularity, MAX_DISTANCE, PositionError, excerpt, fen_text, parse_position};
use shakmaty::{Chess, Position};

use crate::move_notation::read_move;
use crate::{Finding, FindingKind, Puzzle, Rejection};

/// A record that is to be solved.
#[derive(Clone, Debug, PartialEq)]
pub struct Admitted {
    /// The position to solve, after the record's first move if it has one.
    pub position: Chess,
    /// The same position in six fields, with an en passant square only if the capture is legal.
    pub fen: String,
    /// What was repaired or ignored, or is unreachable.
    pub findings: Vec<Finding>,
}

/// A record that is not to be solved.
#[derive(Clone, Debug, PartialEq)]
pub struct Refused {
    pub rejection: Rejection,
    /// The position in six fields, if it is sound in itself.
    pub fen: Option<String>,
}

/// Why a record leads to no position.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error(transparent)]
    Position(#[from] PositionError),
    #[error("the first move, {}, is not a legal move", excerpt(.0))]
    IllegalFirstMove(String),
}

impl Puzzle {
    /// Checks every field that a search depends on. The record need not come from a `Reader`.
    pub fn admit(&self) -> Result<Admitted, Refused> {
        let admitted = self.position_to_solve().map_err(|error| Refused {
            rejection: self.rejection.clone().unwrap_or_else(|| Rejection::Invalid(error.to_string())),
            fen: None,
        })?;
        match self.objection(&admitted.position) {
            Some(rejection) => Err(Refused { rejection, fen: Some(admitted.fen) }),
            None => Ok(admitted),
        }
    }

    /// The position to solve, and what was tolerated in the FEN.
    pub(crate) fn start(&self) -> Result<(Chess, Vec<Irregularity>), StartError> {
        let (mut position, irregularities) = parse_position(&self.fen)?;
        if let Some(uci) = &self.first_move {
            let first = read_move(&position, uci).map_err(|_| StartError::IllegalFirstMove(uci.clone()))?;
            position.play_unchecked(first);
        }
        Ok((position, irregularities))
    }

    fn position_to_solve(&self) -> Result<Admitted, StartError> {
        let (position, irregularities) = self.start()?;
        let mut findings = Vec::from_iter(irregularities.into_iter().map(Finding::from));
        findings.extend(self.ignored.iter().map(|what| Finding::new(FindingKind::Ignored, what.clone())));
        let fen = fen_text(&position);
        Ok(Admitted { position, fen, findings })
    }

    fn objection(&self, position: &Chess) -> Option<Rejection> {
        if self.rejection.is_some() {
            return self.rejection.clone();
        }
        if let Some(claim) = self.claimed
            && claim.distance().is_none()
        {
            let cause =
                format!("the claim is mate in {claim}, but distances run from 1 to {MAX_DISTANCE} moves");
            return Some(Rejection::Invalid(cause));
        }
        position.legal_moves().is_empty().then(|| {
            let end = if position.is_check() { "checkmate" } else { "stalemate" };
            Rejection::Skipped(format!("the position is already {end}"))
        })
    }
}
