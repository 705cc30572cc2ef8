//! Chooses the part of a tree that fits in so many rows and plies, and counts the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use plymill_tree::{Branch, Ending, Kind, Outline};
use shakmaty::san::SanPlus;

/// Where the moves that do not force mate are left out, uncounted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    Nowhere,
    AtRoot,
    Everywhere,
}

/// The positions that are drawn, the root first and parents before their children.
pub(super) struct Folded {
    pub nodes: Vec<Shown>,
}

pub(super) struct Shown {
    /// The move that leads here.
    pub san: Option<SanPlus>,
    pub ply: usize,
    pub forced: bool,
    pub ending: Option<Ending>,
    pub children: Vec<usize>,
    pub hidden: Option<Hidden>,
}

/// The moves of one position that are not drawn. They take a row.
#[derive(Clone, Copy)]
pub(super) struct Hidden {
    pub moves: usize,
    /// A position counts once for each path to it. The count saturates.
    pub positions: u64,
    pub any_forced: bool,
}

impl Folded {
    pub(super) fn is_whole(&self) -> bool {
        self.nodes.iter().all(|node| node.hidden.is_none())
    }
}

/// What a move is part of. The earlier kinds get rows first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    MainLine,
    Proof,
    OtherWin,
    Failure,
}

/// A drawn position while moves are still being added to it.
struct OpenNode<'a> {
    shown: Shown,
    priority: Priority,
    /// The best first.
    branches: Vec<&'a Branch>,
}

pub(super) struct Unfolded<'a> {
    outline: &'a Outline,
    skip: Skip,
    /// For each spot below the root, the positions at and below it.
    positions: Vec<u64>,
}

impl<'a> Unfolded<'a> {
    pub(super) fn new(outline: &'a Outline, skip: Skip) -> Self {
        let mut unfolded = Self { outline, skip, positions: vec![0; outline.spots.len()] };
        unfolded.count(0);
        unfolded
    }

    fn count(&mut self, spot: usize) -> u64 {
        if self.positions[spot] == 0 {
            self.positions[spot] =
                self.kept(spot).map(|branch| self.count(branch.to)).fold(1, u64::saturating_add);
        }
        self.positions[spot]
    }

    fn kept(&self, spot: usize) -> impl Iterator<Item = &'a Branch> + use<'a> {
        let spots = &self.outline.spots;
        let skips = self.skip == Skip::Everywhere || (self.skip == Skip::AtRoot && spot == 0);
        spots[spot].branches.iter().filter(move |branch| !skips || spots[branch.to].mate_in.is_some())
    }

    fn mate_in(&self, branch: &Branch) -> Option<u8> {
        self.outline.spots[branch.to].mate_in
    }

    /// Adds one move at a time, by priority and then breadth first.
    pub(super) fn fold(&self, rows: usize, plies: usize) -> Folded {
        let mut nodes = vec![self.open(0, None, 0, Priority::MainLine)];
        let mut spare_rows = rows - 1;
        let mut waiting = BinaryHeap::new();
        let next_move = |nodes: &[OpenNode], index: usize| {
            let Shown { ply, children, .. } = &nodes[index].shown;
            let priority = self.next_priority(&nodes[index]).filter(|_| *ply < plies)?;
            Some(Reverse((priority, *ply, children.len(), index)))
        };
        waiting.extend(next_move(&nodes, 0));
        while let Some(Reverse((priority, ply, rank, parent))) = waiting.pop() {
            // The last move takes over the row of the count.
            if rank + 1 < nodes[parent].branches.len() {
                let Some(left) = spare_rows.checked_sub(1) else { continue };
                spare_rows = left;
            }
            let branch = nodes[parent].branches[rank];
            let child = nodes.len();
            nodes.push(self.open(branch.to, Some(branch.san), ply + 1, priority));
            nodes[parent].shown.children.push(child);
            waiting.extend([parent, child].into_iter().filter_map(|index| next_move(&nodes, index)));
        }
        Folded { nodes: nodes.into_iter().map(|node| self.finish(node)).collect() }
    }

    fn open(&self, spot: usize, san: Option<SanPlus>, ply: usize, priority: Priority) -> OpenNode<'a> {
        let mut branches: Vec<_> = self.kept(spot).collect();
        let distance = |branch| self.mate_in(branch).map_or(u16::MAX, u16::from);
        match self.outline.kind_at(ply) {
            Kind::Or => branches.sort_by_key(|branch| (distance(branch), branch.san.suffix.is_none())),
            Kind::And => branches.sort_by_key(|branch| Reverse(distance(branch))),
        }
        let spot = &self.outline.spots[spot];
        let shown = Shown {
            san,
            ply,
            forced: spot.mate_in.is_some(),
            ending: spot.ending,
            children: Vec::new(),
            hidden: None,
        };
        OpenNode { shown, priority, branches }
    }

    fn next_priority(&self, node: &OpenNode) -> Option<Priority> {
        let rank = node.shown.children.len();
        let own = match (self.mate_in(node.branches.get(rank)?), rank) {
            (None, _) => Priority::Failure,
            (Some(_), 0) => Priority::MainLine,
            _ if self.outline.kind_at(node.shown.ply) == Kind::Or => Priority::OtherWin,
            _ => Priority::Proof,
        };
        Some(own.max(node.priority))
    }

    fn finish(&self, OpenNode { shown, branches, .. }: OpenNode) -> Shown {
        let rest = &branches[shown.children.len()..];
        let hidden = (!rest.is_empty()).then(|| Hidden {
            moves: rest.len(),
            positions: rest.iter().map(|branch| self.positions[branch.to]).fold(0, u64::saturating_add),
            any_forced: rest.iter().any(|branch| self.mate_in(branch).is_some()),
        });
        Shown { hidden, ..shown }
    }
}
