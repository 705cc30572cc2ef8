//! Reads from a hunt's graph what each move cost and whether it led to mate, so that the networks can be fitted.

use plymill_chess::Mover;
use rustc_hash::FxHashSet;
use shakmaty::Chess;

use super::dfpn::Dfpn;
use super::method::{Attacks, METHODS, Method};
use super::numbers::{Solved, Status};
use super::{Hunt, Subproblem};
use crate::board::Board;
use crate::model::attack::AttackExtractor;
use crate::model::{Trial, defence};
use crate::{Budget, Control, Searcher};

/// The moves that one hunt has searched. A trial succeeds if a mate was proved after its move.
#[derive(Default)]
pub struct HuntTrials {
    pub attacks: Vec<Trial>,
    pub defences: Vec<Trial>,
    /// Every attack of each position in which the hunt proved a mate.
    pub choices: Vec<Vec<Trial>>,
}

impl HuntTrials {
    /// Hunts over all attacks for a mate within `moves`, for at most so many nodes.
    pub fn new(searcher: &mut Searcher, position: &Chess, moves: u8, nodes: u64) -> Self {
        let root = Subproblem { board: Board::new(position), mover: Mover::Attacks, moves };
        let method = METHODS
            .iter()
            .position(|method| matches!(method, Method::ProofNumbers(Attacks::All, _)))
            .expect("one method tries all");
        let control = Control::default();
        searcher.forget();
        let mut hunt = Hunt::new(searcher, &root, Some(method));
        hunt.run_method(searcher, &root, method, &mut Budget::new(&control, Some(nodes), None)).ok();

        let budget = &mut Budget::new(&control, None, None);
        let mut dfpn =
            Dfpn { searcher, graph: &mut hunt.graphs.graph, method, attacks: Attacks::All, budget };
        let mut trials = Self::default();
        let mut seen = FxHashSet::default();
        let mut waiting = vec![root];
        while let Some(subproblem) = waiting.pop() {
            if seen.insert(dfpn.key(&subproblem)) {
                trials.read(&mut dfpn, &subproblem, &mut waiting);
            }
        }
        trials
    }

    fn read(&mut self, dfpn: &mut Dfpn, subproblem: &Subproblem, waiting: &mut Vec<Subproblem>) {
        let Subproblem { board, mover, moves } = subproblem;
        let Some(node) = dfpn.graph.node(dfpn.key(subproblem)) else { return };
        let pressure =
            (*mover == Mover::GetsMated).then(|| dfpn.pressure(subproblem).expect("nothing limits it"));
        let extractor = AttackExtractor::new(board, *moves);
        let edges = &dfpn.graph.edges[node.edges()];
        let is_proved = |status| matches!(status, Status::Solved(Solved::Proved { .. }));
        let is_choice =
            pressure.is_none() && edges.len() > 1 && edges.iter().any(|edge| is_proved(edge.status));
        let mut choice = Vec::new();
        for edge in edges {
            let next = subproblem.after(edge.m);
            let work = dfpn.graph.node(dfpn.key(&next)).map(|child| u64::from(child.work));
            let trial = || {
                let rows = match pressure {
                    Some(pressure) => defence::hunted(board, edge.m, &next.board, *moves, pressure).to_vec(),
                    None => extractor.extract(edge.m, &next.board).rows.to_vec(),
                };
                Trial { rows, nodes: work.unwrap_or(0), succeeds: is_proved(edge.status) }
            };
            choice.extend(is_choice.then(trial));
            if work.is_some() {
                if pressure.is_some() { &mut self.defences } else { &mut self.attacks }.push(trial());
                waiting.push(next);
            }
        }
        self.choices.extend(is_choice.then_some(choice));
    }
}
