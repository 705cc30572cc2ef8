//! Expands a node: gives it its edges, with a first estimate for each. The constants were tuned on node counts.

use super::Subproblem;
use super::dfpn::Dfpn;
use super::graph::Edge;
use super::method::Attacks;
use super::numbers::{Numbers, Status};
use super::prior::TraitExtractor;
use crate::Stopped;
use crate::table::Entry;

/// What judging a move costs, in nodes of the exact search.
const ATTACK_COST: u64 = 4;
const DEFENCE_COST: u64 = 2;
/// Added to the logit of an attack that has mated elsewhere at about this depth.
const KILLER_LOGIT: f32 = 1.5;
/// With so few replies, a move forces the play even without a threat.
const FEW_REPLIES: usize = 3;

impl Dfpn<'_, '_> {
    pub(super) fn expand_attacks(&mut self, subproblem: &Subproblem, known: Entry) -> Result<(), Stopped> {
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
        let extractor = TraitExtractor::new(board);
        let attacks = self.attacks();
        self.budget
            .spend_many(if attacks == Attacks::Checks { 1 } else { ATTACK_COST } * sets.size() as u64)?;
        let first = self.graph.edges.len();
        let killers = self.searcher.mating_moves(*moves);
        let mut all_odds = 0.0;
        for m in sets.moves() {
            let next = board.play(m);
            let is_tried = match attacks {
                Attacks::Checks => next.in_check(),
                Attacks::Confining(most) => next.flights().count() <= most,
                Attacks::All | Attacks::Forcing => true,
            };
            // There is no mate in one, so a move that leaves no reply stalemates.
            let Some(traits) =
                is_tried.then(|| extractor.extract(m, &next)).filter(|traits| traits.replies > 0)
            else {
                continue;
            };
            let odds = (traits.logit() + if killers.contains(&Some(m)) { KILLER_LOGIT } else { 0.0 }).exp();
            let size = (traits.replies as f32).sqrt().sqrt() * if next.in_check() { 1.0 } else { 0.6 };
            self.graph.edges.push(Edge { m, status: Status::Open(Numbers::new(size, odds)) });
            all_odds += odds;
        }
        // An unlikely attack is taken to be hard to prove and easy to disprove.
        for edge in &mut self.graph.edges[first..] {
            if let Status::Open(numbers) = &mut edge.status {
                let probability = numbers.disproof() / all_odds;
                *numbers = Numbers::new(numbers.proof() * probability.powf(-0.4), probability);
            }
        }
        Ok(())
    }

    /// A defence that is plainly mated gets no edge. Gives the longest mate after one of those.
    pub(super) fn expand_defences(&mut self, subproblem: &Subproblem) -> Result<u8, Stopped> {
        let board = &subproblem.board;
        let sets = subproblem.board.legal_moves();
        self.budget.spend_many(DEFENCE_COST * sets.size() as u64)?;
        let is_pressed = board.in_check() || board.pass().mate_in_one().is_some();
        let threat = if is_pressed || subproblem.moves < 2 {
            None
        } else {
            self.searcher.mate_in_two(&board.pass(), self.budget)?
        };
        let is_free = !is_pressed && threat.is_none();
        if is_free && self.attacks() == Attacks::Forcing && sets.size() > FEW_REPLIES {
            self.graph.edges.extend(sets.moves().next().map(|m| Edge { m, status: Status::DISPROVED }));
            return Ok(0);
        }
        let mut settled = 1;
        for m in sets.moves() {
            let next = board.play(m);
            if next.mate_in_one().is_some() {
                continue;
            } else if let Some(threat) = threat.filter(|&threat| next.allows(threat))
                && self.searcher.last_defence_fails(&next.play(threat), self.budget)?
            {
                settled = 2;
                continue;
            }
            let taken = board.worth_taken(m);
            let strength = (1.0 + 0.2 * taken as f32) * if next.in_check() { 1.5 } else { 1.0 };
            let numbers = Numbers::new(strength * if is_free { 1.5 } else { 1.0 }, 1.0 / strength);
            self.graph.edges.push(Edge { m, status: Status::Open(numbers) });
        }
        Ok(settled)
    }
}
