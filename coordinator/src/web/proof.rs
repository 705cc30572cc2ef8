//! One row's tree, a path at a time. A row without a tree has its line stand in for one.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use axum::Json;
use axum::extract::{Path, Query};
use plymill_proto::v1;
use plymill_puzzles::{Verdict, parse_position};
use plymill_tree::{Edge, Extent, Kind, Node, Size, Tree};
use prost::Message;
use serde::Deserialize;
use serde_json::{Value, json};
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, EnPassantMode, Position};

use super::filter::{Block, Filter};
use super::{Answer, Refusal, State, moves_in};
use crate::ids::JobId;
use crate::store::{Store, StoreError, Table};

const MOST_RECENT_TREES: usize = 16;

/// A large tree takes a while to decode, and is walked move by move. Together they fit the limit of one tree.
#[derive(Default)]
pub(super) struct RecentTrees(Mutex<VecDeque<(TreeId, Arc<Tree>)>>);

/// A job and a row. Neither number is ever used again.
type TreeId = (JobId, u64);

impl RecentTrees {
    pub(super) fn get(&self, store: &Store, id: TreeId) -> Result<Option<Arc<Tree>>, StoreError> {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, tree)) = recent.iter().find(|(known, _)| *known == id) {
            return Ok(Some(tree.clone()));
        }
        let Some(bytes) = store.record(id.0, Table::Blobs, id.1)? else { return Ok(None) };
        let tree = Arc::new(Tree::try_from(v1::Tree::decode(&*bytes)?).map_err(|_| StoreError::Damaged)?);
        let mut size = tree.size();
        recent.truncate(MOST_RECENT_TREES - 1);
        recent.retain(|(_, older)| {
            size = size + older.size();
            size.fits(Size::LIMIT)
        });
        recent.push_front((id, tree.clone()));
        Ok(Some(tree))
    }
}

#[derive(Deserialize)]
pub(super) struct Walk {
    #[serde(default)]
    moves: String,
}

/// The row, and a step for the root and after each of the moves.
pub(super) async fn walk(site: State, Path((id, index)): Path<(u64, u64)>, walk: Query<Walk>) -> Answer {
    let (total, reader) = (site.solve_job(id).await?.total, site.clone());
    let read = move || {
        let Some(row) = reader.rows(id, Block(index..=index), &Filter::default()).next().transpose()? else {
            let cause = if (1..=total).contains(&index) { "is not solved yet" } else { "does not exist" };
            return Err(Refusal::missing(format!("row {index} of job {id} {cause}")));
        };
        let stored = reader.trees.get(&reader.store, (JobId(id), index))?;
        let about = stored.as_ref().map(|tree| json!({ "extent": tree.extent, "nodes": tree.nodes.len() }));
        let tree = stored.or_else(|| of_line(&row.verdict).map(Arc::new));
        let steps = tree.map(|tree| steps(&tree, &walk.moves)).transpose()?.unwrap_or_default();
        Ok(Json(json!({ "row": row, "tree": about, "steps": steps })))
    };
    site.read(read).await
}

/// `None` if the record has no position.
fn of_line(verdict: &Verdict) -> Option<Tree> {
    let node = |ply: usize| {
        let plies_left = verdict.line.len() - ply;
        let left = u8::try_from(plies_left.div_ceil(2)).ok()?;
        let played = verdict.line.get(ply).and_then(|uci| uci.parse().ok());
        Some(Node {
            kind: if plies_left % 2 == 1 { Kind::Or } else { Kind::And },
            left,
            mate_in: (!verdict.line.is_empty()).then_some(left),
            moves: Vec::from_iter(played.map(|uci| Edge { uci, to: ply as u32 + 1 })),
        })
    };
    let nodes = (0..=verdict.line.len()).map(node).collect::<Option<_>>()?;
    Some(Tree { fen: verdict.fen.clone()?, extent: Extent::Proof, quiet_moves: None, nodes })
}

fn steps(tree: &Tree, moves: &str) -> Answer<Vec<Value>> {
    let (position, _) = parse_position(&tree.fen).map_err(Refusal::internal)?;
    let mut spot = Spot { tree, node: tree.nodes.first().ok_or(StoreError::Damaged)?, position };
    let mut steps = vec![spot.step()];
    for text in moves_in(moves) {
        let edge = spot.node.moves.iter().find(|edge| edge.uci.to_string() == text);
        let next = edge.and_then(|edge| spot.after(edge));
        (_, spot) = next.ok_or_else(|| Refusal::missing(format!("{text:.12} is not in this proof")))?;
        steps.push(spot.step());
    }
    Ok(steps)
}

struct Spot<'a> {
    tree: &'a Tree,
    node: &'a Node,
    position: Chess,
}

impl Spot<'_> {
    /// Also describes the move.
    fn after(&self, edge: &Edge) -> Option<(Value, Self)> {
        let (mut position, node) = (self.position.clone(), self.tree.nodes.get(edge.to as usize)?);
        let san =
            SanPlus::from_move_and_play_unchecked(&mut position, edge.uci.to_move(&self.position).ok()?);
        let mate_in = node.mate_in.map(|moves| u32::from(moves) + u32::from(self.node.kind == Kind::Or));
        Some((
            json!({ "uci": edge.uci, "san": san, "mate_in": mate_in }),
            Self { tree: self.tree, node, position },
        ))
    }

    /// The fastest attack first, or the longest defence.
    fn best_first(&self) -> impl Iterator<Item = (Value, Self)> {
        let distance = |edge: &&Edge| {
            self.tree.nodes.get(edge.to as usize).and_then(|node| node.mate_in).unwrap_or(u8::MAX)
        };
        let mut edges: Vec<&Edge> = self.node.moves.iter().collect();
        match self.node.kind {
            Kind::Or => edges.sort_by_key(distance),
            Kind::And => edges.sort_by_key(|edge| Reverse(distance(edge))),
        }
        edges.into_iter().filter_map(|edge| self.after(edge))
    }

    fn step(&self) -> Value {
        let with_answer = |(mut played, next): (Value, Self)| {
            if self.node.kind == Kind::And && next.node.mate_in.is_some() {
                played["answer"] = next.best_first().next().map(|(answer, _)| answer).into();
            }
            played
        };
        json!({
            "fen": Fen::from_position(&self.position, EnPassantMode::Legal).to_string(),
            "check": self.position.is_check(), "type": self.node.kind, "mate_in": self.node.mate_in,
            "moves": self.best_first().map(with_answer).collect::<Value>(),
        })
    }
}
