//! Reads a proof back out of the table, as moves. What the table has lost is proved again.

use plymill_chess::Mover;
use shakmaty::Chess;

use super::{Hunt, Subproblem, Verdict};
use crate::board::{Board, Move};
use crate::search::Depth;
use crate::{Budget, Searcher, Stopped};

/// Up to this distance the exact search is as quick as a look through the table.
const NEAR: u8 = 3;
/// Nodes in the first round of turns between the hunts and the exact search.
const FIRST_ROUND: u64 = 20_000;

struct Defence {
    m: Move,
    /// It is mated within so many moves.
    bound: u8,
    /// The play after it, once that has been read.
    line: Option<Vec<Move>>,
}

impl Searcher {
    /// Whether the attacker mates within `depth`, by whichever search shows it first.
    pub(crate) fn is_won(
        &mut self,
        position: &Chess,
        mover: Mover,
        depth: Depth,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        if mover == Mover::Attacks {
            return Ok(self.any_attack(position, depth, budget)?.is_some());
        } else if depth.moves <= NEAR || depth.quiet.is_some() {
            return self.gets_mated(position, depth, budget);
        }
        let subproblem = Subproblem { board: Board::new(position), mover, moves: depth.moves };
        let verdict = self.race(&subproblem, budget, |searcher, budget| {
            let mated = searcher.gets_mated(position, depth, budget)?;
            Ok(if mated {
                Verdict::Proved { moves: depth.moves, key: None }
            } else {
                Verdict::Disproved { defence: None }
            })
        });
        Ok(matches!(verdict?, Verdict::Proved { .. }))
    }

    /// A move that mates within `depth`, and a bound on its distance.
    pub(crate) fn any_attack(
        &mut self,
        position: &Chess,
        depth: Depth,
        budget: &mut Budget,
    ) -> Result<Option<(shakmaty::Move, u8)>, Stopped> {
        let board = Board::new(position);
        Ok(self.proved_attack(&board, depth, budget)?.map(|(m, moves)| (board.export(m), moves)))
    }

    /// A line that ends in mate, and is as long as any in the proof. It is empty if the position is not won.
    pub(crate) fn longest_proved_line(
        &mut self,
        position: &Chess,
        mover: Mover,
        depth: Depth,
        budget: &mut Budget,
    ) -> Result<Vec<shakmaty::Move>, Stopped> {
        let mut board = Board::new(position);
        let backwards = match mover {
            Mover::Attacks => self.attack_line(&board, depth, budget)?.unwrap_or_default(),
            Mover::GetsMated => self.defence_line(&board, depth, budget)?,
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
        depth: Depth,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Move>>, Stopped> {
        let Some((m, moves)) = self.proved_attack(board, depth, budget)? else { return Ok(None) };
        let mut line = self.defence_line(&board.play(m), depth.within(moves).after_attack(), budget)?;
        line.push(m);
        self.store_mate(board, Mover::Attacks, depth, line.len().div_ceil(2) as u8);
        Ok(Some(line))
    }

    /// Follows the defence with the longest bound, until one's line is as long as any other could be.
    fn defence_line(
        &mut self,
        board: &Board,
        depth: Depth,
        budget: &mut Budget,
    ) -> Result<Vec<Move>, Stopped> {
        if depth.moves == 0 {
            return Ok(Vec::new());
        }
        let mut defences = Vec::new();
        for m in board.legal_moves().moves() {
            let next = board.play(m);
            let bound = match self.shortest_attack(&next, depth.within(depth.moves.min(2)), budget)? {
                Some((_, moves)) => moves,
                None => self.probe(&next, Mover::Attacks, depth).proved.min(depth.moves),
            };
            defences.push(Defence { m, bound, line: None });
        }
        while let Some(longest) =
            defences.iter_mut().max_by_key(|defence| (defence.bound, defence.line.is_some()))
        {
            if let Some(mut line) = longest.line.take() {
                self.store_mate(board, Mover::GetsMated, depth, longest.bound);
                line.push(longest.m);
                return Ok(line);
            }
            let next = board.play(longest.m);
            let Some(line) = self.attack_line(&next, depth.within(longest.bound), budget)? else { break };
            longest.bound = line.len().div_ceil(2) as u8;
            longest.line = Some(line);
        }
        Ok(Vec::new())
    }

    fn proved_attack(
        &mut self,
        board: &Board,
        depth: Depth,
        budget: &mut Budget,
    ) -> Result<Option<(Move, u8)>, Stopped> {
        let depth = depth.within(depth.moves.min(self.probe(board, Mover::Attacks, depth).proved));
        if depth.moves <= NEAR || depth.quiet.is_some() {
            return self.shortest_attack(board, depth, budget);
        } else if let Some(found) = self.shortest_attack(board, depth.within(2), budget)? {
            return Ok(Some(found));
        }
        let sets = board.legal_moves();
        let stored = sets.moves().map(|m| {
            (m, self.probe(&board.play(m), Mover::GetsMated, depth.after_attack()).proved.saturating_add(1))
        });
        if let Some(found) = stored.filter(|&(_, moves)| moves <= depth.moves).min_by_key(|&(_, moves)| moves)
        {
            return Ok(Some(found));
        }
        let verdict = self.race(
            &Subproblem { board: *board, mover: Mover::Attacks, moves: depth.moves },
            budget,
            |searcher, budget| {
                let found = searcher.shortest_attack(board, depth, budget)?;
                Ok(found.map_or(Verdict::Disproved { defence: None }, |(m, moves)| Verdict::Proved {
                    moves,
                    key: Some(m),
                }))
            },
        );
        Ok(if let Verdict::Proved { moves, key } = verdict? { key.map(|key| (key, moves)) } else { None })
    }

    /// The hunts and the exact search take turns, until one of them decides.
    fn race(
        &mut self,
        subproblem: &Subproblem,
        budget: &mut Budget,
        mut exact: impl FnMut(&mut Self, &mut Budget) -> Result<Verdict, Stopped>,
    ) -> Result<Verdict, Stopped> {
        let mut hunt = Hunt::new(self, subproblem, None);
        let mut round = FIRST_ROUND;
        loop {
            if let Some(verdict) = budget.portion(round / 4, |budget| exact(self, budget))? {
                return Ok(verdict);
            } else if let Some(verdict) = hunt.run_all_methods(self, subproblem, round, budget)? {
                return Ok(verdict);
            }
            round += round / 4;
        }
    }
}
