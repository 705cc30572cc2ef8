//! Follows a job: its state, its rows or its games. A stream that breaks goes on where it was.

use std::cell::Cell;
use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::RangeInclusive;

use plymill_job_api::{Job, JobId, JobState};
use plymill_job_games::PlayedGame;
use plymill_pawnwars::Game;
use plymill_proto::v1;

use crate::client::{Jobs, selector};
use crate::{Client, Error, Notice};

/// Shows `see` the job after each change, and gives it once it has ended.
pub async fn until_ended(client: &Client, job: JobId, mut see: impl FnMut(&Job)) -> Result<Job, Error> {
    until(client, job, |job| {
        see(job);
        false
    })
    .await
}

/// Gives the job once it has ended or `is_enough`.
pub(crate) async fn until(
    client: &Client,
    job: JobId,
    mut is_enough: impl FnMut(&Job) -> bool,
) -> Result<Job, Error> {
    let mut latest = Job::default();
    // A stream shows nothing older than what was seen before it was opened.
    let before = Cell::new(None);
    let open = async |mut jobs: Jobs, request| {
        before.set(client.seen(job));
        jobs.watch_job(request).await
    };
    let look = async |job: v1::Job, _: &mut _| {
        latest = client.recognise(job)?;
        before.get().map_or(Ok(()), |before| before.check_input_of(&latest))?;
        Ok(if is_enough(&latest) { Break(()) } else { Continue(()) })
    };
    client.stream(Some(job), selector(job), open, look).await?;
    Ok(latest)
}

pub fn fail_if_unsuccessful(job: &Job) -> Result<(), Error> {
    match job.state {
        JobState::Cancelled => Err(Error::JobCancelled(job.id)),
        JobState::Failed => Err(Error::JobFailed(job.id, job.failure.clone().unwrap_or_default())),
        JobState::Running | JobState::Paused | JobState::Done => Ok(()),
    }
}

#[derive(Clone, Copy)]
pub struct RowsWanted {
    /// Or else they end at the first that is not ready.
    pub wait: bool,
    pub trees: bool,
}

/// Passes `take` the job's rows in order, as batches for a `RowDecoder`.
pub async fn rows(
    client: &Client,
    job: JobId,
    wanted: RowsWanted,
    mut take: impl AsyncFnMut(v1::RowBatch) -> Result<(), Error>,
) -> Result<(), Error> {
    let request = v1::StreamRowsRequest { job: job.0, after: 0, no_wait: !wanted.wait, trees: wanted.trees };
    let open = async |mut jobs: Jobs, request| jobs.stream_rows(request).await;
    let read = async |batch: v1::RowBatch, request: &mut v1::StreamRowsRequest| {
        request.after = batch.rows.last().map_or(request.after, |row| row.index);
        take(batch).await.map(Continue)
    };
    client.stream(Some(job), request, open, read).await
}

/// The same for a problem job, as batches for its own `RowDecoder`.
pub async fn problem_rows(
    client: &Client,
    job: JobId,
    wait: bool,
    mut take: impl AsyncFnMut(v1::ProblemRowBatch) -> Result<(), Error>,
) -> Result<(), Error> {
    let request = v1::StreamRowsRequest { job: job.0, no_wait: !wait, ..Default::default() };
    let open = async |mut jobs: Jobs, request| jobs.stream_problem_rows(request).await;
    let read = async |batch: v1::ProblemRowBatch, request: &mut v1::StreamRowsRequest| {
        request.after = batch.rows.last().map_or(request.after, |row| row.index);
        take(batch).await.map(Continue)
    };
    client.stream(Some(job), request, open, read).await
}

/// The same for a mine job, until `take` has had enough.
/// Unless it is to `wait`, the rows end at the first block that is not ready.
pub async fn finds(
    client: &Client,
    job: JobId,
    wait: bool,
    mut take: impl AsyncFnMut(v1::RowBatch) -> Result<ControlFlow<()>, Error>,
) -> Result<(), Error> {
    let request = v1::StreamFindsRequest { job: job.0, after: 0, no_wait: !wait };
    let open = async |mut jobs: Jobs, request| jobs.stream_finds(request).await;
    let (mut index, mut taken) = (0, (0, 0));
    let read = async |v1::FindBatch { block, offset, rows }, request: &mut v1::StreamFindsRequest| {
        // A stream that broke starts its block again.
        request.after = block.saturating_sub(1);
        let mut batch = v1::RowBatch::default();
        for (place, row) in (offset.saturating_add(1)..).map(|place| (block, place)).zip(rows) {
            if place > taken {
                (index, taken) = (index + 1, place);
                batch.rows.push(v1::Row { index, ..row });
            }
        }
        take(batch).await
    };
    client.stream(Some(job), request, open, read).await
}

/// Passes `take` the job's games with these numbers, in order, up to the first that is not ready.
pub async fn games(
    client: &Client,
    job: JobId,
    numbers: RangeInclusive<u64>,
    mut take: impl FnMut(&Game) -> io::Result<()>,
) -> Result<(), Error> {
    let request =
        v1::StreamGamesRequest { job: job.0, after: numbers.start().saturating_sub(1), no_wait: true };
    let open = async |mut jobs: Jobs, request| jobs.stream_games(request).await;
    let read = async |batch: v1::GameBatch, request: &mut v1::StreamGamesRequest| {
        for stored in batch.games {
            let number = stored.number;
            request.after = number;
            if numbers.contains(&number) {
                match PlayedGame::of(stored).map_err(|cause| Error::DamagedGame { job, number, cause })? {
                    PlayedGame::Finished(game) => take(&game).map_err(Error::Output)?,
                    PlayedGame::Failed(cause) => client.notify(Notice::GameFailed { number, cause }),
                }
            }
        }
        // Batches may always be ready, and the caller's other futures must still get their turn.
        tokio::task::yield_now().await;
        Ok(if request.after >= *numbers.end() { Break(()) } else { Continue(()) })
    };
    client.stream(Some(job), request, open, read).await
}
