//! Trees and the questions that ask for them, to and from their messages.

use plymill_mate::SubtreeQuestion;
use plymill_tree::{Edge, Extent, Kind, Node, Size, Tree};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{EnPassantMode, Role, Square};

use crate::{Malformed, distance, malformed, v1};

impl From<v1::Extent> for Extent {
    fn from(extent: v1::Extent) -> Self {
        match extent {
            v1::Extent::Proof => Self::Proof,
            v1::Extent::Wins => Self::Wins,
            v1::Extent::Full => Self::Full,
        }
    }
}

impl From<Extent> for v1::Extent {
    fn from(extent: Extent) -> Self {
        match extent {
            Extent::Proof => Self::Proof,
            Extent::Wins => Self::Wins,
            Extent::Full => Self::Full,
        }
    }
}

impl From<&SubtreeQuestion> for v1::SubtreeQuestion {
    fn from(question: &SubtreeQuestion) -> Self {
        Self {
            fen: Fen::from_position(&question.position, EnPassantMode::Legal).to_string(),
            attacker_moves: question.kind == Kind::Or,
            left: question.left.into(),
            quiet_moves: question.quiet_moves.map(u32::from),
            extent: v1::Extent::from(question.extent).into(),
            settle_ties: question.settle_ties,
        }
    }
}

impl TryFrom<&v1::SubtreeQuestion> for SubtreeQuestion {
    type Error = Malformed;

    fn try_from(question: &v1::SubtreeQuestion) -> Result<Self, Malformed> {
        Ok(Self {
            position: plymill_puzzles::parse_position(&question.fen).map_err(malformed)?.0,
            kind: kind(question.attacker_moves),
            left: distance(question.left)?,
            quiet_moves: question.quiet_moves.map(distance).transpose()?,
            extent: question.extent().into(),
            settle_ties: question.settle_ties,
        })
    }
}

impl From<&Tree> for v1::Tree {
    fn from(tree: &Tree) -> Self {
        let nodes = || tree.nodes.iter();
        let edges = || nodes().flat_map(|node| &node.moves);
        Self {
            fen: tree.fen.clone(),
            extent: v1::Extent::from(tree.extent).into(),
            quiet_moves: tree.quiet_moves.map(u32::from),
            attacker_moves: nodes().map(|node| node.kind == Kind::Or).collect(),
            left: nodes().map(|node| node.left.into()).collect(),
            mate_in: nodes().map(|node| node.mate_in.map_or(-1, i32::from)).collect(),
            move_counts: nodes().map(|node| node.moves.len() as u32).collect(),
            moves: edges().map(|edge| move_code(edge.uci)).collect(),
            targets: edges().map(|edge| edge.to).collect(),
        }
    }
}

impl TryFrom<v1::Tree> for Tree {
    type Error = Malformed;

    fn try_from(tree: v1::Tree) -> Result<Self, Malformed> {
        let size = Size { nodes: tree.left.len(), moves: tree.moves.len() };
        let counted: u64 = tree.move_counts.iter().copied().map(u64::from).sum();
        if [tree.attacker_moves.len(), tree.mate_in.len(), tree.move_counts.len()] != [size.nodes; 3]
            || [tree.targets.len() as u64, counted] != [size.moves as u64; 2]
            || !size.fits(Size::LIMIT)
        {
            return Err(malformed("the tree's columns differ in length, or are too long"));
        }
        let mut edges =
            tree.moves.iter().zip(&tree.targets).map(|(&code, &to)| Edge { uci: coded_move(code), to });
        let node = |index: usize| {
            Ok(Node {
                kind: kind(tree.attacker_moves[index]),
                left: distance(tree.left[index])?,
                mate_in: u32::try_from(tree.mate_in[index]).ok().map(distance).transpose()?,
                moves: edges.by_ref().take(tree.move_counts[index] as usize).collect(),
            })
        };
        Ok(Self {
            nodes: (0..size.nodes).map(node).collect::<Result<_, _>>()?,
            extent: tree.extent().into(),
            quiet_moves: tree.quiet_moves.map(distance).transpose()?,
            fen: tree.fen,
        })
    }
}

fn kind(attacker_moves: bool) -> Kind {
    if attacker_moves { Kind::Or } else { Kind::And }
}

fn move_code(uci: UciMove) -> u32 {
    let [from, to] = [uci.from(), uci.to()].map(|square| square.map_or(0, u32::from));
    from | to << 6 | uci.promotion().map_or(0, u32::from) << 12
}

fn coded_move(code: u32) -> UciMove {
    let [from, to] = [code, code >> 6].map(|bits| Square::new(bits % 64));
    UciMove::Normal { from, to, promotion: Role::try_from(code >> 12).ok() }
}
