//! Builds the tree below one position, sharing transpositions.

use plymill_chess::{Mover, PositionKey, after, moves_in_text_order};
use plymill_tree::{Edge, Extent, Kind, Node, Size, Tree};
use rustc_hash::FxHashMap;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position};

use crate::search::Depth;
use crate::{Budget, Control, Searcher, Stopped};

#[derive(Clone, Debug)]
pub struct SubtreeQuestion {
    pub position: Chess,
    pub kind: Kind,
    /// The attacker's moves left.
    pub left: u8,
    pub quiet_moves: Option<u8>,
    pub extent: Extent,
    /// A proof's answers are the first fastest in UCI text order. That takes disproofs, which may
    /// cost far more than the proof did.
    pub settle_ties: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unbuilt {
    Cancelled,
    TooLarge,
}

impl From<Stopped> for Unbuilt {
    fn from(_: Stopped) -> Self {
        Self::Cancelled
    }
}

impl Searcher {
    /// Unless the extent is full, a position that is not won gives a root with no moves.
    pub fn subtree(
        &mut self,
        question: &SubtreeQuestion,
        limit: Size,
        control: &Control,
    ) -> Result<Tree, Unbuilt> {
        let &SubtreeQuestion { ref position, kind, left, quiet_moves, extent, .. } = question;
        let depth = Depth { moves: left, quiet: quiet_moves };
        let mut budget = Budget::new(control, None, None);
        let has_moves = match (extent, kind) {
            (Extent::Full, _) => true,
            (Extent::Proof, _) if !question.settle_ties => {
                let mover = if kind == Kind::Or { Mover::Attacks } else { Mover::GetsMated };
                self.is_won(position, mover, depth, &mut budget)?
            }
            (_, Kind::Or) => self.mating_move(position, depth, &mut budget)?.is_some(),
            (_, Kind::And) => self.gets_mated(position, depth, &mut budget)?,
        };
        let nodes = if has_moves {
            let mut builder = Builder {
                searcher: self,
                question,
                budget,
                nodes: Vec::new(),
                known: FxHashMap::default(),
                size: Size::default(),
                limit,
            };
            builder.add(position, kind, depth)?;
            builder.nodes
        } else {
            vec![Node { kind, left, mate_in: None, moves: Vec::new() }]
        };
        Ok(Tree {
            fen: Fen::from_position(position, EnPassantMode::Legal).to_string(),
            extent,
            quiet_moves,
            nodes,
        })
    }
}

struct Builder<'a> {
    searcher: &'a mut Searcher,
    question: &'a SubtreeQuestion,
    budget: Budget<'a>,
    nodes: Vec<Node>,
    known: FxHashMap<(PositionKey, Depth), u32>,
    size: Size,
    limit: Size,
}

impl Builder<'_> {
    /// Returns the node's index. Unless the extent is full, the position is won.
    fn add(&mut self, position: &Chess, kind: Kind, mut depth: Depth) -> Result<u32, Unbuilt> {
        self.budget.spend()?;
        let mut answer = None;
        if (self.question.extent, kind) == (Extent::Proof, Kind::Or) {
            // A proof counts only the moves that it needs, so more of its nodes are shared.
            (depth, answer) = self.fastest_attack(position, depth)?;
        }
        let index = self.nodes.len() as u32;
        let known = *self.known.entry((PositionKey::of(position), depth)).or_insert(index);
        if known != index {
            return Ok(known);
        }
        let moves = match kind {
            Kind::Or => self.attacks(position, depth, answer)?,
            Kind::And if depth.moves == 0 => Vec::new(),
            Kind::And => moves_in_text_order(position),
        };
        self.size = self.size + Size { nodes: 1, moves: moves.len() };
        if !self.size.fits(self.limit) {
            return Err(Unbuilt::TooLarge);
        }
        self.nodes.push(Node { kind, left: depth.moves, mate_in: None, moves: Vec::new() });

        let next_depth = if kind == Kind::Or { depth.after_attack() } else { depth };
        let mut edges = Vec::with_capacity(moves.len());
        for played in moves {
            let to = self.add(&after(position, played), kind.other(), next_depth)?;
            edges.push(Edge { uci: played.to_uci(CastlingMode::Standard), to });
        }
        let mate_in = if kind == Kind::And && edges.is_empty() {
            position.is_checkmate().then_some(0)
        } else {
            Node::distance(kind, edges.iter().map(|edge| self.nodes[edge.to as usize].mate_in))
        };
        self.nodes[index as usize] = Node { kind, left: depth.moves, mate_in, moves: edges };
        Ok(index)
    }

    /// The fastest that is known, unless ties are settled.
    fn fastest_attack(&mut self, position: &Chess, depth: Depth) -> Result<(Depth, Option<Move>), Stopped> {
        if !self.question.settle_ties {
            let found = self.searcher.any_attack(position, depth, &mut self.budget)?;
            return Ok(found.map_or((depth, None), |(attack, moves)| (depth.within(moves), Some(attack))));
        }
        for moves in 1..=depth.moves {
            if let Some(attack) =
                self.searcher.mating_move(position, depth.within(moves), &mut self.budget)?
            {
                return Ok((depth.within(moves), Some(attack)));
            }
        }
        Ok((depth, None))
    }

    fn attacks(
        &mut self,
        position: &Chess,
        depth: Depth,
        answer: Option<Move>,
    ) -> Result<Vec<Move>, Stopped> {
        let Self { searcher, question, budget, .. } = self;
        Ok(match question.extent {
            Extent::Proof if question.settle_ties => {
                Vec::from_iter(searcher.first_fastest_attack(position, depth, budget)?)
            }
            Extent::Proof => Vec::from_iter(answer),
            Extent::Wins => {
                let mut wins = Vec::new();
                for attack in depth.attacks(position) {
                    if searcher.gets_mated(&after(position, attack), depth.after_attack(), budget)? {
                        wins.push(attack);
                    }
                }
                wins
            }
            Extent::Full => depth.attacks(position),
        })
    }
}
