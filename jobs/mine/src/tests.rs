//! Drives the planner and the runner by hand, to hold slices, restarts and checks to their promises.

use std::time::Duration;

use plymill_job_api::{
    Capacity, Control, Finished, FinishedItem, PartId, Progress, Question, Source, Step, UnitId, WorkerId,
};
use plymill_mate::Miner;
use plymill_proto::v1;
use plymill_puzzles::GameReader;
use prost::Message;

use super::*;
use crate::packing::{pack, unpack};

const GAMES: &[u8] = include_bytes!("../../../examples/games.pgn");
const UNIT: UnitId = UnitId { item: 1, part: PartId(0) };
const SOURCE: Source =
    Source { worker: None, capacity: Capacity { threads: 1, workers: 1, has_idle: false } };
const SETTINGS: MineSpec = MineSpec { mate: Some(2), hunt: Some(4), all: false, missed: false, player: None };
const AMPLE: Duration = Duration::from_secs(3600);

fn second_block() -> Vec<u8> {
    let games =
        GameReader::of_stream("in", GAMES, None).unwrap().map(|text| ReadGame { text, share_read: None });
    let (block, texts) = blocks::cut(games).nth(1).unwrap();
    v1::GameBlock { packed: pack(&texts), ..block }.encode_to_vec()
}

fn opened(input: &[u8], progress: &[u8]) -> Box<dyn Planner> {
    let mut planner = Mine.planner(&spec(SETTINGS), None).unwrap();
    planner.open(1, input, Some(progress)).unwrap();
    planner
}

fn answer(planner: &mut dyn Planner, miner: &mut Miner, time: Duration) -> v1::MineAnswer {
    let Question::Mine(question) = planner.question(UNIT, WorkerId(1)) else { panic!("it mines") };
    runner::mine(miner, &SETTINGS, &question, &Control::default(), time).unwrap().unwrap()
}

fn accept(planner: &mut dyn Planner, answer: v1::MineAnswer) -> Result<Step, BadAnswer> {
    planner.accept(UNIT, Mine.verify(Answer::Mine(answer))?, SOURCE)
}

/// The planner is made anew from what was stored, after every slice.
fn mined_in_slices_of(time: Duration) -> (Finished, Summary) {
    let (input, mut progress, mut miner) = (second_block(), Vec::new(), Miner::new(1 << 20));
    loop {
        let mut planner = opened(&input, &progress);
        let answer = answer(&mut *planner, &mut miner, time);
        if let Step::Finished(finished) = accept(&mut *planner, answer).unwrap() {
            return (finished, planner.summary());
        }
        let Some(Progress::Append(more)) = planner.progress(1) else { panic!("a slice is stored") };
        progress.extend(more);
    }
}

fn rows_in(Finished { result, .. }: &Finished) -> Vec<v1::Row> {
    let slices = v1::MinedBlock::decode(&**result).unwrap().slices;
    slices.iter().flat_map(|slice| unpack::<v1::RowBatch>(&slice.packed).unwrap().rows).collect()
}

#[test]
fn a_block_that_is_resumed_at_every_position_gives_the_same_rows_and_counts() {
    let [whole, sliced] = [AMPLE, Duration::ZERO].map(mined_in_slices_of);
    assert!(rows_in(&whole.0).len() > 3 && sliced.0.result.len() > whole.0.result.len());
    assert_eq!((rows_in(&whole.0), &whole.1), (rows_in(&sliced.0), &sliced.1));

    let job = Job { spec: spec(SETTINGS), summary: Some(whole.1), total: 1, ..Job::default() };
    let mut checker = Mine.checker(&job).unwrap();
    let finished = |result| FinishedItem { item: 1, input: None, result, blob: None };
    assert!(!checker.summary_agrees());
    assert!(checker.result(finished(&[])).is_err() && checker.input(b"\x1a\x01x").is_err());
    assert!(checker.result(finished(&sliced.0.result)).is_ok() && checker.summary_agrees());
}

#[test]
fn an_answer_that_cannot_be_true_is_refused() {
    let mut planner = opened(&second_block(), &[]);
    let truth = answer(&mut *planner, &mut Miner::new(1 << 20), AMPLE);
    let lies: [fn(&mut v1::MineAnswer); 5] = [
        |answer| drop(answer.rows[0].verdict.as_mut().unwrap().line.pop()),
        |answer| answer.rows.swap(0, 1),
        |answer| answer.rows[0].puzzle.as_mut().unwrap().occasion.as_mut().unwrap().game = 1,
        |answer| answer.counts.as_mut().unwrap().games -= 1,
        |answer| answer.next = Some(v1::MineCursor::default()),
    ];
    for (number, lie) in lies.into_iter().enumerate() {
        let mut answer = truth.clone();
        lie(&mut answer);
        assert!(accept(&mut *planner, answer).is_err(), "lie {number}");
    }
    assert!(matches!(accept(&mut *planner, truth), Ok(Step::Finished(_))));
}

#[test]
fn a_block_that_is_given_up_says_which_games_are_missing() {
    let rows = rows_in(&opened(&second_block(), &[]).give_up(1, "it broke"));
    let verdict = rows[0].verdict.as_ref().unwrap();
    assert_eq!((rows.len(), verdict.status()), (1, v1::Status::Unknown));
    assert_eq!(verdict.message(), "8 games from game 9 on could not be mined: it broke");
}

#[test]
fn settings_past_the_limits_are_refused() {
    for (mate, hunt) in [(0, 0), (6, 8), (3, 31), (259, 0)] {
        assert!(
            Mine.planner(&spec(MineSpec { mate: Some(mate), hunt: Some(hunt), ..SETTINGS }), None).is_err()
        );
    }
}
