//! The rows of a solve job, filtered: a page of them, or a file.

use std::io;

use axum::Json;
use axum::response::Response;
use plymill_chess::MateIn;
use plymill_job_api::{Job, JobId, ReadError};
use plymill_job_solve::NO_ROWS;
use plymill_puzzles::{Format, Row, RowKind, RowWriter, WriteOptions};
use serde::Deserialize;
use serde_json::Value;

use crate::download::{Download, Pipe, extension};
use crate::extract::{Path, Query, one_of};
use crate::filter::{Block, Filter, Lists, ROWS_PER_BLOCK, blocks};
use crate::paging::Place;
use crate::{Answer, Refusal, Visit};

impl Visit {
    pub(crate) async fn solve_job(&self, id: u64) -> Answer<Job> {
        self.job_of_kind(id, plymill_job_solve::settings, NO_ROWS).await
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

/// The fields of JSON Lines, and a `title`.
pub(crate) fn of_row(row: &Row, kind: RowKind) -> Answer<Value> {
    let mut fields = kind.serialize(row, serde_json::value::Serializer).map_err(Refusal::internal)?;
    fields["title"] = row.puzzle.title().into();
    Ok(fields)
}

pub(crate) async fn page(
    visit: Visit,
    Path(id): Path<u64>,
    Query(place): Query<Place>,
    lists: Query<Lists>,
) -> Answer {
    let filter = lists.filter()?;
    let total = visit.solve_job(id).await?.total;
    let reader = visit.clone();
    let read = move |items| {
        let listed = |row: Row| Ok((row.index, of_row(&row, RowKind::Solved)?));
        reader.rows(id, Block(items), &filter).map(|row| listed(row?)).collect()
    };
    visit.read(move || place.page(total, ROWS_PER_BLOCK, read).map(Json)).await
}

#[derive(Deserialize)]
pub(crate) struct Wanted {
    format: String,
    /// Rows that have a tree show its variations.
    #[serde(default)]
    variations: bool,
}

pub(crate) async fn download(
    visit: Visit,
    Path(id): Path<u64>,
    Query(wanted): Query<Wanted>,
    Query(download): Query<Download>,
    lists: Query<Lists>,
) -> Answer<Response> {
    let format = one_of("format", &wanted.format, &Format::ALL, Format::name)?;
    let filter = lists.filter()?;
    let job = visit.solve_job(id).await?;
    let spec = plymill_job_solve::settings(&job.spec).cloned().unwrap_or_default();
    let takes_trees = wanted.variations && matches!(format, Format::Pgn | Format::Html | Format::Text);
    let mut options =
        WriteOptions { mate: spec.mate.and_then(MateIn::from_signed), ..WriteOptions::default() };
    options.sheet.title = download.title(&job, None).filter(|_| format == Format::Html);
    let (reader, last) = (visit.clone(), download.last_item(&job));
    let write = move |out: &mut Pipe| {
        let mut writer = RowWriter::with(format, options, out)?;
        for row in blocks(1..=last).flat_map(|block| reader.rows(id, block, &filter)) {
            let mut row = row.map_err(io::Error::other)?;
            if takes_trees
                && row.verdict.study.is_empty()
                && let Some(tree) = reader.stored_tree(id, row.index).map_err(io::Error::other)?
            {
                row.verdict.study_from(&tree);
            }
            writer.write(&row)?;
        }
        writer.finish().map(drop)
    };
    download.send(&visit, &job, &format!(".{}", extension(format)), write).await
}
