//! Replays and mines the games of a block, for one slice of time.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use plymill_chess::after;
use plymill_job_api::{
    Answer, Answers, Control, Lease, Question, Resources, RunError, Runner, RunnerFactory,
};
use plymill_mate::{Combination, Miner, Mining};
use plymill_proto::v1;
use plymill_puzzles::{GameText, OtherVariant, Row};
use prost::Message;
use shakmaty::{ByColor, Position};

use crate::finds::{NumberedGame, row_between_games};
use crate::packing::unpack;
use crate::{blocks, own_settings, settings};

const SLICE_TIME: Duration = Duration::from_secs(1);
/// Of rows, so that an answer fits in a message.
const SLICE_BYTES: usize = 1 << 20;
/// The searches are shallow, and gain nothing from more.
const LARGEST_TABLE: usize = 16 << 20;

pub(crate) fn factory(Resources { threads, memory, .. }: Resources) -> RunnerFactory {
    let table_bytes = (memory / threads.max(1)).min(LARGEST_TABLE);
    Box::new(move || Box::new(BlockMiner(Miner::new(table_bytes))))
}

struct BlockMiner(Miner);

impl Runner for BlockMiner {
    fn run(&mut self, lease: &Lease, answers: &mut Answers) -> Result<(), RunError> {
        lease.answer_in_order(answers, |question| {
            let Question::Mine(question) = question else { return Err(RunError::unknown_question()) };
            let answer = mine(&mut self.0, own_settings(lease.spec), question, lease.control, SLICE_TIME)?;
            Ok(answer.map(Answer::Mine))
        })
    }
}

/// `None` if it was cancelled before it got anywhere.
pub(crate) fn mine(
    miner: &mut Miner,
    spec: &v1::MineSpec,
    question: &v1::MineQuestion,
    control: &Control,
    time: Duration,
) -> Result<Option<v1::MineAnswer>, RunError> {
    let block = question.block.as_ref().ok_or_else(RunError::unknown_question)?;
    let v1::GameTexts { texts } = unpack(&block.packed).map_err(RunError::new)?;
    if texts.iter().filter(|text| !text.pgn.is_empty()).count() != block.games as usize {
        return Err(RunError::new("the block has another number of games than it states"));
    }
    let start = Cursor::decode(question.start.unwrap_or_default());
    let mut slice = Slice {
        miner,
        spec,
        mining: settings::mining(spec)?,
        control,
        deadline: Instant::now() + time,
        cursor: start,
        answer: v1::MineAnswer::default(),
        counts: v1::MineCounts::default(),
        bytes: 0,
    };
    let is_whole = slice.mine_texts(texts.into_iter().map(blocks::decode), block.first_game).is_continue();
    let next = (!is_whole).then(|| slice.cursor.encode());
    Ok((is_whole || slice.cursor != start).then_some(v1::MineAnswer {
        counts: Some(slice.counts),
        next,
        ..slice.answer
    }))
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Cursor {
    text: usize,
    ply: usize,
    combinations: ByColor<Combination>,
}

impl Cursor {
    fn decode(v1::MineCursor { text, ply, white_has_puzzle, black_has_puzzle }: v1::MineCursor) -> Self {
        let sides = ByColor { white: white_has_puzzle, black: black_has_puzzle };
        let combinations = sides.map(|has_puzzle| Combination { has_puzzle });
        Self { text: text as usize, ply: ply as usize, combinations }
    }

    fn encode(self) -> v1::MineCursor {
        v1::MineCursor {
            text: self.text as u32,
            ply: self.ply as u32,
            white_has_puzzle: self.combinations.white.has_puzzle,
            black_has_puzzle: self.combinations.black.has_puzzle,
        }
    }
}

struct Slice<'a> {
    miner: &'a mut Miner,
    spec: &'a v1::MineSpec,
    mining: Mining,
    control: &'a Control,
    deadline: Instant,
    /// All before it is in the answer.
    cursor: Cursor,
    answer: v1::MineAnswer,
    counts: v1::MineCounts,
    bytes: usize,
}

impl Slice<'_> {
    fn mine_texts(&mut self, texts: impl Iterator<Item = GameText>, first_game: u64) -> ControlFlow<()> {
        let mut number = first_game;
        for (at, text) in texts.enumerate() {
            let is_game = !text.pgn.is_empty();
            if at == self.cursor.text {
                if self.bytes >= SLICE_BYTES {
                    return Break(());
                } else if is_game {
                    self.mine_game(number, &text)?;
                } else if let Some(row) = row_between_games(&text) {
                    self.keep(row);
                }
                self.counts.games += u64::from(is_game);
                self.cursor = Cursor { text: at + 1, ..Cursor::default() };
            }
            number = number.saturating_add(is_game.into());
        }
        Continue(())
    }

    fn mine_game(&mut self, number: u64, text: &GameText) -> ControlFlow<()> {
        let game = match text.replay() {
            Ok(game) => NumberedGame { number, text, game },
            Err(OtherVariant) => {
                self.counts.other_variants += 1;
                return Continue(());
            }
        };
        let is_wanted =
            |side| self.spec.player.as_ref().is_none_or(|player| game.game.is_played_by(side, player));
        let sides = ByColor::new_with(is_wanted);
        if !sides.white && !sides.black {
            self.counts.without_player += 1;
            return Continue(());
        }
        let (mut previous, mut position) = (None, game.game.start.clone());
        for (ply, &played) in game.game.moves.iter().enumerate() {
            if ply >= self.cursor.ply && *sides.get(position.turn()) {
                let combination = self.cursor.combinations.get_mut(position.turn());
                let Ok(chance) = self.miner.mine(&position, played, self.mining, combination, self.control)
                else {
                    return Break(());
                };
                if let Some(chance) = chance.filter(|chance| chance.missed || !self.spec.missed) {
                    self.keep(game.row_of_chance(ply, previous.as_ref(), &position, chance));
                }
                self.counts.positions += 1;
                self.cursor.ply = ply + 1;
                if self.bytes >= SLICE_BYTES || Instant::now() >= self.deadline {
                    return Break(());
                }
            }
            let next = after(&position, played);
            previous = Some(std::mem::replace(&mut position, next));
        }
        game.game.fault.iter().for_each(|fault| self.keep(game.row_of_fault(fault)));
        Continue(())
    }

    fn keep(&mut self, row: Row) {
        let row = plymill_rows::encode_row(row);
        self.bytes += row.encoded_len();
        self.answer.rows.push(row);
    }
}
