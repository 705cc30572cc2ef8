//! Finds a mate that the fifty-move rule does not stop. The search itself ignores that rule.

use plymill_chess::{DRAWING_CLOCK, Mover, PositionKey, after, moves_in_text_order};
use rustc_hash::FxHashMap;
use shakmaty::{Chess, Move, Position};

use crate::{Budget, Searcher, Stopped};

const MOST_KNOWN: usize = 200_000;

type Line = Option<Vec<Move>>;

/// What it has settled is kept, so a search that was stopped goes on from there.
#[derive(Default)]
pub struct FiftyMoveSearch {
    /// By the attacker's position, its clock and the moves left.
    known: FxHashMap<(PositionKey, u32, u8), Line>,
}

/// Whether a mate in so many moves comes before the draw, even without a capture or a pawn's move.
pub fn is_before_draw(position: &Chess, mover: Mover, moves: u8) -> bool {
    let plies = (2 * u32::from(moves)).saturating_sub(u32::from(mover == Mover::Attacks));
    position.halfmoves().saturating_add(plies) <= DRAWING_CLOCK
}

impl FiftyMoveSearch {
    /// The longest line of a mate within so many moves, if there is one that no defence can draw.
    pub fn line(
        &mut self,
        searcher: &mut Searcher,
        position: &Chess,
        mover: Mover,
        within: u8,
        budget: &mut Budget,
    ) -> Result<Line, Stopped> {
        budget.spend()?;
        match mover {
            Mover::GetsMated if position.is_checkmate() => Ok(Some(Vec::new())),
            Mover::GetsMated if position.halfmoves() >= DRAWING_CLOCK => Ok(None),
            _ if within == 0 || !searcher.is_won(position, mover, within.into(), budget)? => Ok(None),
            _ if is_before_draw(position, mover, within) => {
                searcher.longest_proved_line(position, mover, within.into(), budget).map(Some)
            }
            Mover::GetsMated => self.longest_defence(searcher, position, within, budget),
            Mover::Attacks => {
                let key = (PositionKey::of(position), position.halfmoves(), within);
                if let Some(line) = self.known.get(&key) {
                    return Ok(line.clone());
                }
                let line = self.attack(searcher, position, within, budget)?;
                if self.known.len() == MOST_KNOWN {
                    self.known.clear();
                }
                self.known.insert(key, line.clone());
                Ok(line)
            }
        }
    }

    /// The proof's own move is tried first, at its own distance, since that needs no further search.
    fn attack(
        &mut self,
        searcher: &mut Searcher,
        position: &Chess,
        within: u8,
        budget: &mut Budget,
    ) -> Result<Line, Stopped> {
        let proved = searcher.any_attack(position, within.into(), budget)?;
        let others = moves_in_text_order(position).into_iter().map(|attack| (attack, within));
        for (attack, moves) in proved.into_iter().chain(others) {
            if let Some(rest) =
                self.line(searcher, &after(position, attack), Mover::GetsMated, moves - 1, budget)?
            {
                return Ok(Some([vec![attack], rest].concat()));
            }
        }
        Ok(None)
    }

    fn longest_defence(
        &mut self,
        searcher: &mut Searcher,
        position: &Chess,
        within: u8,
        budget: &mut Budget,
    ) -> Result<Line, Stopped> {
        let mut longest = Vec::new();
        for defence in moves_in_text_order(position) {
            let next = after(position, defence);
            if next.halfmoves() >= DRAWING_CLOCK {
                return Ok(None);
            }
            let Some(rest) = self.line(searcher, &next, Mover::Attacks, within, budget)? else {
                return Ok(None);
            };
            if rest.len() >= longest.len() {
                longest = [vec![defence], rest].concat();
            }
        }
        Ok(Some(longest))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use plymill_chess::parse_position;

    use super::*;
    use crate::testing::{fen, naive_mates, random_position, samples};
    use crate::{Control, Table};

    fn mates_in_time(position: &Chess, moves: u8) -> bool {
        let loses = |next: Chess| {
            let is_lost = |last: Chess| last.halfmoves() < 100 && mates_in_time(&last, moves - 1);
            let defences = next.legal_moves();
            next.is_checkmate()
                || next.halfmoves() < 100
                    && !defences.is_empty()
                    && defences.iter().all(|&m| is_lost(after(&next, m)))
        };
        moves > 0 && position.legal_moves().iter().any(|&m| loses(after(position, m)))
    }

    #[test]
    fn it_agrees_with_a_plain_search_that_watches_the_clock() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut searcher = Searcher::new(Arc::new(Table::new(1 << 20, 1)));
        let control = Control::default();
        let (mut stopped, mut saved) = (0, 0);
        for _ in 0..samples(1500) {
            let fields = fen(&random_position(&mut rng)).to_string();
            let fields = Vec::from_iter(fields.split(' ').take(4)).join(" ");
            let Ok((position, _)) = parse_position(&format!("{fields} {} 90", rng.u8(96..101))) else {
                continue;
            };
            let mut budget = Budget::new(&control, None, None);
            let line = FiftyMoveSearch::default()
                .line(&mut searcher, &position, Mover::Attacks, 2, &mut budget)
                .unwrap();
            assert_eq!(line.is_some(), mates_in_time(&position, 2), "{}", fen(&position));
            if let Some(line) = line {
                assert!(mates_in_time(&position, line.len().div_ceil(2) as u8));
                assert!(
                    line.iter().fold(position.clone(), |position, &m| after(&position, m)).is_checkmate()
                );
                saved += usize::from(line.len() == 3 && position.halfmoves() > 97);
            } else {
                stopped += usize::from(naive_mates(&position, 2));
            }
        }
        assert!(stopped > 10 && saved > 10, "{stopped} mates were stopped, and {saved} saved");
    }
}
