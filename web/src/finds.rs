//! The finds of a mine job, filtered: a page of them, one, or a file such as a worksheet.

use std::io;
use std::ops::RangeInclusive;

use axum::Json;
use axum::response::Response;
use plymill_chess::{legal_move, parse_position};
use plymill_grade::Theme;
use plymill_job_api::{Job, JobId, ReadError, Records, Table};
use plymill_job_mine::{MINES_NOTHING, rows_in};
use plymill_puzzles::layout::known_value;
use plymill_puzzles::{
    Choice, Chooser, Diagrams, Format, Order, Paper, Row, RowKind, RowWriter, Sheet, WriteOptions,
};
use serde::Deserialize;
use serde_json::Value;
use shakmaty::san::SanPlus;

use crate::download::{Download, Pipe, extension};
use crate::extract::{Path, Query, one_of};
use crate::paging::Place;
use crate::rows::of_row;
use crate::{Answer, Refusal, Visit};

/// Blocks finish in any order, so a find has no index until all before it are there. Its `place` is its block's
/// number times this, plus its own number in the block. No block has the room for so many moves.
const PLACES_PER_BLOCK: u64 = 1_000_000;

impl Visit {
    async fn mine_job(&self, id: u64) -> Answer<Job> {
        self.job_of_kind(id, plymill_job_mine::settings, MINES_NOTHING).await
    }

    /// Those of the finished blocks, each with its place.
    fn finds(&self, job: u64, places: RangeInclusive<u64>) -> Result<Vec<(u64, Row)>, ReadError> {
        let blocks = places.start() / PLACES_PER_BLOCK..=places.end() / PLACES_PER_BLOCK;
        let mut finds = Vec::new();
        for record in self.jobs().records(JobId(job)).range(Table::Results, blocks) {
            let (block, result) = record?;
            let placed = (block * PLACES_PER_BLOCK + 1..).zip(rows_in(&result)?);
            let wanted = placed.filter(|(place, _)| places.contains(place));
            finds.extend(wanted.map(|(place, row)| (place, plymill_rows::decode_row(row))));
        }
        Ok(finds)
    }
}

fn places_of(block: u64) -> RangeInclusive<u64> {
    block * PLACES_PER_BLOCK..=(block + 1) * PLACES_PER_BLOCK - 1
}

#[derive(Deserialize)]
pub(crate) struct Wishes {
    theme: Option<String>,
    length: Option<u32>,
    min_difficulty: Option<u32>,
    max_difficulty: Option<u32>,
    player: Option<String>,
    missed: Option<bool>,
}

struct Filter {
    choice: Choice,
    /// The name of the side to move must have each of these words.
    player: Vec<String>,
    missed: Option<bool>,
}

impl Wishes {
    fn filter(&self) -> Answer<Filter> {
        let themes = self.theme.iter().flat_map(|list| list.split(','));
        let (least, most) = (self.min_difficulty, self.max_difficulty);
        let choice = Choice {
            themes: themes
                .map(|name| one_of("theme", name, Theme::ALL, Theme::name))
                .collect::<Answer<_>>()?,
            length: self.length.map(|moves| moves..=moves),
            difficulty: least.or(most).map(|_| least.unwrap_or(0)..=most.unwrap_or(u32::MAX)),
            ..Choice::default()
        };
        Ok(Filter { choice, player: words_of(self.player.as_deref()), missed: self.missed })
    }
}

impl Filter {
    fn keeps(&self, row: &Row) -> bool {
        self.choice.admits(&row.verdict)
            && self
                .missed
                .is_none_or(|missed| row.puzzle.played().is_some_and(|played| played.missed == missed))
            && self.player.iter().all(|word| words_of(player(row)).contains(word))
    }
}

fn words_of(name: Option<&str>) -> Vec<String> {
    let words = name.unwrap_or_default().split(|c: char| c.is_whitespace() || c == ',');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Who had the chance.
fn player(row: &Row) -> Option<&str> {
    let is_white = row.verdict.fen.as_ref()?.contains(" w ");
    known_value(&row.puzzle.tags, if is_white { "White" } else { "Black" })
}

fn of_find(place: u64, row: &Row) -> Answer<Value> {
    let played = || {
        let (position, _) = parse_position(row.verdict.fen.as_ref()?).ok()?;
        let played = legal_move(&position, &row.puzzle.played()?.uci)?;
        Some(SanPlus::from_move(position, played).to_string())
    };
    let mut fields = of_row(row, RowKind::Mined)?;
    fields["index"] = Value::Null;
    fields["place"] = place.into();
    fields["player"] = player(row).into();
    fields["previous"] = row.puzzle.first_move.clone().into();
    fields["played_san"] = played().into();
    Ok(fields)
}

pub(crate) async fn page(
    visit: Visit,
    Path(id): Path<u64>,
    Query(place): Query<Place>,
    wishes: Query<Wishes>,
) -> Answer {
    let filter = wishes.filter()?;
    let last = *places_of(visit.mine_job(id).await?.total).end();
    let reader = visit.clone();
    let read = move |places| {
        let kept = reader.finds(id, places)?.into_iter().filter(|(_, row)| filter.keeps(row));
        kept.map(|(place, row)| Ok((place, of_find(place, &row)?))).collect()
    };
    visit.read(move || place.page(last, PLACES_PER_BLOCK, read).map(Json)).await
}

pub(crate) async fn one(visit: Visit, Path((id, place)): Path<(u64, u64)>) -> Answer {
    visit.mine_job(id).await?;
    let reader = visit.clone();
    let read = move || match reader.finds(id, place..=place)?.first() {
        Some((_, row)) => of_find(place, row).map(Json),
        None => Err(Refusal::missing(format!("job {id} has no find at {place}"))),
    };
    visit.read(read).await
}

pub(crate) async fn themes() -> Json<Value> {
    Json(Theme::ALL.iter().map(|theme| theme.name()).collect())
}

#[derive(Deserialize)]
pub(crate) struct Wanted {
    format: String,
    sort: Option<String>,
    first: Option<usize>,
    title: Option<String>,
    per_page: Option<String>,
    paper: Option<String>,
}

impl Wanted {
    fn chooser(&self) -> Answer<Chooser<()>> {
        let order = |given: &str| {
            one_of("sort", given, &[("easiest", Order::Easiest), ("hardest", Order::Hardest)], |order| {
                order.0
            })
        };
        let order = self.sort.as_deref().map(order).transpose()?.map(|(_, order)| order);
        Ok(Chooser::new(Choice { order, first: self.first, ..Choice::default() }))
    }

    fn sheet(&self) -> Answer<Sheet> {
        let diagrams =
            |given: &str| one_of("per_page", given, &Diagrams::ALL, |diagrams| diagrams.count().to_string());
        let paper = |given: &str| {
            one_of("paper", given, &[("a4", Paper::A4), ("letter", Paper::Letter)], |paper| paper.0)
        };
        Ok(Sheet {
            title: self.title.clone(),
            diagrams: self.per_page.as_deref().map(diagrams).transpose()?.unwrap_or_default(),
            paper: self.paper.as_deref().map(paper).transpose()?.map(|(_, paper)| paper).unwrap_or_default(),
        })
    }
}

pub(crate) async fn download(
    visit: Visit,
    Path(id): Path<u64>,
    wanted: Query<Wanted>,
    Query(download): Query<Download>,
    wishes: Query<Wishes>,
) -> Answer<Response> {
    let formats = Vec::from_iter(Format::ALL.into_iter().filter(|&format| format != Format::Same));
    let format = one_of("format", &wanted.format, &formats, Format::name)?;
    let (filter, mut chooser, mut sheet) = (wishes.filter()?, wanted.chooser()?, wanted.sheet()?);
    let job = visit.mine_job(id).await?;
    if format == Format::Html {
        sheet.title = download.title(&job, sheet.title);
    }
    // So that a worksheet has as many tasks as were asked for.
    let takes_only_sound = format == Format::Html && wanted.first.is_some();
    let (reader, last) = (visit.clone(), download.last_item(&job));
    let write = move |out: &mut Pipe| {
        let mut writer =
            RowWriter::with(format, WriteOptions { rows: RowKind::Mined, sheet, mate: None }, out)?;
        let mut index = 0;
        for block in 1..=last {
            for (_, row) in reader.finds(id, places_of(block)).map_err(io::Error::other)? {
                index += 1;
                if !chooser.is_full() && filter.keeps(&row) && (row.verdict.is_sound() || !takes_only_sound) {
                    chooser.take(Row { index, ..row }, ()).map_or(Ok(()), |(row, ())| writer.write(&row))?;
                }
            }
            if chooser.is_full() {
                break;
            }
        }
        chooser.finish().iter().try_for_each(|(row, ())| writer.write(row))?;
        writer.finish().map(drop)
    };
    download.send(&visit, &job, &format!(".{}", extension(format)), write).await
}
