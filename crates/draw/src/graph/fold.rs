//! Chooses the part of a tree that fits in so many rows and plies, and counts the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use plymill_tree::{Branch, Ending, Outline};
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
enum Interest {
    MainLine,
    Proof,
    OtherWin,
    Failure,
}

/// A drawn position while moves are still being added to it.
struct Growing<'a> {
    shown: Shown,
    interest: Interest,
    /// The best first.
    branches: Vec<&'a Branch>,
}

pub(super) struct Source<'a> {
    outline: &'a Outline,
    skip: Skip,
    /// For each spot below the root, the positions at and below it.
    positions: Vec<u64>,
}

impl<'a> Source<'a> {
    pub(super) fn new(outline: &'a Outline, skip: Skip) -> Self {
        let mut source = Self { outline, skip, positions: vec![0; outline.spots.len()] };
        source.count(0);
        source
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

    fn attacker_moves(&self, ply: usize) -> bool {
        ply.is_multiple_of(2) == (self.outline.first_mover == self.outline.attacker)
    }

    /// Adds one move at a time, by interest and then breadth first.
    pub(super) fn fold(&self, rows: usize, plies: usize) -> Folded {
        let mut nodes = vec![self.sprout(0, None, 0, Interest::MainLine)];
        let mut spare_rows = rows - 1;
        let mut waiting = BinaryHeap::new();
        let turn = |nodes: &[Growing], index: usize| {
            let Shown { ply, children, .. } = &nodes[index].shown;
            let interest = self.next_interest(&nodes[index]).filter(|_| *ply < plies)?;
            Some(Reverse((interest, *ply, children.len(), index)))
        };
        waiting.extend(turn(&nodes, 0));
        while let Some(Reverse((interest, ply, rank, parent))) = waiting.pop() {
            // The last move takes over the row of the count.
            if rank + 1 < nodes[parent].branches.len() {
                let Some(left) = spare_rows.checked_sub(1) else { continue };
                spare_rows = left;
            }
            let (branch, child) = (nodes[parent].branches[rank], nodes.len());
            nodes.push(self.sprout(branch.to, Some(branch.san), ply + 1, interest));
            nodes[parent].shown.children.push(child);
            waiting.extend([parent, child].into_iter().filter_map(|index| turn(&nodes, index)));
        }
        Folded { nodes: nodes.into_iter().map(|node| self.finish(node)).collect() }
    }

    fn sprout(&self, spot: usize, san: Option<SanPlus>, ply: usize, interest: Interest) -> Growing<'a> {
        let mut branches: Vec<_> = self.kept(spot).collect();
        let distance = |branch| self.mate_in(branch).map_or(u16::MAX, u16::from);
        if self.attacker_moves(ply) {
            branches.sort_by_key(|branch| (distance(branch), branch.san.suffix.is_none()));
        } else {
            branches.sort_by_key(|branch| Reverse(distance(branch)));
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
        Growing { shown, interest, branches }
    }

    fn next_interest(&self, node: &Growing) -> Option<Interest> {
        let rank = node.shown.children.len();
        let own = match (self.mate_in(node.branches.get(rank)?), rank) {
            (None, _) => Interest::Failure,
            (Some(_), 0) => Interest::MainLine,
            _ if self.attacker_moves(node.shown.ply) => Interest::OtherWin,
            _ => Interest::Proof,
        };
        Some(own.max(node.interest))
    }

    fn finish(&self, Growing { shown, branches, .. }: Growing) -> Shown {
        let rest = &branches[shown.children.len()..];
        let hidden = (!rest.is_empty()).then(|| Hidden {
            moves: rest.len(),
            positions: rest.iter().map(|branch| self.positions[branch.to]).fold(0, u64::saturating_add),
            any_forced: rest.iter().any(|branch| self.mate_in(branch).is_some()),
        });
        Shown { hidden, ..shown }
    }
}
