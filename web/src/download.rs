//! Rows, trees and games as the files that the commands write, streamed at the reader's pace.

use std::io::{self, BufWriter, Write};

use axum::body::Body;
use axum::extract::{Path, Query};
use axum::response::{IntoResponse, Response};
use http::header;
use plymill_export::{write_gif, write_jsonl, write_pgn};
use plymill_job_api::JobId;
use plymill_job_games::PlayedGame;
use plymill_puzzles::{Format, RowWriter};
use serde::Deserialize;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::filter::{Block, Filter, Lists, blocks};
use crate::{Answer, Refusal, Visit};

const PIECE_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
pub(crate) struct Wanted {
    format: String,
    /// For games: only this one.
    game: Option<u64>,
}

#[derive(Deserialize)]
pub(crate) struct TreeOf {
    row: u64,
}

pub(crate) async fn rows(
    visit: Visit,
    Path(id): Path<u64>,
    wanted: Query<Wanted>,
    lists: Query<Lists>,
) -> Answer<Response> {
    let format = Format::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(&wanted.format));
    let names = Format::ALL.map(Format::name).join(", ");
    let format = format.ok_or_else(|| Refusal::invalid(format!("the format is one of {names}")))?;
    let extension = match format {
        Format::Table | Format::Text | Format::Same => "txt",
        Format::Lichess => "csv",
        _ => format.name(),
    };
    let filter = lists.filter()?;
    let job = visit.solve_job(id).await?;
    let reader = visit.clone();
    let write = move |out: &mut Pipe| {
        let mut writer = RowWriter::new(format, out)?;
        for row in blocks(1..=job.last_readable()).flat_map(|block| reader.rows(id, block, &filter)) {
            writer.write(&row.map_err(io::Error::other)?)?;
        }
        writer.finish().map(drop)
    };
    attachment(&visit, id, format!(".{extension}"), write).await
}

pub(crate) async fn tree(
    visit: Visit,
    Path(id): Path<u64>,
    Query(TreeOf { row }): Query<TreeOf>,
) -> Answer<Response> {
    visit.solve_job(id).await?;
    let reader = visit.clone();
    let read = move || {
        let found = reader.rows(id, Block(row..=row), &Filter::default()).next().transpose()?;
        Ok((reader.tree(id, row)?, found.and_then(|row| row.puzzle.id)))
    };
    let (tree, puzzle_id) = visit.read(read).await?;
    let tree = tree.ok_or_else(|| Refusal::missing(format!("row {row} of job {id} has no tree")))?;
    attachment(&visit, id, format!("-tree-{row}.json"), move |out| tree.write(puzzle_id.as_deref(), out))
        .await
}

pub(crate) async fn games(
    visit: Visit,
    Path(id): Path<u64>,
    Query(wanted): Query<Wanted>,
) -> Answer<Response> {
    let games = visit.games(id).await?;
    let format = wanted.format.to_ascii_lowercase();
    let write_game: fn(&_, &_, &mut Pipe) -> io::Result<()> = match (&*format, wanted.game) {
        ("pgn", _) => |game, players, out| write_pgn(game, players, out),
        ("jsonl", _) => |game, players, out| write_jsonl(game, players, out),
        ("gif", Some(_)) => |game, _, out| write_gif(game, out),
        _ => return Err(Refusal::invalid("the format is pgn or jsonl, or gif for one game")),
    };
    if let Some(number) = wanted.game {
        let (game, games) = visit.read(move || games.one(number).map(|game| (game, games))).await?;
        let write = move |out: &mut Pipe| write_game(&game, &games.players, out);
        return attachment(&visit, id, format!("-game-{number}.{format}"), write).await;
    }
    let write = move |out: &mut Pipe| {
        games.read(0..=games.numbers.start() - 1 + games.job.last_readable()).try_for_each(|played| {
            match played.map_err(io::Error::other)? {
                (_, PlayedGame::Finished(game)) => write_game(&game, &games.players, out),
                (_, PlayedGame::Failed(_)) => Ok(()),
            }
        })
    };
    attachment(&visit, id, format!(".{format}"), write).await
}

type Pipe = BufWriter<Pieces>;

struct Pieces(mpsc::Sender<io::Result<Vec<u8>>>);

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Ok(bytes.into())).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// If anything fails, the connection is broken off, so that a part cannot pass for the whole.
async fn attachment(
    visit: &Visit,
    job: u64,
    suffix: String,
    write: impl FnOnce(&mut Pipe) -> io::Result<()> + Send + 'static,
) -> Answer<Response> {
    let (watched, (sender, pieces)) = (visit.watch(JobId(job)).await?, mpsc::channel(2));
    tokio::task::spawn_blocking(move || {
        let mut out = BufWriter::with_capacity(PIECE_BYTES, Pieces(sender.clone()));
        let written = write(&mut out).and_then(|()| out.flush());
        // A job that is deleted meanwhile seems only to have fewer results.
        if let Err(error) = written.and(watched.has_changed().map_err(io::Error::other)) {
            sender.blocking_send(Err(error)).ok();
        }
    });
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"job-{job}{suffix}\"")),
    ];
    Ok((headers, Body::from_stream(ReceiverStream::new(pieces))).into_response())
}
