//! One row's tree, a path at a time. A row without a tree has its line stand in for one.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use axum::Json;
use axum::extract::{Path, Query};
use plymill_job_api::{JobId, ReadError, Records, Table};
use plymill_job_solve::{ExploreError, explore, tree_of_line, wire};
use plymill_tree::{Size, Tree};
use serde::Deserialize;
use serde_json::json;

use crate::filter::{Block, Filter};
use crate::{Answer, Refusal, Visit, moves_in};

const MOST_RECENT_TREES: usize = 16;

/// A large tree takes a while to decode, and is walked move by move. Together they fit the limit of one tree.
#[derive(Default)]
pub(crate) struct RecentTrees(Mutex<VecDeque<(TreeId, Arc<Tree>)>>);

/// A job and a row. Neither number is ever used again.
type TreeId = (JobId, u64);

impl Visit {
    pub(crate) fn tree(&self, job: u64, row: u64) -> Result<Option<Arc<Tree>>, ReadError> {
        let id = (JobId(job), row);
        let mut recent = self.site.trees.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, tree)) = recent.iter().find(|(known, _)| *known == id) {
            return Ok(Some(tree.clone()));
        }
        let Some(bytes) = self.jobs().records(JobId(job)).get(Table::Blobs, row)? else { return Ok(None) };
        let tree = Arc::new(wire::tree_in(&bytes)?);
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
pub(crate) struct Walk {
    #[serde(default)]
    moves: String,
}

/// The row, and a step for the root and after each of the moves.
pub(crate) async fn walk(visit: Visit, Path((id, index)): Path<(u64, u64)>, walk: Query<Walk>) -> Answer {
    let total = visit.solve_job(id).await?.total;
    let reader = visit.clone();
    let read = move || {
        let Some(row) = reader.rows(id, Block(index..=index), &Filter::default()).next().transpose()? else {
            let cause = if (1..=total).contains(&index) { "is not solved yet" } else { "does not exist" };
            return Err(Refusal::missing(format!("row {index} of job {id} {cause}")));
        };
        let stored = reader.tree(id, index)?;
        let about = stored.as_ref().map(|tree| json!({ "extent": tree.extent, "nodes": tree.nodes.len() }));
        let tree = stored.or_else(|| tree_of_line(&row.verdict).map(Arc::new));
        let steps = tree.map(|tree| explore(&tree, moves_in(&walk.moves))).transpose()?.unwrap_or_default();
        Ok(Json(json!({ "row": row, "tree": about, "steps": steps })))
    };
    visit.read(read).await
}

impl From<ExploreError> for Refusal {
    fn from(error: ExploreError) -> Self {
        match error {
            ExploreError::NoSuchMove(_) => Self::missing(error),
            ExploreError::Position(_) => Self::internal(error),
            ExploreError::NoRoot => ReadError::Damaged.into(),
        }
    }
}
