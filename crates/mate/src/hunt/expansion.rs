//! Expands a node: gives it its edges, with a first estimate for each.
//!
//! The constants were tuned on node counts, on problems whose SHA-256 is even.

use plymill_chess::Mover;

use super::Subproblem;
use super::dfpn::Dfpn;
use super::graph::{Edge, Node};
use super::method::Attacks;
use super::numbers::{Numbers, Solved, Status};
use crate::Stopped;
use crate::board::cpu::accelerated;
use crate::model::attack::AttackExtractor;
use crate::model::defence::{self, Pressure};
use crate::model::{ATTACK_ODDS, ATTACK_YIELD, DEFENCE_YIELD};
use crate::table::Entry;

/// What judging a move costs, in nodes of the exact search.
const ATTACK_COST: u64 = 4;
const DEFENCE_COST: u64 = 3;
/// The work that is left is taken to follow these powers of the networks' odds and yields.
const ODDS_POWER: f32 = -0.3;
const ATTACK_YIELD_POWER: f32 = -0.3;
const DEFENCE_YIELD_POWER: f32 = -0.5;
const REFUTATION_POWER: f32 = 0.38;
/// The logarithms of the yields at which those estimates are one.
const USUAL_ATTACK_YIELD: f32 = -3.5;
const USUAL_DEFENCE_YIELD: f32 = -4.2;
const USUAL_REFUTATION_YIELD: f32 = -3.9;
/// A twin has at most so many more moves left.
const TWIN_MOVES: u8 = 4;
/// How much harder a proof is taken to be than its twin's.
const TWIN_FACTOR: f32 = 1.6;
/// With so few replies, a move forces the play even without a threat.
const FEW_REPLIES: usize = 3;

impl Dfpn<'_, '_> {
    /// Gives the longest mate after a defence that gets no edge.
    #[inline(never)]
    pub(super) fn expand(&mut self, subproblem: &Subproblem, known: Entry) -> Result<u8, Stopped> {
        if let Some(twin) = self.earlier_twin(subproblem) {
            self.budget.spend_many(ATTACK_COST)?;
            self.inherit(subproblem, twin);
            return Ok(twin.settled);
        }
        match subproblem.mover {
            Mover::Attacks => accelerated!({ self.expand_attacks(subproblem, known).map(|()| 0) }),
            Mover::GetsMated => accelerated!({ self.expand_defences(subproblem) }),
        }
    }

    /// The node of the same position with a few more moves left. With two left, edges are chosen otherwise.
    fn earlier_twin(&self, subproblem: &Subproblem) -> Option<Node> {
        let moves = Some(subproblem.moves).filter(|&moves| moves > 2)?;
        (1..=TWIN_MOVES).find_map(|more| {
            self.graph.node(self.key(&Subproblem { moves: moves.checked_add(more)?, ..*subproblem }))
        })
    }

    /// Copies the edges of a twin, so that an attack that only loses time does not look like a fresh start.
    ///
    /// Sound because what fails with more moves left fails with fewer, and a mate that is too long is opened again.
    fn inherit(&mut self, subproblem: &Subproblem, twin: Node) {
        let first = self.graph.edges.len();
        self.graph.edges.extend_from_within(twin.edges());
        let left = subproblem.moves - u8::from(subproblem.mover == Mover::Attacks);
        for edge in &mut self.graph.edges[first..] {
            edge.status = match edge.status {
                Status::Solved(Solved::Proved { moves }) if moves > left => {
                    Status::Open(Numbers::new(2.0, 1.0))
                }
                Status::Open(numbers) => Status::Open(numbers.harder(TWIN_FACTOR)),
                solved @ Status::Solved(_) => solved,
            };
        }
    }

    #[inline(always)]
    fn expand_attacks(&mut self, subproblem: &Subproblem, known: Entry) -> Result<(), Stopped> {
        let Subproblem { board, moves, .. } = subproblem;
        let mut short = if known.disproved == 0 { board.mate_in_one().map(|m| (m, 0)) } else { None };
        if short.is_none() && known.disproved < 2 && *moves >= 2 {
            short = self.searcher.mate_in_two(board, self.budget)?.map(|m| (m, 1));
        }
        self.graph.edges.extend(short.map(|(m, left)| Edge { m, status: Status::proved(left) }));
        if short.is_some() || *moves <= 2 || board.has_bare_king() {
            return Ok(());
        }
        let sets = board.legal_moves();
        let extractor = AttackExtractor::new(board, *moves);
        let attacks = self.attacks;
        self.budget
            .spend_many(if attacks == Attacks::Checks { 1 } else { ATTACK_COST } * sets.size() as u64)?;
        let first = self.graph.edges.len();
        let mut all_odds = 0.0;
        for m in sets.moves() {
            let next = board.play(m);
            let is_tried = match attacks {
                Attacks::Checks => next.in_check(),
                Attacks::Confining(most) => next.flights().count() <= most,
                Attacks::All | Attacks::Forcing => true,
            };
            if !is_tried {
                continue;
            }
            let traits = extractor.extract(m, &next);
            // There is no mate in one, so a move that leaves no reply stalemates.
            if traits.replies == 0 {
                continue;
            }
            let logit = ATTACK_ODDS.nats(&traits.rows);
            let ease = ATTACK_YIELD.nats(&traits.rows) - USUAL_ATTACK_YIELD;
            let odds = bounded_exp(logit);
            let numbers = Numbers::new(bounded_exp(ODDS_POWER * logit + ATTACK_YIELD_POWER * ease), odds);
            self.graph.edges.push(Edge { m, status: Status::Open(numbers) });
            all_odds += odds;
        }
        // An unlikely attack is taken to be easy to disprove.
        for edge in &mut self.graph.edges[first..] {
            if let Status::Open(numbers) = &mut edge.status {
                *numbers = Numbers::new(numbers.proof(), numbers.disproof() / all_odds);
            }
        }
        Ok(())
    }

    pub(super) fn pressure(
        &mut self,
        Subproblem { board, moves, .. }: &Subproblem,
    ) -> Result<Pressure, Stopped> {
        Ok(if board.in_check() {
            Pressure::Check
        } else if board.pass().mate_in_one().is_some() {
            Pressure::MateInOne
        } else if *moves < 2 {
            Pressure::None
        } else {
            self.searcher.mate_in_two(&board.pass(), self.budget)?.map_or(Pressure::None, Pressure::MateInTwo)
        })
    }

    /// A defence that is plainly mated gets no edge. Gives the longest mate after one of those.
    #[inline(always)]
    fn expand_defences(&mut self, subproblem: &Subproblem) -> Result<u8, Stopped> {
        let board = &subproblem.board;
        let sets = subproblem.board.legal_moves();
        self.budget.spend_many(DEFENCE_COST * sets.size() as u64)?;
        let pressure = self.pressure(subproblem)?;
        if pressure == Pressure::None && self.attacks == Attacks::Forcing && sets.size() > FEW_REPLIES {
            self.graph.edges.extend(sets.moves().next().map(|m| Edge { m, status: Status::DISPROVED }));
            return Ok(0);
        }
        let mut settled = 1;
        for m in sets.moves() {
            let next = board.play(m);
            if next.mate_in_one().is_some() {
                continue;
            } else if let Pressure::MateInTwo(threat) = pressure
                && next.allows(threat)
                && self.searcher.last_defence_fails(&next.play(threat), self.budget)?
            {
                settled = 2;
                continue;
            }
            let ease = DEFENCE_YIELD.nats(&defence::hunted(board, m, &next, subproblem.moves, pressure));
            let numbers = Numbers::new(
                bounded_exp(DEFENCE_YIELD_POWER * (ease - USUAL_DEFENCE_YIELD)),
                bounded_exp(REFUTATION_POWER * (ease - USUAL_REFUTATION_YIELD)),
            );
            self.graph.edges.push(Edge { m, status: Status::Open(numbers) });
        }
        Ok(settled)
    }
}

/// Positive and finite, whatever a network makes of a strange position.
#[inline(always)]
fn bounded_exp(power: f32) -> f32 {
    power.clamp(-15.0, 15.0).exp()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use fastrand::Rng;

    use super::*;
    use crate::board::Board;
    use crate::hunt::{Hunt, METHODS, Method, Verdict};
    use crate::testing::{fen, random_position, samples};
    use crate::{Budget, Control, Searcher, Table};

    /// Each hunt finds the twins that the one before has left, finished or not.
    #[test]
    fn edges_from_a_twin_with_more_moves_left_change_no_verdict() {
        let mut rng = Rng::with_seed(1);
        let control = Control::default();
        let budget = &mut Budget::new(&control, None, None);
        let mut exact = Searcher::new(Arc::new(Table::new(1 << 22, 1)));
        let method = METHODS
            .iter()
            .position(|method| matches!(method, Method::ProofNumbers(Attacks::All, _)))
            .unwrap();
        let mut too_long = 0;
        let positions = std::iter::repeat_with(|| random_position(&mut rng));
        for position in positions.filter(|p| Board::new(p).occupied().count() <= 8).take(samples(300)) {
            let mut searcher = Searcher::new(Arc::new(Table::new(1 << 24, 1)));
            let board = Board::new(&position);
            let shortest = exact.shortest_attack(&board, 5.into(), budget).unwrap().map(|(_, moves)| moves);
            for (moves, nodes) in [(7, 20_000), (5, 20_000), (4, u64::MAX), (3, u64::MAX)] {
                let root = Subproblem { board, mover: Mover::Attacks, moves };
                let mut hunt = Hunt::new(&searcher, &root, Some(method));
                let verdict =
                    budget.portion(nodes, |budget| hunt.run_method(&mut searcher, &root, method, budget));
                let is_true = match verdict.unwrap().flatten() {
                    Some(Verdict::Proved { moves: length, .. }) => {
                        length <= moves && shortest.unwrap_or(6) <= length
                    }
                    Some(Verdict::Disproved { .. }) => shortest.is_none_or(|shortest| shortest > moves),
                    None => nodes < u64::MAX,
                };
                assert!(is_true, "{} within {moves}", fen(&position));
            }
            too_long += usize::from(matches!(shortest, Some(4 | 5)));
        }
        assert!(too_long > 20, "{too_long}");
    }
}
