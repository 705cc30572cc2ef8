//! One row's tree, a path at a time. A row without a tree has its line stand in for one.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use axum::Json;
use axum::response::Response;
use plymill_job_api::{JobId, ReadError, Records, Table};
use plymill_job_solve::{ExploreError, explore, tree_of_line, wire};
use plymill_puzzles::RowKind;
use plymill_tree::{Size, Tree};
use serde::Deserialize;
use serde_json::json;

use crate::download::Download;
use crate::extract::{Path, Query};
use crate::filter::{Block, Filter};
use crate::rows::of_row;
use crate::{Answer, Refusal, Visit, moves_in};

const MOST_RECENT_TREES: usize = 16;

/// A large tree takes a while to decode, and is walked move by move. Together they fit the limit of one tree.
#[derive(Default)]
pub(crate) struct RecentTrees(Mutex<VecDeque<(TreeId, Arc<Tree>)>>);

/// A job and a row. Neither number is ever used again.
type TreeId = (JobId, u64);

impl Visit {
    pub(crate) fn stored_tree(&self, job: u64, row: u64) -> Result<Option<Tree>, ReadError> {
        let bytes = self.jobs().records(JobId(job)).get(Table::Blobs, row)?;
        Ok(bytes.as_deref().map(wire::tree_in).transpose()?)
    }

    fn tree(&self, job: u64, row: u64) -> Result<Option<Arc<Tree>>, ReadError> {
        let id = (JobId(job), row);
        let mut recent = self.site.trees.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, tree)) = recent.iter().find(|(known, _)| *known == id) {
            return Ok(Some(tree.clone()));
        }
        let Some(tree) = self.stored_tree(job, row)?.map(Arc::new) else { return Ok(None) };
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
    let job = visit.solve_job(id).await?;
    let reader = visit.clone();
    let read = move || {
        let row = reader.rows(id, Block(index..=index), &Filter::default()).next().transpose()?;
        let row = row.ok_or_else(|| Refusal::missing_row(&job, index))?;
        let stored = reader.tree(id, index)?;
        let about = stored.as_ref().map(|tree| json!({ "extent": tree.extent, "nodes": tree.nodes.len() }));
        let tree = stored.or_else(|| tree_of_line(&row.verdict).map(Arc::new));
        let steps = tree.map(|tree| explore(&tree, moves_in(&walk.moves))).transpose()?.unwrap_or_default();
        Ok(Json(json!({ "row": of_row(&row, RowKind::Solved)?, "tree": about, "steps": steps })))
    };
    visit.read(read).await
}

#[derive(Deserialize)]
pub(crate) struct TreeOf {
    row: u64,
}

pub(crate) async fn download(
    visit: Visit,
    Path(id): Path<u64>,
    Query(TreeOf { row }): Query<TreeOf>,
) -> Answer<Response> {
    let job = visit.solve_job(id).await?;
    let reader = visit.clone();
    let read = move || {
        let found = reader.rows(id, Block(row..=row), &Filter::default()).next().transpose()?;
        Ok((reader.tree(id, row)?, found.and_then(|row| row.puzzle.id)))
    };
    let (tree, puzzle_id) = visit.read(read).await?;
    let tree = tree.ok_or_else(|| Refusal::missing(format!("row {row} of job {id} has no tree")))?;
    let suffix = format!("-tree-{row}.json");
    Download::default().send(&visit, &job, &suffix, move |out| tree.write(puzzle_id.as_deref(), out)).await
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
