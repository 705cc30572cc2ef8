//! Holds the search to the naive one, whatever its table and however it is interrupted.

use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use plymill_chess::MAX_DISTANCE;
use shakmaty::{Chess, Position, Role};

use super::{Depth, Searcher};
use crate::board::Board;
use crate::testing::{after, fen, naive_gets_mated, naive_mates, parse, random_position, samples};
use crate::{Budget, Control, Stopped, Table};

/// No mate is near, and there is much to search.
const QUIET: &str = "r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/2N2N2/PPPP1PPP/R1BQK2R w KQkq -";

fn searcher(bytes: usize) -> Searcher {
    Searcher::new(Arc::new(Table::without_hunts(bytes)))
}

fn unlimited<T>(search: impl FnOnce(&mut Budget) -> Result<T, Stopped>) -> (T, u64) {
    let control = Control::default();
    let mut budget = Budget::new(&control, None, None);
    (search(&mut budget).unwrap(), budget.nodes())
}

fn mates(searcher: &mut Searcher, position: &Chess, moves: u8) -> bool {
    unlimited(|budget| searcher.mating_move(position, moves, budget)).0.is_some()
}

fn gets_mated(searcher: &mut Searcher, position: &Chess, moves: u8) -> bool {
    unlimited(|budget| searcher.gets_mated(position, moves, budget)).0
}

fn random_positions(seed: u64, max_men: usize) -> impl Iterator<Item = Chess> {
    let mut rng = Rng::with_seed(seed);
    std::iter::repeat_with(move || random_position(&mut rng))
        .filter(move |p| p.board().occupied().count() <= max_men)
}

/// Compares both questions, and returns how many had exactly that distance.
fn compare_with_naive(positions: impl Iterator<Item = Chess>, moves: u8) -> [usize; 2] {
    let mut searcher = searcher(1 << 20);
    let mut exact = [0; 2];
    for position in positions {
        let key = unlimited(|budget| searcher.mating_move(&position, moves, budget)).0;
        match key {
            Some(key) => {
                let works = position.is_legal(key) && naive_gets_mated(&after(&position, key), moves - 1);
                assert!(works, "{}", fen(&position));
                exact[0] += usize::from(!mates(&mut searcher, &position, moves - 1));
            }
            None => assert!(!naive_mates(&position, moves), "{}", fen(&position)),
        }
        let mated = gets_mated(&mut searcher, &position, moves - 1);
        assert_eq!(mated, naive_gets_mated(&position, moves - 1), "{}", fen(&position));
        exact[1] += usize::from(mated && !gets_mated(&mut searcher, &position, moves - 2));
    }
    exact
}

#[test]
fn mates_in_two_match_the_naive_search() {
    let exact = compare_with_naive(random_positions(1, 32).take(samples(10_000)), 2);
    assert!(exact[0] > 300 && exact[1] > 20, "{exact:?}");
}

#[test]
fn mates_in_three_match_the_naive_search() {
    let exact = compare_with_naive(random_positions(2, 12).take(samples(300)), 3);
    assert!(exact[0] > 10 && exact[1] > 0, "{exact:?}");
}

#[test]
fn mates_in_four_match_the_naive_search() {
    // The naive search is too slow to sample blindly, so it gets the mates in four and five.
    let mut scout = searcher(1 << 20);
    let close = random_positions(3, 5).filter(|p| !mates(&mut scout, p, 3) && mates(&mut scout, p, 5));
    let exact = compare_with_naive(close.take(samples(8)), 4);
    assert!((1..samples(8)).contains(&exact[0]), "{exact:?}");
}

/// The naive search is too slow for this many. An attacker with quiet moves to spare is searched move by move.
#[test]
fn one_reply_for_many_first_moves_changes_no_answer() {
    let (mut scouting, mut plain) = (searcher(1 << 20), searcher(1 << 20));
    let mut exact = [0; 2];
    for (index, position) in random_positions(8, 32).take(samples(6000)).enumerate() {
        let moves = if index % 8 == 0 { 4 } else { 3 };
        let board = Board::new(&position);
        let shortest = |searcher: &mut Searcher, quiet| {
            unlimited(|budget| searcher.shortest_attack(&board, Depth { moves, quiet }, budget)).0
        };
        let found = shortest(&mut scouting, None);
        let distance = shortest(&mut plain, Some(moves)).map(|(_, distance)| distance);
        assert_eq!(found.map(|(_, distance)| distance), distance, "{}", fen(&position));
        let within_three = unlimited(|budget| searcher(0).mates_within_three(&board, budget)).0;
        assert_eq!(within_three, distance.is_some_and(|distance| distance <= 3), "{}", fen(&position));
        if let Some((key, distance @ 3..)) = found {
            let (next, left) =
                (after(&position, board.export(key)), Depth { moves: distance - 1, quiet: Some(moves) });
            assert!(unlimited(|budget| plain.gets_mated(&next, left, budget)).0, "{}", fen(&position));
            exact[usize::from(distance) - 3] += 1;
        }
    }
    assert!(exact[0] > 100 && exact[1] > 10, "{exact:?}");
}

#[test]
fn a_rook_is_tried_where_a_new_queen_stalemates() {
    let position = parse("8/k1P5/2K5/8/8/8/8/8 w - -");
    let key = unlimited(|budget| searcher(1 << 20).mating_move(&position, 2, budget)).0;
    assert_eq!(key.and_then(|key| key.promotion()), Some(Role::Rook));
}

#[test]
fn stalemate_is_no_mate_and_checkmate_is_one_at_every_distance() {
    let searcher = &mut searcher(1 << 20);
    for moves in [0, 1, 2, 3, 4, MAX_DISTANCE] {
        assert!(!gets_mated(searcher, &parse("7k/5Q2/6K1/8/8/8/8/8 b - -"), moves));
        assert!(gets_mated(searcher, &parse("7k/6Q1/6K1/8/8/8/8/8 b - -"), moves));
    }
}

#[test]
fn one_table_serves_either_attacker() {
    let searcher = &mut searcher(1 << 20);
    let position = parse("6k1/8/8/8/8/8/R7/1R4K1 w - -");
    for _ in 0..2 {
        assert!(mates(searcher, &position, 4));
        assert!(!gets_mated(searcher, &position, 4));
    }
}

#[test]
fn a_tiny_table_shared_by_two_threads_changes_no_answer() {
    let tiny = Arc::new(Table::without_hunts(1024));
    let compare = |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut small = Searcher::new(tiny.clone());
        let mut large = searcher(1 << 26);
        let mut long_mates = 0;
        for _ in 0..samples(400) {
            let position = random_position(&mut rng);
            let answers = [4, 3].map(|moves| mates(&mut large, &position, moves));
            assert_eq!(
                [4, 3].map(|moves| mates(&mut small, &position, moves)),
                answers,
                "{}",
                fen(&position)
            );
            long_mates += usize::from(answers == [true, false]);
        }
        assert!(long_mates > 3);
    };
    std::thread::scope(|scope| {
        scope.spawn(|| compare(4));
        compare(5);
    });
}

#[test]
fn a_fresh_search_repeats_its_node_count() {
    let nodes = || unlimited(|budget| searcher(1 << 20).mating_move(&parse(QUIET), 4, budget)).1;
    assert_eq!(nodes(), nodes());
}

#[test]
fn the_longest_distance_fits_the_stack() {
    // Neither side can do more than step to and fro.
    let position = parse("4b2k/3p1p1p/3P1P1P/8/8/3p1p1p/3P1P1P/4B2K w - -");
    let search = move || mates(&mut searcher(1 << 20), &position, MAX_DISTANCE);
    assert!(!std::thread::Builder::new().stack_size(2 << 20).spawn(search).unwrap().join().unwrap());
}

#[test]
fn the_node_limit_is_exact_and_spans_calls() {
    for limit in [0, 1, 1024, 5000] {
        let control = Control::default();
        let mut searcher = searcher(1 << 20);
        let mut budget = Budget::new(&control, Some(limit), None);
        for _ in 0..2 {
            assert_eq!(searcher.mating_move(&parse(QUIET), 6, &mut budget), Err(Stopped));
            assert_eq!((budget.nodes(), control.nodes()), (limit, limit));
        }
    }
}

#[test]
fn a_past_deadline_stops_the_search() {
    let control = Control::default();
    let mut budget = Budget::new(&control, None, Some(Instant::now()));
    assert_eq!(searcher(1 << 20).gets_mated(&parse(QUIET), 9, &mut budget), Err(Stopped));
}

#[test]
fn another_thread_sees_progress_and_cancels() {
    let control = Control::default();
    std::thread::scope(|scope| {
        let search = scope.spawn(|| {
            searcher(1 << 20).mating_move(&parse(QUIET), 30, &mut Budget::new(&control, None, None))
        });
        while control.nodes() == 0 {
            std::thread::yield_now();
        }
        control.cancel();
        assert_eq!(search.join().unwrap(), Err(Stopped));
    });
}

/// Asks again and again, `slice` nodes at a time, and returns the answer and the nodes it took.
fn in_slices(searcher: &mut Searcher, position: &Chess, moves: u8, slice: u64) -> (bool, u64) {
    let control = Control::default();
    loop {
        if let Ok(key) = searcher.mating_move(position, moves, &mut Budget::new(&control, Some(slice), None))
        {
            return (key.is_some(), control.nodes());
        }
        assert!(control.nodes() < 100_000_000, "no progress on {}", fen(position));
    }
}

#[test]
fn stopping_changes_no_answer() {
    let mut rng = Rng::with_seed(6);
    let mut whole = searcher(1 << 20);
    let mut sliced = searcher(1 << 20);
    let mut interrupted_mates = 0;
    for _ in 0..samples(800) {
        let position = random_position(&mut rng);
        let (mate, nodes) = in_slices(&mut sliced, &position, 4, 2000);
        assert_eq!(mate, mates(&mut whole, &position, 4), "{}", fen(&position));
        interrupted_mates += usize::from(mate && nodes > 2000);
    }
    assert!(interrupted_mates > 3);
}

#[test]
fn slices_repeat_little_work_even_in_a_small_table_that_is_full() {
    let position = parse(QUIET);
    let whole = unlimited(|budget| searcher(1 << 26).mating_move(&position, 5, budget)).1;

    let mut rng = Rng::with_seed(7);
    let mut small = searcher(1 << 16);
    for _ in 0..40 {
        mates(&mut small, &random_position(&mut rng), 5);
    }
    let (mate, sliced) = in_slices(&mut small, &position, 5, whole / 50);
    assert!(!mate && sliced < 2 * whole, "{sliced} nodes in slices, {whole} at once");
}
