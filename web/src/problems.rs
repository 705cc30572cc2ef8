//! The rows of a problem job, filtered: a page of them, one with its play and its twins, or a file.

use std::io;
use std::ops::RangeInclusive;

use axum::Json;
use axum::response::Response;
use plymill_job_api::{Job, JobId, ReadError, Records};
use plymill_job_problem::{SOLVES_NONE, stored_problem, stored_rows};
use plymill_problems::{Format, Notation, Outline, Playable, Row, RowWriter, Selector, WriteOptions};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::download::{Download, Pipe};
use crate::extract::{Path, Query, one_of};
use crate::filter::Lists;
use crate::paging::Place;
use crate::{Answer, Refusal, Visit};

/// A row may have very many solutions, so few are read between two looks at the clock.
const ROWS_PER_STRETCH: u64 = 16;

impl Visit {
    async fn problem_job(&self, id: u64) -> Answer<Job> {
        self.job_of_kind(id, plymill_job_problem::settings, SOLVES_NONE).await
    }
}

fn matching(
    records: &dyn Records,
    items: RangeInclusive<u64>,
    selectors: &[Selector],
) -> impl Iterator<Item = Result<Row, ReadError>> {
    let matches = |row: &Row| selectors.iter().all(|selector| selector.matches(row));
    stored_rows(records, items).filter(move |row| row.as_ref().map_or(true, matches))
}

pub(crate) async fn page(
    visit: Visit,
    Path(id): Path<u64>,
    Query(place): Query<Place>,
    lists: Query<Lists>,
) -> Answer {
    let selectors = lists.selectors()?;
    let total = visit.problem_job(id).await?.total;
    let records = visit.jobs().records(JobId(id));
    let read = move |items| {
        let listed = |row: Row| (row.index, json!(Outline::of(&row)));
        matching(&records, items, &selectors).map(|row| Ok(listed(row?))).collect()
    };
    visit.read(move || place.page(total, ROWS_PER_STRETCH, read).map(Json)).await
}

pub(crate) async fn one(visit: Visit, Path((id, index)): Path<(u64, u64)>) -> Answer {
    let job = visit.problem_job(id).await?;
    let records = visit.jobs().records(job.id);
    let read = move || {
        let row = stored_rows(&records, index..=index).next().transpose()?;
        let row = row.ok_or_else(|| Refusal::missing_row(&job, index))?;
        let mut fields = json!(Playable::of(&row));
        fields["twins"] = twins(&records, index)?;
        Ok(Json(fields))
    };
    visit.read(read).await
}

/// All the rows of the record that this one belongs to, solved or not.
fn twins(records: &dyn Records, index: u64) -> Result<Value, ReadError> {
    let stored = |index| stored_problem(records, index);
    let continues = |index: u64| -> Result<bool, ReadError> {
        let pair = stored(index)?.zip(stored(index - 1)?);
        Ok(pair.is_some_and(|(later, earlier)| later.continues(&earlier.source)))
    };
    let (mut first, mut last) = (index, index);
    while first > 1 && continues(first)? {
        first -= 1;
    }
    while continues(last + 1)? {
        last += 1;
    }
    let mut twins = Vec::new();
    for index in first..=last {
        let part = stored(index)?.and_then(|twin| twin.part(Notation::default()));
        twins.push(json!({ "index": index, "part": part }));
    }
    Ok(twins.into())
}

#[derive(Deserialize)]
pub(crate) struct Wanted {
    format: String,
    notation: Option<String>,
}

pub(crate) async fn download(
    visit: Visit,
    Path(id): Path<u64>,
    wanted: Query<Wanted>,
    Query(download): Query<Download>,
    lists: Query<Lists>,
) -> Answer<Response> {
    let format = one_of("format", &wanted.format, &Format::ALL, Format::name)?;
    let notation =
        wanted.notation.as_deref().map(|given| one_of("notation", given, &Notation::ALL, Notation::name));
    let (selectors, job) = (lists.selectors()?, visit.problem_job(id).await?);
    let options = WriteOptions {
        notation: notation.transpose()?.unwrap_or_default(),
        title: download.title(&job, None).filter(|_| format == Format::Html),
        ..WriteOptions::default()
    };
    let (records, last) = (visit.jobs().records(job.id), download.last_item(&job));
    let write = move |out: &mut Pipe| {
        let mut writer = RowWriter::with(format, options, out)?;
        matching(&records, 1..=last, &selectors)
            .try_for_each(|row| writer.write(&row.map_err(io::Error::other)?))?;
        writer.finish().map(drop)
    };
    let extension = if matches!(format, Format::Text | Format::Table) { "txt" } else { format.name() };
    download.send(&visit, &job, &format!(".{extension}"), write).await
}
