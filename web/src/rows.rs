//! A job's rows, filtered, a page at a time.

use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{Path, Query};
use plymill_job_api::{Job, JobId, ReadError};
use plymill_job_solve::NO_ROWS;
use plymill_puzzles::Row;
use serde::Deserialize;
use serde_json::json;

use crate::filter::{Block, Filter, Lists, blocks};
use crate::{Answer, Refusal, Visit};

const ROWS_PER_PAGE: usize = 50;
/// A filter may match few of many rows. After this long, the caller is told where to go on from.
const LONGEST_SCAN: Duration = Duration::from_millis(200);

impl Visit {
    pub(crate) async fn solve_job(&self, id: u64) -> Answer<Job> {
        let job = Some(self.job(id).await?).filter(|job| plymill_job_solve::settings(&job.spec).is_some());
        job.ok_or_else(|| Refusal::invalid(format!("job {id} {NO_ROWS}")))
    }

    pub(crate) fn rows(
        &self,
        job: u64,
        block: Block,
        filter: &Filter,
    ) -> impl Iterator<Item = Result<Row, ReadError>> {
        self.site.blocks.rows(self.jobs().records(JobId(job)), JobId(job), block, filter)
    }
}

/// The rows next after one index, or next before one.
#[derive(Deserialize)]
pub(crate) struct Place {
    #[serde(default)]
    after: u64,
    before: Option<u64>,
}

/// `next` is the index to go on from in the same direction, or null at the end.
pub(crate) async fn page(
    visit: Visit,
    Path(id): Path<u64>,
    place: Query<Place>,
    lists: Query<Lists>,
) -> Answer {
    let filter = lists.filter()?;
    let total = visit.solve_job(id).await?.total;
    let reader = visit.clone();
    let is_backwards = place.before.is_some();
    let last = total.min(place.before.unwrap_or(u64::MAX).saturating_sub(1));
    let mut blocks = blocks(place.after.saturating_add(1)..=last);
    let scan = move || {
        let began = Instant::now();
        let mut rows = Vec::new();
        let mut next = None;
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
    visit.read(scan).await
}
