//! Reads a mine job's inputs, and sends them no faster than the workers mine them.

use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use plymill_job_api::{Job, JobId};
use plymill_job_mine::{Blocks, ReadGame};
use plymill_puzzles::{GameReader, ReadError};

use crate::client::Jobs;
use crate::records::{files_below, is_stdin};
use crate::upload::Sent;
use crate::{Client, Error, InputError, follow};

/// How many blocks may wait in the store: so many, or so many for each thread of the cluster.
const WAITING_BLOCKS: u64 = 256;
const WAITING_BLOCKS_PER_THREAD: u64 = 8;

pub(crate) type Games = Box<dyn Iterator<Item = ReadGame> + Send>;

enum Source {
    Pipe(Box<GameReader>),
    /// It is opened when its turn comes, so that thousands can be named at once.
    File {
        path: PathBuf,
        bytes: u64,
    },
}

/// Fails if an input that is named cannot be read. A file in a folder gives a row instead.
pub(crate) fn open(
    base: &Path,
    paths: &[PathBuf],
    encoding: Option<&'static Encoding>,
) -> Result<Games, InputError> {
    let file = |path: PathBuf| Source::File {
        bytes: base.join(&path).metadata().map_or(0, |file| file.len()),
        path,
    };
    let mut sources = Vec::new();
    for path in paths {
        if is_stdin(path) {
            sources.push(Source::Pipe(GameReader::of_stream("stdin", io::stdin(), encoding)?.into()));
        } else if base.join(path).is_dir() {
            sources.extend(files_below(base, path)?.into_iter().map(file));
        } else {
            let reader = GameReader::open_in(base, path, encoding)?;
            sources.push(if base.join(path).is_file() {
                file(path.clone())
            } else {
                Source::Pipe(reader.into())
            });
        }
    }
    let size = |source: &Source| if let Source::File { bytes, .. } = source { Some(*bytes) } else { None };
    let total: Option<u64> = sources.iter().map(size).sum();
    let base = base.to_owned();
    let mut passed = 0;
    Ok(Box::new(sources.into_iter().flat_map(move |source| {
        let before = passed;
        passed += size(&source).unwrap_or(0);
        let reader = match source {
            Source::Pipe(reader) => Ok(*reader),
            Source::File { path, .. } => GameReader::open_in(&base, &path, encoding),
        };
        games_of(reader, before, total)
    })))
}

/// The input has `total` bytes, of which so many come `before` this file.
fn games_of(reader: Result<GameReader, ReadError>, before: u64, total: Option<u64>) -> Games {
    let share = move |read: Option<u64>| Some((before + read?) as f64 / total?.max(1) as f64);
    match reader {
        Ok(mut reader) => Box::new(std::iter::from_fn(move || {
            Some(ReadGame { text: reader.next()?, share_read: share(reader.bytes_read()) })
        })),
        Err(error) => {
            Box::new(std::iter::once(ReadGame { text: error.into_game_text(), share_read: share(Some(0)) }))
        }
    }
}

/// As [`Inputs::upload`](crate::Inputs::upload).
pub(crate) async fn upload(games: Games, client: &Client, job: &Job) -> Result<(), Error> {
    let mut blocks = Blocks::new(job.id, job.chunks, job.total, games);
    let mut sent = Sent::to(job);
    let (mut waiting, mut room) = (job.total - job.done, WAITING_BLOCKS);
    while let Some(chunk) = blocks.next().await? {
        if waiting >= room {
            room = wait_for_workers(client, job.id).await?;
        }
        let count = chunk.blocks.len();
        let append = async |mut jobs: Jobs, request| jobs.append_games(request).await;
        let now = client.call_for_job(Some(job.id), chunk, append).await?;
        if sent.add_chunk(count, &now).is_break() {
            return Ok(());
        }
        waiting = now.total - now.done;
    }
    sent.seal(client, blocks.are_incomplete()).await
}

/// Gives how many blocks may wait, once a good deal fewer do.
async fn wait_for_workers(client: &Client, job: JobId) -> Result<u64, Error> {
    let threads: u64 = client.cluster().await?.workers.iter().map(|worker| u64::from(worker.threads)).sum();
    let room = WAITING_BLOCKS.max(threads * WAITING_BLOCKS_PER_THREAD);
    follow::until(client, job, |job| job.total - job.done <= room / 4 * 3).await?;
    Ok(room)
}
