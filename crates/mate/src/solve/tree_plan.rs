//! The state machine that has a solved problem's subtrees built, one for each root move, and joins them.
//! It holds none of them.

use std::collections::BTreeMap;

use plymill_chess::{Mover, PositionKey, after};
use plymill_tree::{Extent, Kind, Merger, Size, Tree};
use shakmaty::fen::Fen;
use shakmaty::{Chess, EnPassantMode};

use super::allowance::Limits;
use super::knowledge::{BadAnswer, Knowledge};
use super::problem::Problem;
use super::subtree::{Bookmark, Subtree, SubtreeQuestion};

#[derive(Clone, Debug)]
pub struct TreePlan {
    problem: Problem,
    known: Knowledge,
    extent: Extent,
    within: u8,
    /// The subtrees that are still to come, by root move.
    open: BTreeMap<usize, Bookmark>,
    subtrees: usize,
    /// Those that have come and have a place in the tree, and their size before they share nodes.
    kept: usize,
    size: Size,
}

/// What a plan needs to know of a subtree that the referee has accepted.
#[derive(Clone, Debug)]
pub struct Built {
    /// Its `settle_ties` means nothing, since a tree does not show that.
    subtree: Subtree,
    mate_in: Option<u8>,
    size: Size,
}

impl Built {
    pub fn new(tree: &Tree, position: Chess) -> Self {
        let Tree { extent, quiet_moves, .. } = *tree;
        let root = &tree.nodes[0];
        let subtree =
            Subtree { position, kind: root.kind, left: root.left, quiet_moves, extent, settle_ties: false };
        Self { subtree, mate_in: root.mate_in, size: tree.size() }
    }

    /// `None` if its move loses the mate, and so has no place in the tree.
    pub fn size(&self) -> Option<Size> {
        (self.mate_in.is_some() || self.subtree.extent == Extent::Full).then_some(self.size)
    }
}

impl TreePlan {
    /// Only a full tree can be built of a problem without a mate.
    pub fn new(problem: Problem, known: Knowledge, extent: Extent) -> Self {
        let solution = known.solution(&problem);
        let within = problem.within().or(solution.mate_in).unwrap_or(problem.horizon());
        let is_needed = |&index: &usize| match (extent, problem.mover()) {
            (Extent::Full, _) | (_, Mover::GetsMated) => true,
            (Extent::Wins, _) => known.moves[index].disproved < within,
            (Extent::Proof | Extent::Fastest, _) => {
                solution.keys.iter().any(|key| key.played == problem.root_moves()[index])
            }
        };
        let open: BTreeMap<_, _> =
            (0..known.moves.len()).filter(is_needed).map(|index| (index, Bookmark::default())).collect();
        Self {
            problem,
            known,
            extent,
            within,
            subtrees: open.len(),
            open,
            kept: 0,
            size: Size { nodes: 1, moves: 0 },
        }
    }

    /// The root moves whose subtrees are still to come.
    pub fn wanted(&self) -> impl Iterator<Item = usize> {
        self.open.keys().copied()
    }

    pub fn question(&self, index: usize, slice: Limits) -> SubtreeQuestion {
        let room = Size {
            nodes: Size::LIMIT.nodes.saturating_sub(self.size.nodes),
            moves: Size::LIMIT.moves.saturating_sub(self.size.moves),
        };
        SubtreeQuestion { subtree: self.subtree(index), room, bookmark: self.open[&index].clone(), slice }
    }

    /// Takes how far a slice has brought a wanted subtree.
    pub fn advance(&mut self, index: usize, reached: &Bookmark) {
        if let Some(bookmark) = self.open.get_mut(&index) {
            bookmark.notes.append(&reached.notes);
            bookmark.nodes = bookmark.nodes.max(reached.nodes.min(Size::LIMIT.nodes));
        }
    }

    /// Fails if a subtree answers another question, or contradicts the search.
    pub fn check(&self, index: usize, built: &Built) -> Result<(), BadAnswer> {
        let asked = self.subtree(index);
        let traits =
            |tree: &Subtree| (PositionKey::of(&tree.position), tree.kind, tree.quiet_moves, tree.extent);
        // A proof counts only the moves that it needs, and a defence may lose sooner than a hunt has shown.
        let may_shorten = asked.kind == Kind::Or && matches!(asked.extent, Extent::Proof | Extent::Fastest);
        let fewest = if may_shorten { 0 } else { asked.left };
        if traits(&built.subtree) != traits(&asked) || !(fewest..=asked.left).contains(&built.subtree.left) {
            return Err(BadAnswer::WrongSubtree);
        }
        let bounds = self.known.moves[index];
        let distance = built.mate_in.map(|moves| moves + u8::from(asked.kind == Kind::And));
        let too_fast = distance.is_some_and(|moves| moves <= bounds.disproved);
        let too_slow = bounds
            .proved
            .is_some_and(|proved| proved <= self.within && distance.is_none_or(|moves| moves > proved));
        if too_fast || too_slow { Err(BadAnswer::Contradiction) } else { Ok(()) }
    }

    /// Counts a subtree of this [size](Built::size) as having come.
    pub fn settle(&mut self, index: usize, size: Option<Size>) {
        self.open.remove(&index);
        if let Some(size) = size {
            self.kept += 1;
            self.size = self.size + size + Size { nodes: 0, moves: 1 };
        }
    }

    /// Counts the subtrees before they share nodes, so it is known early and whatever their order.
    pub fn is_too_large(&self) -> bool {
        !self.size.fits(Size::LIMIT)
    }

    /// How many [`merge`](Self::merge) is to be given.
    pub fn subtrees_kept(&self) -> usize {
        self.kept
    }

    /// Of the subtrees, from 0 to 1.
    pub fn share_settled(&self) -> f64 {
        1.0 - self.open.len() as f64 / self.subtrees.max(1) as f64
    }

    /// Those built so far, before the subtrees share any.
    pub fn nodes(&self) -> usize {
        self.size.nodes + self.open.values().map(|bookmark| bookmark.nodes).sum::<usize>()
    }

    /// Joins the subtrees that have a place in the tree. They must come in the order of their root moves.
    pub fn merge<E>(&self, subtrees: impl IntoIterator<Item = Result<(usize, Tree), E>>) -> Result<Tree, E> {
        let position = self.problem.position();
        let quiet_moves = self.problem.quiet_moves();
        let mut merger = Merger::new(position.clone(), self.root_kind(), self.within, quiet_moves);
        for subtree in subtrees {
            let (index, subtree) = subtree?;
            merger.add(self.problem.root_moves()[index], &subtree);
        }
        let fen = Fen::from_position(position, EnPassantMode::Legal).to_string();
        Ok(Tree { fen, extent: self.extent, quiet_moves, nodes: merger.finish() })
    }

    fn subtree(&self, index: usize) -> Subtree {
        let proved =
            self.known.moves[index].proved.filter(|_| matches!(self.extent, Extent::Proof | Extent::Fastest));
        let depth = self.problem.depth_after_root(proved.unwrap_or(self.within));
        Subtree {
            position: after(self.problem.position(), self.problem.root_moves()[index]),
            kind: self.root_kind().other(),
            left: depth.moves,
            quiet_moves: depth.quiet,
            extent: self.extent,
            settle_ties: self.known.is_shortest(&self.problem),
        }
    }

    fn root_kind(&self) -> Kind {
        if self.problem.mover() == Mover::Attacks { Kind::Or } else { Kind::And }
    }
}
