//! Solves a world backwards: the shortest mates that its moves allow.

use plymill_chess::{MAX_DISTANCE, Mover};

use super::arena::Id;
use super::graph::{And, Graph, Node, Or};
use crate::Searcher;
use crate::board::Move;

/// In the attacker's moves, by the index of each node.
pub(super) struct Distances {
    ors: Vec<Option<u8>>,
    ands: Vec<Option<u8>>,
}

impl Distances {
    pub(super) fn new(graph: &Graph) -> Self {
        let mut found = Self { ors: vec![None; graph.ors.len()], ands: vec![None; graph.ands.len()] };
        let mut open: Vec<u16> = graph.ands.iter().map(|(_, and)| and.defences.len() as u16).collect();
        let mut ors = vec![Vec::new(); usize::from(MAX_DISTANCE) + 2];
        let mut ands = vec![Vec::new(); ors.len()];
        for (or, moves) in graph.ors.iter().filter_map(|(id, or)| Some((id, or.mate_in?))) {
            ors[usize::from(moves)].push(or);
        }
        for (id, and) in graph.ands.iter().filter(|(_, and)| and.defences.len() == 0) {
            ands[usize::from(and.has_weak_defences)].push(id);
        }
        for moves in 0..=MAX_DISTANCE {
            let now = usize::from(moves);
            for or in std::mem::take(&mut ors[now]) {
                if found.ors[or.index()].is_some() {
                    continue;
                }
                found.ors[or.index()] = Some(moves);
                for and in graph.parents_of_or(or) {
                    open[and.index()] -= 1;
                    ands[now].extend((open[and.index()] == 0).then_some(and));
                }
            }
            for and in std::mem::take(&mut ands[now]) {
                found.ands[and.index()] = Some(moves);
                ors[now + 1].extend(graph.parents_of_and(and).filter(|or| found.ors[or.index()].is_none()));
            }
        }
        found
    }

    pub(super) fn of(&self, node: Node) -> Option<u8> {
        match node {
            Node::Or(or) => self.ors[or.index()],
            Node::And(and) => self.ands[and.index()],
        }
    }

    /// `None` unless the node's mate is one within the graph.
    fn best_attack(&self, graph: &Graph, or: Id<Or>) -> Option<Id<And>> {
        let left = self.ors[or.index()]? - 1;
        graph
            .attacks
            .run(graph.ors[or].attacks)
            .iter()
            .copied()
            .find(|and| self.ands[and.index()] == Some(left))
    }

    pub(super) fn key(&self, graph: &Graph, or: Id<Or>) -> Option<Move> {
        let (board, reached) = (&graph.ors[or].board, graph.board_of(self.best_attack(graph, or)?));
        board.legal_moves().moves().find(|&attack| board.play(attack).hash() == reached.hash())
    }

    /// The nodes of the root's proof that are on a line which is longer than `within`, and the moves that this leaves
    /// them. With 0, that is all of them.
    pub(super) fn too_slow(&self, graph: &Graph, root: Node, within: u8) -> Vec<(Node, u8)> {
        // The fewest moves that a line leaves to each node. A node's parents have longer mates, so they come first.
        let mut left = Self { ors: vec![None; self.ors.len()], ands: vec![None; self.ands.len()] };
        let mut by_ply = vec![Vec::new(); 2 * usize::from(MAX_DISTANCE) + 1];
        let reach = |by_ply: &mut [Vec<Node>], left: &mut Self, node, moves: u8| {
            let Some(distance) = self.of(node).filter(|&distance| distance > moves) else { return };
            let (least, ply) = match node {
                Node::Or(or) => (&mut left.ors[or.index()], 2 * usize::from(distance) - 1),
                Node::And(and) => (&mut left.ands[and.index()], 2 * usize::from(distance)),
            };
            by_ply[ply].extend(least.is_none().then_some(node));
            *least = Some(least.map_or(moves, |least| least.min(moves)));
        };
        reach(&mut by_ply, &mut left, root, within);
        let mut nodes = Vec::new();
        while let Some(of_ply) = by_ply.pop() {
            for node in of_ply {
                let moves = left.of(node).unwrap_or(0);
                nodes.push((node, moves));
                match node {
                    Node::Or(or) => {
                        if let Some(and) = self.best_attack(graph, or) {
                            reach(&mut by_ply, &mut left, Node::And(and), moves.saturating_sub(1));
                        }
                    }
                    Node::And(and) => {
                        for or in graph
                            .defences
                            .run(graph.ands[and].defences)
                            .iter()
                            .filter_map(|defence| defence.to)
                        {
                            reach(&mut by_ply, &mut left, Node::Or(or), moves);
                        }
                    }
                }
            }
        }
        nodes
    }

    /// Every node that has a mate.
    pub(super) fn won(&self, graph: &Graph) -> Vec<Node> {
        graph.nodes().filter(|&node| self.of(node).is_some()).collect()
    }

    /// Puts the mates of these nodes in the table, from which lines and trees are read.
    pub(super) fn store(&self, graph: &Graph, nodes: &[Node], searcher: &Searcher) {
        searcher.table().reserve(nodes.len());
        for &node in nodes {
            let (board, mover) = match node {
                Node::Or(or) => (graph.ors[or].board, Mover::Attacks),
                Node::And(and) => (graph.board_of(and), Mover::GetsMated),
            };
            if let Some(moves) = self.of(node).filter(|&moves| moves > 0) {
                searcher.store_mate(&board, mover, MAX_DISTANCE.into(), moves);
            }
        }
    }
}
