//! Holds whole solutions to a naive search, however the work is split, sliced and ordered.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use plymill_chess::{Mover, after, moves_in_text_order};
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Move, Position};

use super::*;
use crate::table::{Entry, Fact};
use crate::testing::{naive_gets_mated, naive_mates, random_position, samples};
use crate::{Control, Searcher, Table};

fn searcher() -> Searcher {
    Searcher::new(Arc::new(Table::new(1 << 20, 1)))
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
    let position = problem.position();
    let mover = problem.mover();
    let mate_in = (1..=within).find(|&moves| match mover {
        Mover::Attacks => naive_mates(position, moves),
        Mover::GetsMated => naive_gets_mated(position, moves),
    });
    let mut keys = Vec::new();
    if let (Mover::Attacks, Some(distance)) = (mover, mate_in) {
        let distances = naive_distances(position, mover, problem.within().unwrap_or(distance));
        keys.extend(
            distances.into_iter().filter_map(|(played, moves)| Some(KeyMove { played, mate_in: moves? })),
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

const WHOLE: Wanted = Wanted { path: Vec::new(), part: Part::Whole, rank: 0 };
const BUSY: Capacity = Capacity { threads: 4, workers: 1, has_idle: false };
const IDLE: Capacity = Capacity { threads: 4, workers: 1, has_idle: true };

fn is_same(one: &Wanted, other: &Wanted) -> bool {
    one.path == other.path && one.part == other.part
}

/// Runs a plan as a cluster might: several questions out at once, short slices, answers in any order, restarts.
/// Also gives the longest path at which it split.
fn run_in_disorder(start: Plan, searchers: &mut [Searcher], rng: &mut Rng) -> (Plan, usize) {
    let mut plan = start.clone();
    let mut wanted = plan.wanted().to_vec();
    let mut asked = Vec::<(Wanted, Question)>::new();
    let mut journal = vec![plan.progress()];
    let mut deepest = 0;
    let mut facts = Vec::new();
    let threads = if rng.bool() { 4 } else { 4000 };
    loop {
        let Some(pick) = rng.choice(&wanted) else { return (plan, deepest) };
        deepest = deepest.max(pick.path.len());
        asked.retain(|(asked, _)| wanted.iter().any(|wanted| is_same(wanted, asked)));
        if asked.iter().all(|(asked, _)| !is_same(asked, pick)) {
            asked.push((pick.clone(), plan.question(pick)));
        }
        if rng.bool() {
            let (answered, mut question) = asked.swap_remove(rng.usize(..asked.len()));
            let nodes = 1 << rng.u32(2..16);
            question.slice.nodes = Some(question.slice.nodes.map_or(nodes, |share| share.min(nodes)));
            question.facts = facts;
            question.share_from = Some(50);
            let answer = searchers[rng.usize(..searchers.len())].answer(&question, &Control::default());
            facts = answer.facts.clone();
            let capacity = Capacity { threads, ..if rng.bool() { IDLE } else { BUSY } };
            match plan.accept(&answered, &answer, capacity).unwrap() {
                Change::Replanned => wanted = plan.wanted().to_vec(),
                Change::Settled => wanted.retain(|wanted| !is_same(wanted, &answered)),
                Change::Nothing => {}
            }
            journal.push(plan.progress_after(&answered));
            assert!((0.0..=1.0).contains(&plan.standing().share_settled));
        } else if rng.u8(..100) == 0 {
            let before = std::mem::replace(&mut plan, start.clone());
            plan.resume(&journal).unwrap();
            assert_eq!((plan.known(), plan.cost()), (before.known(), before.cost()));
            wanted = plan.wanted().to_vec();
            journal = vec![plan.progress()];
            asked.clear();
        }
    }
}

pub(super) fn run_in_order(mut plan: Plan, searcher: &mut Searcher) -> Plan {
    while let Some(next) = plan.wanted().iter().min_by_key(|wanted| wanted.rank).cloned() {
        let answer = searcher.answer(&plan.question(&next), &Control::default());
        plan.accept(&next, &answer, BUSY).unwrap();
    }
    plan
}

#[test]
fn deep_splits_and_hunts_change_no_answer() {
    let mut rng = Rng::with_seed(4);
    let mut plain = searcher();
    let mut deep = 0;
    let mut mated = 0;
    let mut checked = 0;
    while checked < samples(60) {
        let position = random_position(&mut rng);
        let mover = if rng.u8(..4) == 0 { Mover::GetsMated } else { Mover::Attacks };
        let goal = [Goal::Keys, Goal::Shortest, Goal::Any][rng.usize(..3)];
        let quiet = rng.u8(1..12);
        let problem = Problem::new(position.clone(), mover, Some(rng.u8(5..=6)), goal)
            .with_quiet_moves((quiet < 4).then_some(quiet));
        if position.board().occupied().count() > 7 || position.legal_moves().is_empty() {
            continue;
        }
        let slice = Slice { time: Duration::MAX, nodes: Some(60_000) };
        let whole = Question {
            slice,
            hunts: false,
            ..Plan::new(problem.clone(), Limits::default(), Split::Never).question(&WHOLE)
        };
        let answer = plain.answer(&whole, &Control::default());
        let expected = answer.known.solution(&problem);
        if answer.unfinished || expected.mate_in.map_or(rng.u8(..16) > 0, |moves| moves < 4) {
            continue;
        }
        let plan = Plan::new(problem.clone(), Limits::default(), Split::Auto);
        let (plan, deepest) = run_in_disorder(plan, &mut [searcher(), searcher(), searcher()], &mut rng);
        let mut found = plan.solution();
        if goal == Goal::Any && found.mate_in.is_some() {
            let end = found.line.iter().fold(position, |position, &played| position.play(played).unwrap());
            assert!(
                end.is_checkmate() && found.line.len().div_ceil(2) == usize::from(found.mate_in.unwrap())
            );
            found = Solution {
                no_mate_within: found.no_mate_within,
                shortest: found.shortest,
                ..expected.clone()
            };
            assert!(expected.mate_in.is_some(), "{problem:?}");
        }
        assert_eq!(found, expected, "{problem:?}");
        checked += 1;
        deep += usize::from(deepest >= 3);
        mated += usize::from(mover == Mover::GetsMated && found.mate_in.is_some());
    }
    assert!(deep >= 10 && mated >= 2, "too few of a kind: {deep} {mated}");
}

#[test]
fn a_limit_keeps_a_long_mate_that_a_hunt_has_found() {
    let far = "8/8/8/4k3/8/8/8/KQ6 w - -";
    let searcher = || {
        let mut table = Table::new(1 << 20, 1);
        // A table of the ending would settle it.
        table.endings = crate::endings::Endings::new(0, 1);
        Searcher::new(Arc::new(table))
    };
    for (within, split) in [(None, Split::Never), (Some(20), Split::Never), (None, Split::Always)] {
        let limits = Limits { nodes: Some(3_000_000), time: None };
        let plan = run_in_order(Plan::new(problem(far, within), limits, split), &mut searcher());
        let solution = plan.solution();
        let moves = solution.mate_in.unwrap_or_else(|| panic!("{within:?} {split:?}"));
        assert_eq!((plan.limit(), solution.shortest), (Some(Limit::Nodes), false));
        assert!(
            moves > solution.no_mate_within + 1 && solution.line.len() == 2 * usize::from(moves) - 1,
            "{solution:?}"
        );
    }
}

#[test]
fn solutions_match_the_naive_search_however_they_are_split() {
    let mut rng = Rng::with_seed(1);
    let mut searcher = searcher();
    let mut longer_mates = 0;
    let mut cooked = 0;
    let mut mated = 0;
    let mut unclaimed = 0;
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
            let (plan, _) = run_in_disorder(plan, std::slice::from_mut(&mut searcher), &mut rng);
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
        let plan = run_in_order(
            Plan::new(problem(QUICK_MATE_AMONG_HARD_MOVES, Some(12)), limits, split),
            &mut searcher(),
        );
        let solution = plan.solution();
        assert_eq!(plan.limit(), Some(Limit::Nodes));
        assert_eq!((solution.mate_in, solution.line.len(), solution.all_keys), (Some(1), 1, false));
        assert!(plan.cost().1 < 210_000, "{}", plan.cost().1);
    }
}

#[test]
fn a_limit_never_disproves_the_claim() {
    let start = problem("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -", Some(20));
    let plan = Plan::new(start, Limits { nodes: None, time: Some(Duration::from_millis(20)) }, Split::Auto);
    let (plan, _) = run_in_disorder(plan, &mut [searcher()], &mut Rng::with_seed(3));
    assert_eq!(plan.limit(), Some(Limit::Time));
    assert!(plan.solution().mate_in.is_none() && plan.solution().no_mate_within < 20);
}

#[test]
fn a_hard_problem_splits_only_while_threads_are_idle() {
    for (policy, capacity, splits) in
        [(Split::Auto, BUSY, false), (Split::Auto, IDLE, true), (Split::Never, IDLE, false)]
    {
        let mut plan = Plan::new(problem(QUICK_MATE_AMONG_HARD_MOVES, Some(12)), Limits::default(), policy);
        let mut question = plan.question(&WHOLE);
        question.slice.nodes = Some(500);
        plan.accept(&WHOLE, &searcher().answer(&question, &Control::default()), capacity).unwrap();
        assert_eq!(plan.wanted().len() > 1, splits);
    }
}

#[test]
fn impossible_answers_are_refused_and_change_nothing() {
    let mut plan = Plan::new(problem(QUICK_MATE_AMONG_HARD_MOVES, Some(1)), Limits::default(), Split::Never);
    let good = searcher().answer(&plan.question(&WHOLE), &Control::default());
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
        let before = plan.progress();
        assert_eq!(plan.accept(&WHOLE, &answer, BUSY), Err(fault));
        assert_eq!(plan.progress(), before);
    }
    plan.accept(&WHOLE, &good, BUSY).unwrap();
    assert!(plan.wanted().is_empty());
}

#[test]
fn two_answers_vouch_only_for_what_both_have_shown() {
    let position = "kbK5/pp6/1P6/8/8/8/8/R7 w - -".parse::<shakmaty::fen::Fen>().unwrap();
    let position = position.into_position(shakmaty::CastlingMode::Standard).unwrap();
    let problem = Problem::new(position, Mover::Attacks, Some(2), Goal::Keys);
    let answer = |nodes| {
        let slice = Slice { time: Duration::MAX, nodes };
        let question = Question {
            problem: problem.clone(),
            known: Knowledge::new(&problem),
            part: Part::Whole,
            hunts: false,
            facts: Vec::new(),
            share_from: None,
            slice,
        };
        Searcher::new(Arc::new(Table::new(1 << 20, 1))).answer(&question, &Control::default())
    };
    let whole = answer(None);
    let begun = answer(Some(5));
    assert_eq!(whole.common(&whole, &problem).unwrap(), whole);
    let common = whole.common(&begun, &problem).unwrap();
    assert!(common.unfinished && common.known == begun.known);

    let mut no_mate = whole.clone();
    let mut other_line = whole.clone();
    no_mate.known.moves.fill(Bounds { disproved: 2, proved: None });
    no_mate.known.line.clear();
    other_line.known.line.pop();
    assert_eq!((whole.common(&no_mate, &problem), whole.common(&other_line, &problem)), (None, None));
    assert_eq!(no_mate.common(&begun, &problem).unwrap().known, begun.known);
}

#[test]
fn damaged_split_points_are_refused_or_harmless() {
    let mut plan =
        Plan::new(problem(QUICK_MATE_AMONG_HARD_MOVES, Some(12)), Limits::default(), Split::Always);
    let wanted = plan.wanted()[0].clone();
    let mut question = plan.question(&wanted);
    question.slice.nodes = Some(100_000);
    let good = searcher().answer(&question, &Control::default());
    let mut rng = Rng::with_seed(5);
    for _ in 0..2000 {
        let mut answer = good.clone();
        let mut plan = plan.clone();
        let point = &mut answer.split_points[rng.usize(..2)];
        match rng.u8(..5) {
            0 => point.path = (0..rng.u8(..4)).map(|_| rng.usize(..60)).collect(),
            1 => point.order[0] = rng.usize(..300),
            2 => point.moves.truncate(rng.usize(..3)),
            3 => point.moves[0] = Bounds { disproved: rng.u8(..), proved: Some(rng.u8(..8)) },
            _ => point.order.truncate(rng.usize(..3)),
        }
        let before = plan.progress();
        match plan.accept(&wanted, &answer, IDLE) {
            Ok(_) => {
                assert!(plan.wanted().iter().all(|wanted| plan.question(wanted).slice.time > Duration::ZERO))
            }
            Err(_) => assert_eq!(plan.progress(), before),
        }
    }
    plan.accept(&wanted, &good, IDLE).unwrap();
    assert!(plan.wanted().iter().any(|wanted| !wanted.path.is_empty()));
}

/// Every defence fails, so a split search soon has many questions.
const WIDE: &str = "8/8/8/4k3/8/8/8/KQ5R w - -";

#[test]
fn a_search_of_many_questions_is_planned_anew_only_now_and_then_and_its_journal_loses_nothing() {
    let problem = problem(WIDE, Some(6));
    let start = Plan::new(problem.clone(), Limits::default(), Split::Always);
    let mut plan = start.clone();
    let mut searcher = searcher();
    let mut wanted = plan.wanted().to_vec();
    let mut journal = Vec::new();
    let mut rng = Rng::with_seed(6);
    let mut spared = 0;
    while let Some(next) = rng.choice(&wanted).cloned() {
        let mut question = plan.question(&next);
        question.slice.nodes = Some(if wanted.len() < 600 && spared < 500 { 40 } else { 100_000 });
        let answer = searcher.answer(&question, &Control::default());
        let change = plan.accept(&next, &answer, Capacity { threads: 1024, ..IDLE }).unwrap();
        match change {
            Change::Replanned => wanted = plan.wanted().to_vec(),
            Change::Settled => wanted.retain(|wanted| !is_same(wanted, &next)),
            Change::Nothing => {}
        }
        spared += usize::from(change != Change::Replanned);
        journal.push(plan.progress_after(&next));
        if change == Change::Replanned && rng.u8(..50) == 0 {
            let mut resumed = start.clone();
            resumed.resume(&journal).unwrap();
            let kept = resumed.progress().split_points;
            let is_kept = |point: &SplitPoint| {
                kept.iter().any(|kept| (&kept.path, &kept.moves) == (&point.path, &point.moves))
            };
            assert!(plan.progress().split_points.iter().all(is_kept));
        }
    }
    assert!(spared >= 500, "{spared}");
    assert_eq!(plan.solution(), searcher.solve(&problem).0);
}

#[test]
fn what_is_told_under_one_salt_is_unknown_under_another() {
    let problem = problem(WIDE, Some(6));
    let mut question = Plan::new(problem.clone(), Limits::default(), Split::Never).question(&WHOLE);
    question.slice.time = Duration::MAX;
    question.share_from = Some(1);
    let truth = searcher().answer(&question, &Control::default());
    let no_mate = Entry { disproved: 200, ..Entry::UNKNOWN };
    question.facts = truth.facts.iter().map(|fact| Fact::new(fact.key, no_mate)).collect();
    let mut misled = searcher();
    misled.set_salt(0x1234_5678_9abc_def1);
    assert_ne!(misled.answer(&question, &Control::default()).known, truth.known);
    misled.set_salt(0);
    assert_eq!(misled.solve(&problem).0, truth.known.solution(&problem));
}
