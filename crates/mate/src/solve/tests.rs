//! Holds whole solutions to a naive search, however the work is split, sliced and ordered.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use plymill_tree::moves_in_text_order;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Move, Position};

use super::problem::after;
use super::*;
use crate::testing::{naive_gets_mated, naive_mates, random_position};
use crate::{Control, Searcher, Table};

fn searcher() -> Searcher {
    Searcher::new(Arc::new(Table::new(1 << 20)))
}

fn problem(fen: &str, within: Option<u8>) -> Problem {
    let position = fen.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
    Problem::new(position, Mover::Attacks, within, Goal::Keys)
}

/// Each move's distance, if it is within `within`.
fn naive_distances(position: &Chess, mover: Mover, within: u8) -> Vec<(Move, Option<u8>)> {
    let distance = |next: Chess| {
        (1..=within).find(|&moves| match mover {
            Mover::Attacks => naive_gets_mated(&next, moves - 1),
            Mover::GetsMated => naive_mates(&next, moves),
        })
    };
    moves_in_text_order(position)
        .into_iter()
        .map(|played| (played, distance(after(position, played))))
        .collect()
}

fn naive_line(position: &Chess, mover: Mover, distance: u8) -> Vec<Move> {
    let distances = naive_distances(position, mover, distance);
    let Some(&(played, _)) = distances.iter().find(|(_, moves)| *moves == Some(distance)) else {
        return Vec::new();
    };
    let rest = match mover {
        Mover::Attacks => naive_line(&after(position, played), Mover::GetsMated, distance - 1),
        Mover::GetsMated => naive_line(&after(position, played), Mover::Attacks, distance),
    };
    [vec![played], rest].concat()
}

fn naive_solution(problem: &Problem, within: u8) -> Solution {
    let (position, mover) = (problem.position(), problem.mover());
    let mate_in = (1..=within).find(|&moves| match mover {
        Mover::Attacks => naive_mates(position, moves),
        Mover::GetsMated => naive_gets_mated(position, moves),
    });
    let mut keys = Vec::new();
    if let (Mover::Attacks, Some(distance)) = (mover, mate_in) {
        let distances = naive_distances(position, mover, problem.within().unwrap_or(distance));
        keys.extend(
            distances.into_iter().filter_map(|(played, moves)| Some(Key { played, mate_in: moves? })),
        );
        keys.sort_by_key(|key| key.mate_in);
        keys.truncate(if problem.goal() == Goal::Keys { usize::MAX } else { 1 });
    }
    Solution {
        mate_in,
        no_mate_within: mate_in.map_or(within, |moves| moves - 1),
        shortest: mate_in.is_some(),
        all_keys: mate_in.is_some() && problem.goal() == Goal::Keys,
        keys,
        line: mate_in.map_or_else(Vec::new, |distance| naive_line(position, mover, distance)),
    }
}

/// Runs a plan as a cluster might: several questions out at once, short slices, answers in any order.
fn run_in_disorder(mut plan: Plan, searcher: &mut Searcher, rng: &mut Rng) -> Plan {
    let mut asked: Vec<Question> = Vec::new();
    loop {
        let wanted = plan.wanted();
        let Some(pick) = rng.choice(&wanted) else { return plan };
        asked.retain(|question| wanted.iter().any(|wanted| wanted.part == question.part));
        if asked.iter().all(|question| question.part != pick.part) {
            asked.push(plan.question(pick.part));
        }
        if rng.bool() {
            let mut question = asked.swap_remove(rng.usize(..asked.len()));
            let nodes = 1 << rng.u32(2..16);
            question.slice.nodes = Some(question.slice.nodes.map_or(nodes, |share| share.min(nodes)));
            let answer = searcher.answer(&question, &Control::default());
            plan.accept(question.part, &answer, rng.bool()).unwrap();
        }
    }
}

#[test]
fn solutions_match_the_naive_search_however_they_are_split() {
    let mut rng = Rng::with_seed(1);
    let mut searcher = searcher();
    let (mut longer_mates, mut cooked, mut mated, mut unclaimed) = (0, 0, 0, 0);
    for _ in 0..1500 {
        let position = random_position(&mut rng);
        if position.legal_moves().is_empty() {
            continue;
        }
        let mover = if rng.u8(..3) == 0 { Mover::GetsMated } else { Mover::Attacks };
        let goal = [Goal::Keys, Goal::Keys, Goal::Shortest, Goal::Any][rng.usize(..4)];
        let within = if position.board().occupied().count() < 8 && mover == Mover::Attacks { 3 } else { 2 };
        let claimed = mover == Mover::GetsMated || rng.bool() || !naive_mates(&position, within);
        let problem = Problem::new(position, mover, claimed.then_some(within), goal);

        let expected = naive_solution(&problem, within);
        assert_eq!(searcher.solve(&problem).0, expected, "{problem:?}");
        for split in [Split::Auto, Split::Always, Split::Never] {
            let plan = Plan::new(problem.clone(), Limits::default(), split);
            let plan = run_in_disorder(plan, &mut searcher, &mut rng);
            assert_eq!((plan.solution(), plan.limit()), (expected.clone(), None), "{split:?} {problem:?}");
        }
        longer_mates += usize::from(expected.mate_in > Some(1));
        cooked += usize::from(expected.keys.len() > 1);
        mated += usize::from(mover == Mover::GetsMated && expected.mate_in.is_some());
        unclaimed += usize::from(!claimed);
    }
    let samples = [longer_mates, cooked, mated, unclaimed];
    assert!(samples.iter().all(|&count| count >= 10), "too few of a kind: {samples:?}");
}

#[test]
fn moves_are_ordered_by_their_uci_text() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..500 {
        let moves = moves_in_text_order(&random_position(&mut rng));
        assert!(moves.iter().map(|played| played.to_uci(CastlingMode::Standard).to_string()).is_sorted());
    }
}

/// Ra8 mates at once; settling every other move within twelve takes far longer.
const QUICK_MATE_AMONG_HARD_MOVES: &str = "6k1/1p3ppp/8/7q/2b5/8/1PP2PP1/R1B1K1N1 w - -";

#[test]
fn a_limit_keeps_the_mate_and_its_line() {
    for split in [Split::Always, Split::Never] {
        let limits = Limits { nodes: Some(200_000), time: None };
        let mut plan = Plan::new(problem(QUICK_MATE_AMONG_HARD_MOVES, Some(12)), limits, split);
        let mut searcher = searcher();
        while let Some(next) = plan.wanted().into_iter().min_by_key(|wanted| wanted.rank) {
            let answer = searcher.answer(&plan.question(next.part), &Control::default());
            plan.accept(next.part, &answer, false).unwrap();
        }
        let solution = plan.solution();
        assert_eq!(plan.limit(), Some(Limit::Nodes));
        assert_eq!((solution.mate_in, solution.line.len(), solution.all_keys), (Some(1), 1, false));
        assert!(plan.progress().nodes < 210_000, "{}", plan.progress().nodes);
    }
}

#[test]
fn a_limit_never_disproves_the_claim() {
    let start = problem("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -", Some(20));
    let plan = Plan::new(start, Limits { nodes: None, time: Some(Duration::from_millis(20)) }, Split::Auto);
    let plan = run_in_disorder(plan, &mut searcher(), &mut Rng::with_seed(3));
    assert_eq!(plan.limit(), Some(Limit::Time));
    assert!(plan.solution().mate_in.is_none() && plan.solution().no_mate_within < 20);
}

#[test]
fn a_hard_problem_splits_only_while_threads_are_idle() {
    for (policy, idle, splits) in
        [(Split::Auto, false, false), (Split::Auto, true, true), (Split::Never, true, false)]
    {
        let mut plan = Plan::new(problem(QUICK_MATE_AMONG_HARD_MOVES, Some(12)), Limits::default(), policy);
        let mut question = plan.question(Part::Whole);
        question.slice.nodes = Some(500);
        plan.accept(Part::Whole, &searcher().answer(&question, &Control::default()), idle).unwrap();
        assert_eq!(plan.wanted().len() > 1, splits);
    }
}

#[test]
fn impossible_answers_are_refused_and_change_nothing() {
    let mut plan = Plan::new(problem(QUICK_MATE_AMONG_HARD_MOVES, Some(1)), Limits::default(), Split::Never);
    let good = searcher().answer(&plan.question(Part::Whole), &Control::default());
    let quiet_move = plan.problem().root_moves()[0];
    let damaged = |damage: &dyn Fn(&mut Knowledge)| {
        let mut answer = good.clone();
        damage(&mut answer.known);
        answer
    };
    for (answer, fault) in [
        (damaged(&|known| known.moves.clear()), BadAnswer::WrongMoveCount),
        (damaged(&|known| known.moves[0].proved = Some(0)), BadAnswer::Contradiction),
        (damaged(&|known| known.moves[0].disproved = 9), BadAnswer::Contradiction),
        (damaged(&|known| known.line = vec![quiet_move]), BadAnswer::WrongLine),
    ] {
        let before = plan.progress().clone();
        assert_eq!(plan.accept(Part::Whole, &answer, false), Err(fault));
        assert_eq!(plan.progress(), &before);
    }
    plan.accept(Part::Whole, &good, false).unwrap();
    assert!(plan.wanted().is_empty());
}

#[test]
fn two_answers_vouch_only_for_what_both_have_shown() {
    let position = "kbK5/pp6/1P6/8/8/8/8/R7 w - -".parse::<shakmaty::fen::Fen>().unwrap();
    let position = position.into_position(shakmaty::CastlingMode::Standard).unwrap();
    let problem = Problem::new(position, Mover::Attacks, Some(2), Goal::Keys);
    let answer = |nodes| {
        let slice = Slice { time: Duration::MAX, nodes };
        let question =
            Question { problem: problem.clone(), known: Knowledge::new(&problem), part: Part::Whole, slice };
        Searcher::new(Arc::new(Table::new(1 << 20))).answer(&question, &Control::default())
    };
    let (whole, begun) = (answer(None), answer(Some(5)));
    assert_eq!(whole.common(&whole, &problem).unwrap(), whole);
    let common = whole.common(&begun, &problem).unwrap();
    assert!(common.unfinished && common.known == begun.known);

    let (mut no_mate, mut other_line) = (whole.clone(), whole.clone());
    no_mate.known.moves.fill(Bounds { disproved: 2, proved: None });
    no_mate.known.line.clear();
    other_line.known.line.pop();
    assert_eq!((whole.common(&no_mate, &problem), whole.common(&other_line, &problem)), (None, None));
    assert_eq!(no_mate.common(&begun, &problem).unwrap().known, begun.known);
}
