//! Turns an unchecked record into a position to solve, or says why it is none.

use shakmaty::fen::Fen;
use shakmaty::{Chess, EnPassantMode, Position};

use crate::stored::read_move;
use crate::text::excerpt;
use crate::{Finding, FindingKind, LONGEST_CLAIM, Puzzle, Rejection, parse_position};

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

impl Puzzle {
    /// Checks every field that a search depends on. The record need not come from a `Reader`.
    pub fn admit(&self) -> Result<Admitted, Refused> {
        let admitted = self.position_to_solve().map_err(|cause| Refused {
            rejection: self.rejection.clone().unwrap_or(Rejection::Invalid(cause)),
            fen: None,
        })?;
        match self.objection(&admitted.position) {
            Some(rejection) => Err(Refused { rejection, fen: Some(admitted.fen) }),
            None => Ok(admitted),
        }
    }

    fn position_to_solve(&self) -> Result<Admitted, String> {
        let (mut position, mut findings) = parse_position(&self.fen).map_err(|error| error.to_string())?;
        findings.extend(self.ignored.iter().map(|what| Finding::new(FindingKind::Ignored, what.clone())));
        if let Some(uci) = &self.first_move {
            let first = read_move(&position, uci)
                .map_err(|_| format!("the first move, {}, is not a legal move", excerpt(uci)))?;
            position.play_unchecked(first);
        }
        let fen = Fen::from_position(&position, EnPassantMode::Legal).to_string();
        Ok(Admitted { position, fen, findings })
    }

    fn objection(&self, position: &Chess) -> Option<Rejection> {
        if self.rejection.is_some() {
            return self.rejection.clone();
        }
        if let Some(claim) = self.claimed
            && (claim == 0 || !(-LONGEST_CLAIM..=LONGEST_CLAIM).contains(&claim))
        {
            let cause =
                format!("the claim is mate in {claim}, but distances run from 1 to {LONGEST_CLAIM} moves");
            return Some(Rejection::Invalid(cause));
        }
        position.legal_moves().is_empty().then(|| {
            let end = if position.is_check() { "checkmate" } else { "stalemate" };
            Rejection::Skipped(format!("the position is already {end}"))
        })
    }
}
