//! Simulations: PUCT on the way down, and on the way up each value recomputed from the children's.

use super::Player;
use super::graph::{Edge, Graph, NodeId};
use crate::rules::CLOCK_LIMIT;
use crate::{Position, plain};

const EXPLORATION: f32 = 1.5;
const FIRST_PLAY_REDUCTION: f32 = 0.2;
/// Walking the much-visited start of a path is most of the cost, and seldom ends elsewhere than last time.
/// So several simulations share one walk to the first node with fewer visits than this.
const TRUNK_VISITS: u32 = 64;
/// That node gets one more simulation for each so many visits.
const VISITS_PER_EXTRA: u32 = 8;

/// A node on the path, and what its value is made of apart from the child that was followed.
pub(super) struct Step {
    node: NodeId,
    edge: usize,
    other_sum: f32,
    other_weight: f32,
    /// The followed edge's, with this simulation.
    visits: f32,
}

impl Graph {
    /// For the side that makes the move, on the present path. The child must not be proven.
    #[inline]
    pub(super) fn value_of(&self, edge: Edge, position: &Position) -> f32 {
        let child = &self[edge.child];
        let runs_out = position.halfmoves >= CLOCK_LIMIT - 1
            && position.play(position.move_of(edge.index)).halfmoves > 0;
        if child.is_on_path || runs_out { 0.0 } else { -child.value }
    }

    /// Counts a visit to the edge that PUCT follows, unless the children prove the node.
    #[inline]
    fn select(&mut self, id: NodeId, position: &Position) -> Option<(usize, Step)> {
        let node = &self[id];
        let edges = node.edges();
        let exploration = EXPLORATION * (node.visits as f32).sqrt();
        let first_untried = edges.start + usize::from(node.tried);
        let mut sum = node.evaluation;
        let mut weight = 1.0;
        let mut top = f32::MIN;
        let mut best = first_untried;
        let mut best_value = 0.0;
        for (at, &edge) in (edges.start..).zip(&self.edges[edges.start..first_untried]) {
            let proof = self[edge.child].proof;
            if proof.is_open() {
                let value = self.value_of(edge, position);
                let visits = edge.visits as f32;
                sum += visits * value;
                weight += visits;
                let score = value + exploration * edge.prior() / (1.0 + visits);
                if score > top {
                    top = score;
                    best = at;
                    best_value = value;
                }
            } else if proof.is_loss() {
                return None;
            } else {
                // A refuted move will not be played, however many visits its refutation took.
                sum -= 1.0;
                weight += 1.0;
            }
        }
        if first_untried < edges.end {
            let unvisited = (node.value - FIRST_PLAY_REDUCTION).max(-1.0);
            // Most nodes are never left, so the edges are sorted only as far as they are needed.
            if node.tried == 0 {
                bring_likeliest_first(&mut self.edges[edges.clone()]);
            }
            if unvisited + exploration * self.edges[first_untried].prior() > top {
                best = first_untried;
                self[id].tried += 1;
                bring_likeliest_first(&mut self.edges[first_untried + 1..edges.end]);
            }
        } else if best == first_untried {
            return None;
        }
        let before = self.edges[best].visits;
        self.edges[best].visits = before.saturating_add(1);
        self[id].visits = self[id].visits.saturating_add(1);
        let other_sum = sum - before as f32 * best_value;
        let other_weight = (weight - before as f32).max(1.0);
        Some((best, Step { node: id, edge: best, other_sum, other_weight, visits: before as f32 + 1.0 }))
    }

    /// Returns whether the children prove the node.
    pub(super) fn prove(&mut self, node: NodeId) -> bool {
        let proof = self.proven_edge(node).map(|edge| self[edge.child].proof.before());
        proof.inspect(|&proof| self[node].proof = proof).is_some()
    }
}

#[inline]
fn bring_likeliest_first(edges: &mut [Edge]) {
    const INDEX_MASK: u32 = 63;
    if let Some(key) =
        (0..).zip(&*edges).map(|(at, edge)| u32::from(edge.rank) << 8 | (INDEX_MASK - at)).max()
    {
        edges.swap(0, (!key & INDEX_MASK) as usize);
    }
}

impl Player {
    /// Makes one simulation, and more while `go_on` allows, which is told their number. Gives that number.
    /// The root is not proven, and the graph is not full.
    pub(super) fn simulate(&mut self, root: NodeId, mut go_on: impl FnMut(u32) -> bool) -> u32 {
        let start = *self.line.position();
        let mut made = 1;
        let (fork, is_leaf) = self.walk(root, TRUNK_VISITS);
        if !is_leaf {
            let position = *self.line.position();
            let depth = self.path.len();
            let most = if depth == 0 { 1 } else { 1 + self.graph[fork].visits / VISITS_PER_EXTRA };
            loop {
                let (leaf, _) = self.walk(fork, 0);
                self.line.take_back(self.path.len() - depth, position);
                self.back_up(leaf, depth);
                if made == most || !self.graph[fork].proof.is_open() || self.graph.is_full() || !go_on(made) {
                    break;
                }
                made += 1;
            }
            for step in &mut self.path {
                step.visits += (made - 1) as f32;
                self.graph[step.node].visits = self.graph[step.node].visits.saturating_add(made - 1);
                self.graph.edges[step.edge].visits =
                    self.graph.edges[step.edge].visits.saturating_add(made - 1);
            }
        }
        self.line.take_back(self.path.len(), start);
        self.back_up(fork, 0);
        made
    }

    /// Goes down to a leaf, or to a node with fewer visits than `least`. Also says whether it is a leaf.
    #[inline(always)]
    fn walk(&mut self, mut node: NodeId, least: u32) -> (NodeId, bool) {
        loop {
            if self.graph[node].visits < least {
                return (node, false);
            }
            let position = *self.line.position();
            let Some((at, step)) = self.graph.select(node, &position) else {
                self.graph.prove(node);
                break;
            };
            self.graph[node].is_on_path = true;
            self.path.push(step);
            let edge = self.graph.edges[at];
            self.line.play(position.move_of(edge.index));
            // Such a draw belongs to this path, so the edge does not remember it.
            if self.line.position().halfmoves >= CLOCK_LIMIT || self.line.repetitions() > 0 {
                node = NodeId::DRAWN;
                break;
            }
            node = edge.child;
            if node == NodeId::UNKNOWN {
                node = self.node_of_leaf();
                self.graph.edges[at].child = node;
                break;
            } else if node == NodeId::DRAWN {
                break;
            }
        }
        (node, true)
    }

    #[inline]
    fn node_of_leaf(&mut self) -> NodeId {
        let leaf = self.line.position();
        match leaf.ending() {
            Some(ending) if ending.is_decisive() => NodeId::LOST,
            Some(_) => NodeId::DRAWN,
            None if leaf.can_promote() => NodeId::PROMOTES,
            None => self.node_of_position(),
        }
    }

    /// Evaluates the line's position if the graph lacks it.
    #[inline]
    pub(super) fn node_of_position(&mut self) -> NodeId {
        let position = self.line.position();
        self.graph.find(position).unwrap_or_else(|slot| {
            position.ask(&mut self.evaluation);
            match &self.network {
                Some(network) => {
                    network.evaluate(&mut self.scratch, std::slice::from_mut(&mut self.evaluation))
                }
                None => plain::evaluate(position, &mut self.evaluation),
            }
            self.graph.add(slot, position, &self.evaluation)
        })
    }

    #[inline]
    fn back_up(&mut self, leaf: NodeId, depth: usize) {
        let mut value = self.graph[leaf].value;
        let mut is_proven = !self.graph[leaf].proof.is_open();
        for Step { node, other_sum, other_weight, visits, .. } in self.path.drain(depth..).rev() {
            let (child_value, weight) = if is_proven { (1.0, 1.0) } else { (value, visits) };
            // A proven child either proves its parent, whose value then counts for nothing, or is refuted.
            value = ((other_sum - weight * child_value) / (other_weight + weight)).clamp(-1.0, 1.0);
            is_proven = is_proven && self.graph.prove(node);
            self.graph[node].value = value;
            self.graph[node].is_on_path = false;
        }
    }
}
