//! Gathers a stream of games into the blocks and chunks that a job is filled with.

use std::thread::{self, JoinHandle};

use plymill_job_api::JobId;
use plymill_proto::v1::{self, game_text};
use plymill_puzzles::{GameText, Rejection};
use prost::Message;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::task;

use crate::packing::pack;

/// The first blocks are small, so that a few hundred games keep many threads busy. A block holds a
/// fixed share of the games before it, within these bounds.
const BLOCK_TEXTS: (u64, u64) = (8, 128);
const GAMES_BEFORE_PER_TEXT: u64 = 32;
const BLOCK_BYTES: usize = 512 << 10;
const CHUNK_BYTES: usize = 1 << 20;
/// Blocks that are being packed, each on a thread of its own, or that wait to be sent.
const BLOCKS_AHEAD: usize = 16;

pub struct ReadGame {
    pub text: GameText,
    /// The share of all the input up to here, if that is known.
    pub share_read: Option<f64>,
}

/// The games are read on a thread of their own. The same games always give the same blocks.
pub struct Blocks {
    job: JobId,
    sent: u64,
    blocks: mpsc::Receiver<task::JoinHandle<v1::GameBlock>>,
    reader: JoinHandle<Option<()>>,
}

impl Blocks {
    /// The job has so many chunks and blocks already.
    pub fn new(
        job: JobId,
        chunks: u64,
        held: u64,
        games: impl Iterator<Item = ReadGame> + Send + 'static,
    ) -> Self {
        let (sender, receiver) = mpsc::channel(BLOCKS_AHEAD);
        let runtime = Handle::current();
        let reader = thread::spawn(move || {
            cut(games).skip(held as usize).try_for_each(|(block, texts)| {
                let packing = runtime.spawn_blocking(move || v1::GameBlock { packed: pack(&texts), ..block });
                sender.blocking_send(packing).ok()
            })
        });
        Self { job, sent: chunks, blocks: receiver, reader }
    }

    /// Waits for one block, and takes with it those that have been read.
    pub async fn next(&mut self) -> Result<Option<v1::AppendGamesRequest>, task::JoinError> {
        let mut next = self.blocks.recv().await;
        let (mut blocks, mut bytes) = (Vec::new(), 0);
        while let Some(packing) = next {
            let block = packing.await?;
            bytes += block.encoded_len();
            blocks.push(block);
            next = (bytes < CHUNK_BYTES && blocks.len() < BLOCKS_AHEAD)
                .then(|| self.blocks.try_recv().ok())
                .flatten();
        }
        let chunk = self.sent;
        self.sent += 1;
        Ok((!blocks.is_empty()).then_some(v1::AppendGamesRequest { job: self.job.0, chunk, blocks }))
    }

    /// After the last chunk: whether the reader broke off.
    pub fn are_incomplete(self) -> bool {
        self.reader.join().is_err()
    }
}

/// Each block is still without its texts.
pub(crate) fn cut(
    games: impl Iterator<Item = ReadGame>,
) -> impl Iterator<Item = (v1::GameBlock, v1::GameTexts)> {
    let mut games = games.fuse();
    let mut before = 0;
    std::iter::from_fn(move || {
        let most = (before / GAMES_BEFORE_PER_TEXT).clamp(BLOCK_TEXTS.0, BLOCK_TEXTS.1) as usize;
        let mut block = v1::GameBlock { first_game: before + 1, ..v1::GameBlock::default() };
        let (mut texts, mut bytes) = (Vec::new(), 0);
        while texts.len() < most
            && bytes < BLOCK_BYTES
            && let Some(ReadGame { text, share_read }) = games.next()
        {
            block.games += u32::from(!text.pgn.is_empty());
            block.share_read = share_read.unwrap_or(0.0);
            let text = encode(text);
            bytes += text.encoded_len();
            texts.push(text);
        }
        let first = texts.first()?;
        block.source = source(&first.file, first.line);
        before += u64::from(block.games);
        Some((block, v1::GameTexts { texts }))
    })
}

/// As a row names its place.
pub fn source(file: &str, line: u64) -> String {
    if line == 0 { file.to_owned() } else { format!("{file}:{line}") }
}

fn encode(GameText { file, line, pgn, rejection }: GameText) -> v1::GameText {
    let rejection = rejection.map(|rejection| match rejection {
        Rejection::Invalid(cause) => game_text::Rejection::Invalid(cause),
        Rejection::Skipped(cause) => game_text::Rejection::Skipped(cause),
    });
    v1::GameText { file, line, pgn, rejection }
}

pub(crate) fn decode(v1::GameText { file, line, pgn, rejection }: v1::GameText) -> GameText {
    let rejection = rejection.map(|rejection| match rejection {
        game_text::Rejection::Invalid(cause) => Rejection::Invalid(cause),
        game_text::Rejection::Skipped(cause) => Rejection::Skipped(cause),
    });
    GameText { file, line, pgn, rejection }
}
