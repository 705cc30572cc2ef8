//! The planner alone, with one searcher that answers in slices of a few nodes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use plymill_job_api::{Capacity, PartId};
use plymill_mate::{Control, Searcher, Table};

use super::*;

const HARD: &str = "r1bqkb1r/pppp1ppp/2n2n2/4p3/2B1P3/5N2/PPPP1PPP/RNBQK2R w KQkq -";

fn planner() -> SolvePlanner {
    let spec = v1::SolveSpec { mate: Some(12), seconds: Some(0.0), ..Default::default() };
    SolvePlanner::new(&spec, Default::default()).unwrap()
}

fn input(earlier: Option<v1::Verdict>) -> Vec<u8> {
    v1::Puzzle { fen: HARD.into(), earlier, ..Default::default() }.encode_to_vec()
}

#[test]
fn an_answer_to_a_widely_split_search_writes_and_offers_little() {
    const ANSWERS: usize = 6000;
    let mut planner = planner();
    let mut searcher = Searcher::new(Arc::new(Table::new(16 << 20, 1)));
    let source = Source {
        worker: Some(WorkerId(1)),
        capacity: Capacity { threads: 1024, workers: 1, has_idle: true },
    };
    let mut step = planner.open(1, &input(None), None).unwrap();
    let mut waiting = VecDeque::<PartId>::new();
    let mut record = Vec::new();
    let (mut written, mut offered) = (0, 0);
    for _ in 0..ANSWERS {
        match step {
            Step::Open(offers) => {
                offered += offers.len();
                waiting = offers.iter().map(|offer| offer.part).collect();
                waiting.rotate_left(written % offers.len());
            }
            Step::Unchanged { except } => waiting.retain(|part| Some(*part) != except),
            _ => panic!("it builds no tree"),
        }
        waiting.rotate_left(1);
        let unit = UnitId { item: 1, part: waiting[0] };
        let Question::Mate(question) = planner.question(unit, WorkerId(1)) else { panic!("it is a search") };
        let question = v1::MateQuestion { nanoseconds: u64::MAX, nodes: Some(150), ..question };
        let mut answer = searcher.answer(&wire::decode_question(&question).unwrap(), &Control::default());
        answer.time = Duration::from_secs(1);
        step = planner.accept(unit, Report::on_trust(wire::encode_answer(&answer)), source).unwrap();
        assert!(!matches!(step, Step::Finished(_)), "the search is far from over");
        match planner.progress(1).unwrap() {
            Progress::Replace(sum) => (written, record) = (written + sum.len(), sum),
            Progress::Append(entry) => (written, record) = (written + entry.len(), [record, entry].concat()),
        }
    }
    assert!(
        waiting.len() > 1000 && record.len() > 1 << 16,
        "{} units, {} bytes",
        waiting.len(),
        record.len()
    );
    assert!(written / ANSWERS < 2000 && offered / ANSWERS < 250, "{written} bytes, {offered} offers");

    let mut resumed = self::planner();
    resumed.open(1, &input(None), Some(&record)).unwrap();
    let [before, after] = [planner, resumed].map(|planner| planner.open[&1].standing(1));
    assert_eq!((after.nodes, after.no_mate_within), (before.nodes, before.no_mate_within));
    assert!(after.units > 1000);
}

#[test]
fn a_row_of_the_first_release_gives_a_head_start_and_a_false_one_gives_none() {
    let opened = |no_mate_within| {
        let mut planner = planner();
        planner.open(1, &input(Some(v1::Verdict { no_mate_within, ..Default::default() })), None).unwrap();
        (planner.has_head_start(1), planner.open[&1].standing(1).no_mate_within)
    };
    assert_eq!([Some(4), Some(200), None].map(opened), [(true, 4), (false, 0), (false, 0)]);
}
