//! The search tree: PUCT on the way down, and values and proofs on the way up.

use plymill_net::Evaluation;

use super::edges::{Edges, Group, Proof};
use super::softmax::LANES;
use crate::lazy::LazyEvaluator;
use crate::rules::Line;
use crate::{Position, SearchSettings};

#[derive(Default)]
struct Node {
    first_group: u32,
    /// 0 until the search first leaves the node, if the evaluator is lazy.
    edge_count: u32,
    /// Its own evaluation is the first.
    visits: u32,
    /// For the side to move.
    sum: f32,
}

#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    groups: Vec<Group>,
    /// The nodes and edges of the simulation under way. An edge is a lane, counted over all groups.
    path: Vec<(usize, usize)>,
    is_solved: bool,
}

impl Tree {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.groups.clear();
        self.is_solved = false;
    }

    pub(super) fn has_root(&self) -> bool {
        !self.nodes.is_empty()
    }

    /// Whether a move of the root is proved to win, or all to lose.
    pub(super) fn is_solved(&self) -> bool {
        self.is_solved
    }

    #[inline(always)]
    pub(super) fn root_edges(&self) -> Edges<'_> {
        self.edges(0)
    }

    pub(super) fn set_root_priors(&mut self, priors: &[f32]) {
        let own = self.groups.iter_mut().flat_map(|group| &mut group.priors);
        own.zip(priors).for_each(|(own, prior)| *own = *prior);
    }

    pub(super) fn root_mean(&self) -> f32 {
        self.nodes[0].sum / self.nodes[0].visits as f32
    }

    /// The root's edge that PUCT would follow.
    #[inline(always)]
    pub(super) fn best_at_root(&self, settings: &SearchSettings) -> usize {
        self.best_edge(0, settings)
    }

    #[inline(always)]
    fn edges(&self, node: usize) -> Edges<'_> {
        let (first, count) = (self.nodes[node].first_group as usize, self.nodes[node].edge_count as usize);
        Edges { groups: &self.groups[first..][..count.div_ceil(LANES)], count }
    }

    #[inline(always)]
    fn best_edge(&self, node: usize, settings: &SearchSettings) -> usize {
        let Node { first_group, visits, sum, .. } = self.nodes[node];
        let unvisited = sum / visits as f32 - settings.first_play_reduction;
        let exploration = settings.exploration * (visits as f32).sqrt();
        LANES * first_group as usize + self.edges(node).best(unvisited, exploration)
    }

    /// Starts a simulation with the root's edge `first`. Returns the position to evaluate for [`Self::expand`],
    /// unless the rules or a `lazy` evaluator have given its value.
    #[inline(always)]
    pub(super) fn descend(
        &mut self,
        first: usize,
        line: &mut Line,
        settings: &SearchSettings,
        mut lazy: Option<&mut LazyEvaluator>,
    ) -> Option<Position> {
        let root = *line.position();
        let (mut node, mut edge) = (0, first);
        let (mut parent, mut grandparent) = (root, None);
        loop {
            self.path.push((node, edge));
            let followed = self.groups[edge / LANES].edge(edge % LANES);
            line.play(parent.move_of(followed.index));
            node = followed.child as usize;
            if node == 0 {
                break;
            }
            grandparent = Some(std::mem::replace(&mut parent, *line.position()));
            if self.nodes[node].visits == 1 {
                if let Some(lazy) = &mut lazy {
                    self.add_edges(node, lazy.evaluation(&parent));
                }
                let groups = self.edges(node).groups.len();
                Group::logits_to_priors(&mut self.groups[self.nodes[node].first_group as usize..][..groups]);
            }
            edge = self.best_edge(node, settings);
        }
        let leaf = *line.position();
        let certain = match leaf.ending() {
            Some(ending) if ending.is_decisive() => Some((1.0, Proof::Wins(1))),
            Some(_) => Some((0.0, Proof::Draws)),
            None if leaf.can_promote() => Some((-1.0, Proof::Loses(2))),
            None => (line.repetitions() > 0).then_some((0.0, Proof::Draws)),
        };
        line.take_back(self.path.len(), root);
        match (certain, lazy) {
            (Some((value, proof)), _) => self.back_up(value, proof),
            (None, Some(lazy)) => self.add_node(lazy.value(&leaf, grandparent.as_ref())),
            (None, None) => return Some(leaf),
        }
        None
    }

    /// Adds the root, or the leaf of the simulation under way.
    #[inline]
    pub(super) fn expand(&mut self, evaluation: &Evaluation) {
        self.add_node(evaluation.value);
        self.add_edges(self.nodes.len() - 1, evaluation);
    }

    #[inline(always)]
    fn add_node(&mut self, value: f32) {
        if let Some(&(_, edge)) = self.path.last() {
            self.groups[edge / LANES].children[edge % LANES] = self.nodes.len() as u32;
        }
        self.nodes.push(Node { visits: 1, sum: value, ..Node::default() });
        self.back_up(-value, Proof::Open);
    }

    #[inline(always)]
    fn add_edges(&mut self, node: usize, evaluation: &Evaluation) {
        self.nodes[node].first_group = self.groups.len() as u32;
        self.nodes[node].edge_count = evaluation.moves.len() as u32;
        Group::all(evaluation, &mut self.groups);
    }

    /// `value` and `proof` are for the side that made the path's last move.
    #[inline(always)]
    fn back_up(&mut self, mut value: f32, mut proof: Proof) {
        while let Some((node, edge)) = self.path.pop() {
            self.nodes[node].visits += 1;
            self.nodes[node].sum += value;
            self.groups[edge / LANES].visit(edge % LANES, value);
            if proof != Proof::Open {
                self.groups[edge / LANES].prove(edge % LANES, proof, value);
                proof = proof_of_move_into(self.edges(node), proof);
            }
            value = -value;
        }
        self.is_solved = proof != Proof::Open;
    }
}

/// What follows for the move into a node, now that one of its edges has the proof `newest`.
fn proof_of_move_into(edges: Edges, newest: Proof) -> Proof {
    if let Proof::Wins(plies) = newest {
        return Proof::Loses(plies + 1);
    }
    let longest = edges.iter().try_fold(0, |longest, edge| match edge.proof {
        Proof::Loses(plies) => Some(plies.max(longest)),
        _ => None,
    });
    longest.map_or(Proof::Open, |plies| Proof::Wins(plies + 1))
}
