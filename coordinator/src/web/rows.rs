//! A job's rows, filtered, a page at a time.

use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{Path, Query};
use plymill_proto::v1;
use plymill_puzzles::Row;
use serde::Deserialize;
use serde_json::json;

use super::filter::{Block, Filter, Lists, blocks};
use super::{Answer, Refusal, Site, State};
use crate::ids::JobId;
use crate::store::StoreError;

const ROWS_PER_PAGE: usize = 50;
/// A filter may match few of many rows. After this long, the caller is told where to go on from.
const LONGEST_SCAN: Duration = Duration::from_millis(200);

impl Site {
    pub(super) async fn solve_job(&self, id: u64) -> Answer<v1::Job> {
        let job = Some(self.job(id).await?).filter(|job| job.solve_spec().is_some());
        job.ok_or_else(|| Refusal::invalid(format!("job {id} has no rows, as it solves no puzzles")))
    }

    pub(super) fn rows(
        &self,
        job: u64,
        block: Block,
        filter: &Filter,
    ) -> impl Iterator<Item = Result<Row, StoreError>> {
        self.blocks.rows(&self.store, JobId(job), block, filter)
    }
}

/// The rows next after one index, or next before one.
#[derive(Deserialize)]
pub(super) struct Place {
    #[serde(default)]
    after: u64,
    before: Option<u64>,
}

/// `next` is the index to go on from in the same direction, or null at the end.
pub(super) async fn page(
    site: State,
    Path(id): Path<u64>,
    place: Query<Place>,
    lists: Query<Lists>,
) -> Answer {
    let (filter, total) = (lists.filter()?, site.solve_job(id).await?.total);
    let (reader, is_backwards) = (site.clone(), place.before.is_some());
    let last = total.min(place.before.unwrap_or(u64::MAX).saturating_sub(1));
    let mut blocks = blocks(place.after.saturating_add(1)..=last);
    let scan = move || {
        let (began, mut rows, mut next) = (Instant::now(), Vec::new(), None);
        // The store is read only forwards, so a page backwards is gathered block by block.
        while let Some(block) = if is_backwards { blocks.next_back() } else { blocks.next() } {
            if began.elapsed() >= LONGEST_SCAN {
                next = Some(if is_backwards { block.0.end() + 1 } else { block.0.start() - 1 });
                break;
            }
            let mut found = reader.rows(id, block, &filter).collect::<Result<Vec<_>, _>>()?;
            if is_backwards {
                found.reverse();
            }
            rows.extend(found);
            if rows.len() > ROWS_PER_PAGE {
                rows.truncate(ROWS_PER_PAGE);
                next = rows.last().map(|row| row.index);
                break;
            }
        }
        Ok(Json(json!({ "rows": rows, "next": next })))
    };
    site.read(scan).await
}
