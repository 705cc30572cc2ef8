//! Turns an unchecked problem into a position and a stipulation, or says why it has none.

use plymill_chess::{Stipulation, StipulationError, excerpt, parse_position};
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
    ///
    /// As in Popeye, a position that is already mate or stalemate is admitted, and has no solution.
    pub fn admit(&self) -> Result<Admitted, Refused> {
        let parsed = parse_position(&self.fen);
        let fen_of = |position| Fen::from_position(position, EnPassantMode::Legal).to_string();
        let fen = parsed.as_ref().ok().map(|(position, _)| fen_of(position));
        let refused = |rejection| Refused { rejection, fen: fen.clone() };
        // Other genres have positions that would be faulty here, so the stipulation comes first.
        let stipulation =
            self.rejection.clone().map_or_else(|| stipulation(&self.stipulation), Err).map_err(refused)?;
        let (position, irregularities) =
            parsed.map_err(|error| refused(Rejection::Invalid(error.to_string())))?;
        let ignored = self.ignored.iter().map(|what| Finding::new(FindingKind::Ignored, what.clone()));
        let findings = irregularities.into_iter().map(Finding::from).chain(ignored).collect();
        Ok(Admitted { position, stipulation, fen: fen.unwrap_or_default(), findings })
    }
}

fn stipulation(written: &str) -> Result<Stipulation, Rejection> {
    written.parse().map_err(|error| match error {
        StipulationError::Unknown(_) => {
            Rejection::Skipped(other_genre(written).unwrap_or_else(|| error.to_string()))
        }
        StipulationError::Length(_) => Rejection::Invalid(error.to_string()),
    })
}

/// Why a stipulation is not solved, if it shows a genre that has a name.
pub(crate) fn other_genre(written: &str) -> Option<String> {
    let text = written.trim().to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
    let words = || text.split(|c: char| !c.is_alphabetic());
    let genre = if text.starts_with("#-") {
        "a position after the key, which `plymill solve` takes"
    } else if has(&["proof", "a=>b", "beweispartie"])
        || words().any(|word| ["dia", "pg", "spg", "bp"].contains(&word))
    {
        "a proof game"
    } else if has(&["retr", "last ", "-1w", "-1b", "proca", "høeg"]) {
        "a retro"
    } else if matches!(text.split(' ').next(), Some("+" | "="))
        || words().any(|word| ["win", "wins", "draw", "draws"].contains(&word))
    {
        "a study"
    } else {
        return None;
    };
    Some(format!("it is {genre}: the stipulation is {}", excerpt(written)))
}
