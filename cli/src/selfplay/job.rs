//! Creates a self-play job, and streams its games. It knows nothing of flags or folders.

use std::ops::RangeInclusive;

use plymill_pawnwars::{Game, Settings};
use plymill_proto::PIECE_BYTES;
use plymill_proto::v1::{self, job_spec::Kind, stored_game::Outcome};
use tokio::sync::Notify;
use tonic::Request;

use super::Openings;
use crate::cluster::{Client, Jobs};
use crate::exit::{Exit, note};
use crate::network_file::NetworkFile;

/// Well within a message, at under 100 bytes each.
const OPENINGS_PER_MESSAGE: usize = 10_000;

/// Games to be played.
pub(crate) struct Order<'a> {
    /// Without its spec.
    pub request: v1::CreateJobRequest,
    pub settings: &'a Settings,
    pub network: Option<&'a NetworkFile>,
    pub openings: &'a Openings,
    pub first_game: u64,
    pub games: u64,
}

pub(crate) async fn create(client: &Client, order: Order<'_>) -> Result<v1::Job, Exit> {
    let Order { request, settings, network, openings, first_game, games } = order;
    let spec = v1::SelfPlaySpec {
        settings: Some(settings.into()),
        first_game,
        games,
        network: network.map(|network| network.hash.clone()).unwrap_or_default(),
        openings: openings.count(),
    };
    let upload = async |mut jobs: Jobs, request: Request<Vec<_>>| {
        jobs.create_self_play_job(request.map(tokio_stream::iter)).await
    };
    client.call(messages(request, Kind::SelfPlay(spec), network.as_slice(), openings), upload).await
}

/// What creates a job that plays games. It has up to two `networks`, which differ.
pub(crate) fn messages(
    request: v1::CreateJobRequest,
    kind: Kind,
    networks: &[&NetworkFile],
    openings: &Openings,
) -> Vec<v1::GamesUpload> {
    let job = v1::CreateJobRequest { spec: Some(v1::JobSpec { kind: Some(kind) }), ..request };
    let pieces = |at: usize| networks.get(at).into_iter().flat_map(|file| file.bytes.chunks(PIECE_BYTES));
    let fens: Vec<String> = openings.fens().collect();

    let blank = v1::GamesUpload::default;
    let mut messages = vec![v1::GamesUpload { job: Some(job), ..blank() }];
    messages.extend(pieces(0).map(|piece| v1::GamesUpload { network: piece.into(), ..blank() }));
    messages.extend(pieces(1).map(|piece| v1::GamesUpload { second_network: piece.into(), ..blank() }));
    messages.extend(
        fens.chunks(OPENINGS_PER_MESSAGE).map(|fens| v1::GamesUpload { openings: fens.into(), ..blank() }),
    );
    messages
}

/// Passes `take` the job's games with these numbers, in order, up to the first that is not ready.
pub(crate) async fn games(
    client: &Client,
    job: u64,
    numbers: RangeInclusive<u64>,
    mut take: impl FnMut(Game) -> Result<(), Exit>,
) -> Result<(), Exit> {
    let enough = Notify::new();
    let request = v1::StreamGamesRequest { job, after: numbers.start().saturating_sub(1), no_wait: true };
    let open = async |mut jobs: Jobs, request| jobs.stream_games(request).await;
    let read = async |batch: v1::GameBatch, request: &mut v1::StreamGamesRequest| {
        for v1::StoredGame { number, outcome } in batch.games {
            request.after = number;
            match outcome.filter(|_| numbers.contains(&number)) {
                Some(Outcome::Record(record)) => {
                    let damaged =
                        |error| Exit::Failed(format!("game {number} of job {job} is damaged: {error}"));
                    take(Game::decode(&record).map_err(damaged)?)?;
                }
                Some(Outcome::Failure(cause)) => {
                    note(format_args!("Game {number} could not be played: {cause:?}"))
                }
                None => {}
            }
        }
        if request.after >= *numbers.end() {
            enough.notify_one();
        }
        // Batches may always be ready, and Ctrl-C must still get its turn.
        tokio::task::yield_now().await;
        Ok(())
    };
    tokio::select! {
        biased;
        () = enough.notified() => Ok(()),
        outcome = client.stream(request, open, read) => outcome,
    }
}
