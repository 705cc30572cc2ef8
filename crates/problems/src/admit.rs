//! Turns an unchecked problem into a position and a stipulation, or says why it has none.

use plymill_chess::{Stipulation, StipulationError, parse_position};
use plymill_puzzles::{Finding, FindingKind, Refused, Rejection};
use shakmaty::fen::Fen;
use shakmaty::{Chess, EnPassantMode};

use crate::Problem;

/// A problem that is to be solved.
#[derive(Clone, Debug, PartialEq)]
pub struct Admitted {
    pub position: Chess,
    pub stipulation: Stipulation,
    /// The position in six fields, with an en passant square only if the capture is legal.
    pub fen: String,
    /// What was repaired or ignored, or is unreachable.
    pub findings: Vec<Finding>,
}

impl Problem {
    /// Checks every field that a search depends on. The problem need not come from a reader.
    pub fn admit(&self) -> Result<Admitted, Refused> {
        let refused =
            |rejection, fen| Refused { rejection: self.rejection.clone().unwrap_or(rejection), fen };
        let (position, irregularities) = parse_position(&self.fen)
            .map_err(|error| refused(Rejection::Invalid(error.to_string()), None))?;
        let fen = Fen::from_position(&position, EnPassantMode::Legal).to_string();
        let stipulation = self.stipulation.parse().map_err(|error| match error {
            StipulationError::Unknown(_) => Rejection::Skipped(error.to_string()),
            StipulationError::Length(_) => Rejection::Invalid(error.to_string()),
        });
        match self.rejection.clone().map_or(stipulation, Err) {
            Err(rejection) => Err(refused(rejection, Some(fen))),
            Ok(stipulation) => {
                let ignored =
                    self.ignored.iter().map(|what| Finding::new(FindingKind::Ignored, what.clone()));
                let findings = irregularities.into_iter().map(Finding::from).chain(ignored).collect();
                Ok(Admitted { position, stipulation, fen, findings })
            }
        }
    }
}
