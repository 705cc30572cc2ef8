//! Reads CheckmateFinder's tree as an outline.

use serde::Deserialize;
use shakmaty::Color;
use shakmaty::san::SanPlus;

use crate::{Branch, Document, Ending, Kind, Node, Outline, ReadError, Spot};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FinderFile {
    root: Option<FinderNode>,
    is_whites_turn: bool,
    fen: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FinderNode {
    escaped: bool,
    move_strings: Vec<String>,
    is_forced_checkmate_tree: Vec<bool>,
    next_nodes: Vec<FinderNode>,
}

pub(crate) fn read(file: FinderFile) -> Result<Document, ReadError> {
    let mut spots = Vec::new();
    add(file.root.unwrap_or_default(), Kind::Or, true, &mut spots)?;
    let attacker = Color::from_white(file.is_whites_turn);
    Ok(Document::Finder {
        outline: Outline { start: None, first_mover: attacker, attacker, spots },
        fen: file.fen,
    })
}

/// `forced` is what the node's parent says of it.
fn add(node: FinderNode, kind: Kind, forced: bool, spots: &mut Vec<Spot>) -> Result<usize, ReadError> {
    let index = spots.len();
    spots.push(Spot::default());
    // The moves into the depth limit have no names, so the path is taken to end before them.
    if node.escaped
        || (node.move_strings.is_empty() && node.next_nodes.first().is_some_and(|next| next.escaped))
    {
        spots[index].ending = Some(Ending::DepthRanOut);
        return Ok(index);
    }
    if [node.is_forced_checkmate_tree.len(), node.next_nodes.len()] != [node.move_strings.len(); 2] {
        return Err(ReadError::Inconsistent("a node's three arrays differ in length"));
    }
    let mut branches = Vec::with_capacity(node.next_nodes.len());
    for ((name, forced), next) in
        node.move_strings.iter().zip(node.is_forced_checkmate_tree).zip(node.next_nodes)
    {
        let san: SanPlus =
            name.replace('0', "O").parse().map_err(|_| ReadError::Inconsistent("a move is not in SAN"))?;
        branches.push(Branch { san, to: add(next, kind.other(), forced, spots)? });
    }
    spots[index] = if forced && kind == Kind::And && branches.is_empty() {
        Spot { mate_in: Some(0), ending: Some(Ending::Mate), branches }
    } else {
        let mate_in = Node::distance(kind, branches.iter().map(|branch| spots[branch.to].mate_in));
        Spot { mate_in, ending: None, branches }
    };
    Ok(index)
}
