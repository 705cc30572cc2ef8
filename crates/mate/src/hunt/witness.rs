//! Reads a proof back out of the table, as moves. What the table has lost is proved again.

use shakmaty::Chess;

use super::{Catch, Hunter, Quarry};
use crate::board::{Board, Move};
use crate::search::Reach;
use crate::{Budget, Searcher, Stopped};

/// Up to this distance the exact search is as quick as a look through the table.
const NEAR: u8 = 3;
/// Nodes in the first round of turns between the hunts and the exact search.
const FIRST_ROUND: u64 = 20_000;

impl Searcher {
    /// Whether the attacker mates within `reach`, by whichever search shows it first.
    pub(crate) fn is_won(
        &mut self,
        position: &Chess,
        attacks: bool,
        reach: Reach,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        if attacks {
            return Ok(self.any_attack(position, reach, budget)?.is_some());
        } else if reach.moves <= NEAR || reach.quiet.is_some() {
            return self.gets_mated(position, reach, budget);
        }
        let quarry = Quarry { board: Board::new(position), attacks, moves: reach.moves };
        let catch = self.race(&quarry, budget, |searcher, budget| {
            let mated = searcher.gets_mated(position, reach, budget)?;
            Ok(if mated {
                Catch::Mate { moves: reach.moves, key: None }
            } else {
                Catch::Escape { defence: None }
            })
        });
        Ok(matches!(catch?, Catch::Mate { .. }))
    }

    /// A move that mates within `reach`, and a bound on its distance.
    pub(crate) fn any_attack(
        &mut self,
        position: &Chess,
        reach: Reach,
        budget: &mut Budget,
    ) -> Result<Option<(shakmaty::Move, u8)>, Stopped> {
        let board = Board::new(position);
        Ok(self.proved_attack(&board, reach, budget)?.map(|(m, moves)| (board.export(m), moves)))
    }

    /// A line that ends in mate, and is as long as any in the proof. It is empty if the position is not won.
    pub(crate) fn longest_proved_line(
        &mut self,
        position: &Chess,
        attacks: bool,
        reach: Reach,
        budget: &mut Budget,
    ) -> Result<Vec<shakmaty::Move>, Stopped> {
        let mut board = Board::new(position);
        let backwards = if attacks {
            self.attack_line(&board, reach, budget)?
        } else {
            self.defence_line(&board, reach, budget)?
        };
        let export = |m| {
            let played = board.export(m);
            board = board.play(m);
            played
        };
        Ok(backwards.into_iter().rev().map(export).collect())
    }

    /// Lines are built from the mate backwards.
    fn attack_line(
        &mut self,
        board: &Board,
        reach: Reach,
        budget: &mut Budget,
    ) -> Result<Vec<Move>, Stopped> {
        let Some((m, moves)) = self.proved_attack(board, reach, budget)? else { return Ok(Vec::new()) };
        let mut line = self.defence_line(&board.play(m), reach.within(moves).after_attack(), budget)?;
        line.push(m);
        self.remember_mate(board, true, reach, line.len().div_ceil(2) as u8);
        Ok(line)
    }

    /// Follows the defence with the longest bound, until one's line is as long as any other could be.
    fn defence_line(
        &mut self,
        board: &Board,
        reach: Reach,
        budget: &mut Budget,
    ) -> Result<Vec<Move>, Stopped> {
        if reach.moves == 0 {
            return Ok(Vec::new());
        }
        let mut defences = Vec::new();
        for m in board.legal_moves().moves() {
            let next = board.play(m);
            let near = self
                .shortest_attack(&next, reach.within(reach.moves.min(2)), budget)?
                .map(|(_, moves)| moves);
            defences.push((
                near.unwrap_or_else(|| self.recall(&next, true, reach).proved.min(reach.moves)),
                m,
                None,
            ));
        }
        while let Some((bound, m, line)) =
            defences.iter_mut().max_by_key(|(bound, _, line)| (*bound, line.is_some()))
        {
            if let Some(mut line) = Option::<Vec<_>>::take(line) {
                self.remember_mate(board, false, reach, *bound);
                line.push(*m);
                return Ok(line);
            }
            let found = self.attack_line(&board.play(*m), reach.within(*bound), budget)?;
            if found.is_empty() {
                break;
            }
            (*bound, *line) = (found.len().div_ceil(2) as u8, Some(found));
        }
        Ok(Vec::new())
    }

    fn proved_attack(
        &mut self,
        board: &Board,
        reach: Reach,
        budget: &mut Budget,
    ) -> Result<Option<(Move, u8)>, Stopped> {
        let reach = reach.within(reach.moves.min(self.recall(board, true, reach).proved));
        if reach.moves <= NEAR || reach.quiet.is_some() {
            return self.shortest_attack(board, reach, budget);
        } else if let Some(found) = self.shortest_attack(board, reach.within(2), budget)? {
            return Ok(Some(found));
        }
        let sets = board.legal_moves();
        let stored = sets
            .moves()
            .map(|m| (m, self.recall(&board.play(m), false, reach.after_attack()).proved.saturating_add(1)));
        if let Some(found) = stored.filter(|&(_, moves)| moves <= reach.moves).min_by_key(|&(_, moves)| moves)
        {
            return Ok(Some(found));
        }
        let catch = self.race(
            &Quarry { board: *board, attacks: true, moves: reach.moves },
            budget,
            |searcher, budget| {
                let found = searcher.shortest_attack(board, reach, budget)?;
                Ok(found.map_or(Catch::Escape { defence: None }, |(m, moves)| Catch::Mate {
                    moves,
                    key: Some(m),
                }))
            },
        );
        Ok(if let Catch::Mate { moves, key } = catch? { key.map(|key| (key, moves)) } else { None })
    }

    /// The hunts and the exact search take turns, until one of them decides.
    fn race(
        &mut self,
        quarry: &Quarry,
        budget: &mut Budget,
        mut exact: impl FnMut(&mut Self, &mut Budget) -> Result<Catch, Stopped>,
    ) -> Result<Catch, Stopped> {
        let (mut hunter, mut round) = (Hunter::new(self, quarry, None), FIRST_ROUND);
        loop {
            if let Some(catch) = budget.portion(round / 4, |budget| exact(self, budget))? {
                return Ok(catch);
            } else if let Some(catch) = hunter.take_turns(self, quarry, round, budget)? {
                return Ok(catch);
            }
            round += round / 4;
        }
    }
}
