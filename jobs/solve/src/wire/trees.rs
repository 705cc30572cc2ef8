//! Trees and the questions that ask for them, to and from their messages.

use std::time::Duration;

use plymill_chess::parse_position;
use plymill_mate::{Bookmark, Limits, Subtree, SubtreeAnswer, SubtreeOutcome, SubtreeQuestion};
use plymill_proto::v1;
use plymill_tree::{Edge, Extent, Kind, Node, Size, Tree};
use prost::Message;
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{EnPassantMode, Role, Square};

use super::questions::{decode_notes, encode_notes, nanoseconds};
use super::{Malformed, distance};

pub(crate) fn decode_extent(extent: v1::Extent) -> Extent {
    match extent {
        v1::Extent::Proof => Extent::Proof,
        v1::Extent::Fastest => Extent::Fastest,
        v1::Extent::Wins => Extent::Wins,
        v1::Extent::Full => Extent::Full,
    }
}

pub fn encode_extent(extent: Extent) -> v1::Extent {
    match extent {
        Extent::Proof => v1::Extent::Proof,
        Extent::Fastest => v1::Extent::Fastest,
        Extent::Wins => v1::Extent::Wins,
        Extent::Full => v1::Extent::Full,
    }
}

pub(crate) fn encode_subtree_question(
    SubtreeQuestion { subtree, room, bookmark, slice }: &SubtreeQuestion,
) -> v1::SubtreeQuestion {
    v1::SubtreeQuestion {
        fen: Fen::from_position(&subtree.position, EnPassantMode::Legal).to_string(),
        attacker_moves: subtree.kind == Kind::Or,
        left: subtree.left.into(),
        quiet_moves: subtree.quiet_moves.map(u32::from),
        extent: encode_extent(subtree.extent).into(),
        settle_ties: subtree.settle_ties,
        bookmark: Some(encode_bookmark(bookmark)),
        nanoseconds: slice.time.map(nanoseconds),
        nodes: slice.nodes,
        room: Some(encode_size(*room)),
    }
}

pub(crate) fn decode_subtree_question(question: &v1::SubtreeQuestion) -> Result<SubtreeQuestion, Malformed> {
    let subtree = Subtree {
        position: parse_position(&question.fen)?.0,
        kind: kind(question.attacker_moves),
        left: distance(question.left)?,
        quiet_moves: question.quiet_moves.map(distance).transpose()?,
        extent: decode_extent(question.extent()),
        settle_ties: question.settle_ties,
    };
    Ok(SubtreeQuestion {
        subtree,
        room: question.room.map_or(Size::LIMIT, decode_size),
        bookmark: question.bookmark.as_ref().map(decode_bookmark).transpose()?.unwrap_or_default(),
        slice: Limits { time: question.nanoseconds.map(Duration::from_nanos), nodes: question.nodes },
    })
}

pub(crate) fn encode_subtree_answer(
    SubtreeAnswer { outcome, reached, nodes, time }: SubtreeAnswer,
) -> v1::SubtreeAnswer {
    v1::SubtreeAnswer {
        paused: outcome == SubtreeOutcome::Paused,
        tree: if let SubtreeOutcome::Built(tree) = outcome { Some(encode_tree(&tree)) } else { None },
        reached: Some(encode_bookmark(&reached)),
        nodes,
        nanoseconds: nanoseconds(time),
    }
}

fn encode_bookmark(Bookmark { notes, nodes }: &Bookmark) -> v1::Bookmark {
    v1::Bookmark { notes: encode_notes(notes), nodes: *nodes as u64 }
}

pub(crate) fn decode_bookmark(v1::Bookmark { notes, nodes }: &v1::Bookmark) -> Result<Bookmark, Malformed> {
    Ok(Bookmark { notes: decode_notes(notes.as_ref())?, nodes: at_most(*nodes, Size::LIMIT.nodes) })
}

fn encode_size(Size { nodes, moves }: Size) -> v1::TreeSize {
    v1::TreeSize { nodes: nodes as u64, moves: moves as u64 }
}

fn decode_size(v1::TreeSize { nodes, moves }: v1::TreeSize) -> Size {
    Size { nodes: at_most(nodes, Size::LIMIT.nodes), moves: at_most(moves, Size::LIMIT.moves) }
}

fn at_most(count: u64, limit: usize) -> usize {
    count.min(limit as u64) as usize
}

pub fn encode_tree(tree: &Tree) -> v1::Tree {
    let nodes = || tree.nodes.iter();
    let edges = || nodes().flat_map(|node| &node.moves);
    v1::Tree {
        fen: tree.fen.clone(),
        extent: encode_extent(tree.extent).into(),
        quiet_moves: tree.quiet_moves.map(u32::from),
        attacker_moves: nodes().map(|node| node.kind == Kind::Or).collect(),
        left: nodes().map(|node| node.left.into()).collect(),
        mate_in: nodes().map(|node| node.mate_in.map_or(-1, i32::from)).collect(),
        move_counts: nodes().map(|node| node.moves.len() as u32).collect(),
        moves: edges().map(|edge| move_code(edge.uci)).collect(),
        targets: edges().map(|edge| edge.to).collect(),
    }
}

pub(crate) fn decode_tree(tree: v1::Tree) -> Result<Tree, Malformed> {
    let size = Size { nodes: tree.left.len(), moves: tree.moves.len() };
    let counted: u64 = tree.move_counts.iter().copied().map(u64::from).sum();
    if [tree.attacker_moves.len(), tree.mate_in.len(), tree.move_counts.len()] != [size.nodes; 3]
        || [tree.targets.len() as u64, counted] != [size.moves as u64; 2]
        || !size.fits(Size::LIMIT)
    {
        return Err(Malformed::Columns);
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
    let mut nodes = Vec::with_capacity(size.nodes);
    (0..size.nodes).map(node).try_for_each(|node: Result<_, Malformed>| node.map(|node| nodes.push(node)))?;
    Ok(Tree {
        nodes,
        extent: decode_extent(tree.extent()),
        quiet_moves: tree.quiet_moves.map(distance).transpose()?,
        fen: tree.fen,
    })
}

/// As it is stored and streamed.
pub fn tree_in(bytes: &[u8]) -> Result<Tree, Malformed> {
    decode_tree(v1::Tree::decode(bytes)?)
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
