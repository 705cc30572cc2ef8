//! What a shared search asks, and when.

use std::sync::Arc;

use shakmaty::CastlingMode;
use shakmaty::fen::Fen;

use super::*;
use crate::{Control, Searcher, Table};

const MANY: Capacity = Capacity { threads: 64, workers: 1, has_idle: true };

fn searcher() -> Searcher {
    Searcher::new(Arc::new(Table::new(4 << 20, 1)))
}

/// A mate in five with several keys.
fn cooked() -> Problem {
    let position = "8/8/8/4k3/8/8/8/KQ5R w - -".parse::<Fen>().unwrap();
    Problem::new(position.into_position(CastlingMode::Standard).unwrap(), Mover::Attacks, Some(6), Goal::Keys)
}

/// A plan that knows the shortest distance, and of the fastest keys only the last.
fn with_last_key_known(limits: Limits, searcher: &mut Searcher) -> Plan {
    let problem = cooked();
    let solution = searcher.solve(&problem).0;
    let fastest: Vec<_> = solution.keys.iter().filter(|key| Some(key.mate_in) == solution.mate_in).collect();
    let [_, .., last] = fastest[..] else { panic!("it has one fastest key") };
    let known = Knowledge::of_solution(&problem, solution.no_mate_within, &[(last.played, last.mate_in)]);
    let mut plan = Plan::new(problem, limits, Split::Always);
    plan.stage.split_among(MANY.threads as u32);
    plan.resume(&[Answer { known, ..plan.progress() }]).unwrap();
    plan
}

fn is_for_line(plan: &Plan, wanted: &Wanted) -> bool {
    wanted.part == Part::Line || plan.stage.line_has(&wanted.path)
}

#[test]
fn a_line_that_is_sought_early_gives_way_to_that_of_an_earlier_key() {
    let expected = searcher().solve(&cooked()).0;
    let (mut split, mut found) = (false, false);
    for head_start in [0, 1, 5, 40, usize::MAX] {
        let mut plan = with_last_key_known(Limits::default(), &mut searcher());
        let mut searcher = searcher();
        let mut answer = |plan: &mut Plan, wanted: Wanted, nodes| {
            let mut question = plan.question(&wanted);
            question.slice = Slice { time: Duration::MAX, nodes: Some(nodes) };
            plan.accept(&wanted, &searcher.answer(&question, &Control::default()), MANY).unwrap();
            plan.reconsider();
        };
        for _ in 0..head_start {
            let for_line = plan.wanted().iter().find(|wanted| is_for_line(&plan, wanted));
            let Some(wanted) = for_line.cloned() else { break };
            answer(&mut plan, wanted, 300);
        }
        split |= plan.stage.is_on_line();
        found |= !plan.known().line.is_empty();
        while let Some(wanted) = plan.wanted().first().cloned() {
            answer(&mut plan, wanted, 10_000);
        }
        assert_eq!(plan.solution(), expected, "{head_start}");
    }
    assert!(split && found);
}

#[test]
fn under_a_limit_the_line_waits_for_the_keys() {
    let plan = with_last_key_known(Limits { nodes: Some(1 << 40), time: None }, &mut searcher());
    assert!(!plan.wanted().is_empty() && plan.wanted().iter().all(|wanted| !is_for_line(&plan, wanted)));
}

#[test]
fn questions_are_worked_out_anew_before_half_of_them_are_settled() {
    for (questions, threads) in [(1, 64), (2, 64), (40, 2), (40, 4000), (96, 64), (5000, 64)] {
        let mut pace = Pace::new(questions);
        let capacity = Capacity { threads, workers: 1, has_idle: false };
        let passed = (0..questions).take_while(|_| pace.lets_pass(false, true, capacity)).count();
        assert!(
            2 * passed < questions && (passed > 0) == (questions.min(threads) > 2),
            "{questions} {threads}"
        );
    }
}

#[test]
fn an_ending_is_split_only_when_its_tables_have_had_time_to_be_built() {
    let position = crate::testing::parse("8/8/8/3k4/8/8/8/KBN5 w - -");
    let problem = Problem::new(position, plymill_chess::Mover::Attacks, None, Goal::Keys);
    let mut plan = Plan::new(problem, Limits::default(), Split::Auto);
    for (time, is_split) in [(BUILDING_TIME / 2, false), (BUILDING_TIME, true)] {
        let wanted = plan.wanted()[0].clone();
        let answer = Answer { time, ..plan.progress() };
        plan.accept(&wanted, &answer, Capacity { threads: 64, workers: 64, has_idle: true }).unwrap();
        assert_eq!(plan.is_split(), is_split);
    }
}
