//! A job's rows, filtered, a page at a time.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{Path, Query};
use plymill_proto::v1;
use plymill_puzzles::{Row, Selector, Verdict};
use prost::Message;
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Refusal, Site, State};
use crate::ids::JobId;
use crate::store::{Store, StoreError, Table};

const ROWS_PER_PAGE: usize = 50;
/// The store is read only forwards, so a page backwards is gathered in blocks of so many rows.
const BLOCK: u64 = 256;
/// A filter may match few of many rows. After this long, the caller is told where to go on from.
const LONGEST_SCAN: Duration = Duration::from_millis(200);

/// Each is a list as for `--only`, and a row must match both.
#[derive(Deserialize)]
pub(super) struct Lists {
    status: Option<String>,
    finding: Option<String>,
}

#[derive(Default)]
pub(super) struct Filter(Vec<Selector>);

impl Lists {
    pub(super) fn filter(&self) -> Answer<Filter> {
        let lists = self.status.iter().chain(&self.finding).filter(|list| !list.is_empty());
        lists.map(|list| list.parse()).collect::<Result<_, _>>().map(Filter).map_err(Refusal::invalid)
    }
}

impl Filter {
    pub(super) fn rows(
        &self,
        store: &Store,
        job: JobId,
        items: RangeInclusive<u64>,
    ) -> impl Iterator<Item = Result<Row, StoreError>> {
        let row = move |record: Result<(u64, Vec<u8>), StoreError>| {
            let (index, verdict) = record?;
            let verdict = Verdict::from(v1::Verdict::decode(&*verdict)?);
            if !self.0.iter().all(|selector| selector.matches(&verdict)) {
                return Ok(None);
            }
            let puzzle = store.record(job, Table::Inputs, index)?.ok_or(StoreError::Damaged)?;
            Ok(Some(Row { index, puzzle: v1::Puzzle::decode(&*puzzle)?.into(), verdict }))
        };
        store.records(job, Table::Results, items).map(row).filter_map(Result::transpose)
    }
}

impl Site {
    pub(super) async fn solve_job(&self, id: u64) -> Answer<v1::Job> {
        let job = Some(self.job(id).await?).filter(|job| job.solve_spec().is_some());
        job.ok_or_else(|| Refusal::invalid(format!("job {id} has no rows, as it solves no puzzles")))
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
    let (store, is_backwards) = (site.store.clone(), place.before.is_some());
    let (mut first, mut last) =
        (place.after.saturating_add(1), total.min(place.before.unwrap_or(u64::MAX).saturating_sub(1)));
    let scan = move || {
        let (began, mut rows) = (Instant::now(), Vec::new());
        while first <= last && rows.len() <= ROWS_PER_PAGE && began.elapsed() < LONGEST_SCAN {
            let length = BLOCK.min(last - first + 1);
            let block = if is_backwards { last - length + 1..=last } else { first..=first + length - 1 };
            let found = filter.rows(&store, JobId(id), block).collect::<Result<Vec<_>, _>>()?;
            if is_backwards {
                rows.extend(found.into_iter().rev());
                last -= length;
            } else {
                rows.extend(found);
                first += length;
            }
        }
        let scanned = (first <= last).then_some(if is_backwards { last + 1 } else { first - 1 });
        let next = if rows.len() > ROWS_PER_PAGE { Some(rows[ROWS_PER_PAGE - 1].index) } else { scanned };
        rows.truncate(ROWS_PER_PAGE);
        Ok(Json(json!({ "rows": rows, "next": next })))
    };
    site.read(scan).await
}
