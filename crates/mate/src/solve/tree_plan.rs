//! The state machine that gathers a solved problem's subtrees, one for each root move, into its tree.

use std::collections::BTreeMap;

use plymill_chess::{Mover, PositionKey, after};
use plymill_tree::{Extent, Kind, Size, Tree};
use shakmaty::fen::Fen;
use shakmaty::{Chess, EnPassantMode};

use super::knowledge::{BadAnswer, Knowledge};
use super::problem::Problem;
use super::subtree::SubtreeQuestion;

#[derive(Clone, Debug)]
pub struct TreePlan {
    problem: Problem,
    known: Knowledge,
    extent: Extent,
    within: u8,
    /// By root move. `None` until the subtree has arrived.
    subtrees: BTreeMap<usize, Option<Tree>>,
    size: Size,
}

impl TreePlan {
    /// Only a full tree can be built of a problem without a mate.
    pub fn new(problem: Problem, known: Knowledge, extent: Extent) -> Self {
        let solution = known.solution(&problem);
        let within = problem.within().or(solution.mate_in).unwrap_or(problem.horizon());
        let is_needed = |&index: &usize| match (extent, problem.mover()) {
            (Extent::Full, _) | (_, Mover::GetsMated) => true,
            (Extent::Wins, _) => known.moves[index].disproved < within,
            (Extent::Proof, _) => solution.keys.iter().any(|key| key.played == problem.root_moves()[index]),
        };
        let subtrees = (0..known.moves.len()).filter(is_needed).map(|index| (index, None)).collect();
        Self { problem, known, extent, within, subtrees, size: Size { nodes: 1, moves: 0 } }
    }

    /// The root moves whose subtrees are still to come.
    pub fn wanted(&self) -> impl Iterator<Item = usize> {
        self.subtrees.iter().filter(|(_, subtree)| subtree.is_none()).map(|(index, _)| *index)
    }

    pub fn question(&self, index: usize) -> SubtreeQuestion {
        let proved = self.known.moves[index].proved.filter(|_| self.extent == Extent::Proof);
        let depth = self.problem.depth_after_root(proved.unwrap_or(self.within));
        SubtreeQuestion {
            position: after(self.problem.position(), self.problem.root_moves()[index]),
            kind: self.root_kind().other(),
            left: depth.moves,
            quiet_moves: depth.quiet,
            extent: self.extent,
            settle_ties: self.known.is_shortest(&self.problem),
        }
    }

    /// Takes a subtree that the referee has accepted as one of `position`, or changes nothing
    /// if it answers another question or contradicts the search.
    pub fn accept(&mut self, index: usize, subtree: Tree, position: &Chess) -> Result<(), BadAnswer> {
        let asked = self.question(index);
        let root = &subtree.nodes[0];
        if (PositionKey::of(position), root.kind, root.left, subtree.quiet_moves, subtree.extent)
            != (PositionKey::of(&asked.position), asked.kind, asked.left, asked.quiet_moves, asked.extent)
        {
            return Err(BadAnswer::WrongSubtree);
        }
        let bounds = self.known.moves[index];
        let distance = root.mate_in.map(|moves| moves + u8::from(asked.kind == Kind::And));
        let too_fast = distance.is_some_and(|moves| moves <= bounds.disproved);
        let too_slow = bounds
            .proved
            .is_some_and(|proved| proved <= self.within && distance.is_none_or(|moves| moves > proved));
        if too_fast || too_slow {
            return Err(BadAnswer::Contradiction);
        }
        if distance.is_none() && self.extent != Extent::Full {
            self.subtrees.remove(&index);
        } else {
            self.size = self.size + subtree.size() + Size { nodes: 0, moves: 1 };
            self.subtrees.insert(index, Some(subtree));
        }
        Ok(())
    }

    /// Counts the subtrees before they share nodes, so it is known early and whatever their order.
    pub fn is_too_large(&self) -> bool {
        !self.size.fits(Size::LIMIT)
    }

    /// Joins the subtrees that have arrived.
    pub fn merge(self) -> Tree {
        let kind = self.root_kind();
        let position = self.problem.position();
        let quiet_moves = self.problem.quiet_moves();
        let root_moves = self.problem.root_moves();
        let subtrees: Vec<_> = self
            .subtrees
            .into_iter()
            .filter_map(|(index, subtree)| Some((root_moves[index], subtree?)))
            .collect();
        Tree {
            fen: Fen::from_position(position, EnPassantMode::Legal).to_string(),
            extent: self.extent,
            quiet_moves,
            nodes: plymill_tree::merge(position, kind, self.within, quiet_moves, &subtrees),
        }
    }

    fn root_kind(&self) -> Kind {
        if self.problem.mover() == Mover::Attacks { Kind::Or } else { Kind::And }
    }
}
