//! Holds each method to the exact search, which is held to the naive one.

use std::sync::Arc;

use fastrand::Rng;
use plymill_chess::Mover;
use shakmaty::Position;

use super::{Hunt, METHODS, Method, Subproblem, Verdict};
use crate::board::Board;
use crate::testing::{after, fen, random_position, samples};
use crate::{Budget, Control, Searcher, Table};

#[test]
fn what_a_hunt_shows_is_true_in_any_memory_and_in_any_slices() {
    let mut rng = Rng::with_seed(1);
    let control = Control::default();
    let mut exact = Searcher::new(Arc::new(Table::new(1 << 22, 1)));
    let mut budget = Budget::new(&control, None, None);
    let mut long_mates = [0; METHODS.len()];
    let mut escapes = 0;
    let mut misses = 0;
    for _ in 0..samples(4500) {
        let position = random_position(&mut rng);
        let mover = if rng.u8(..4) > 0 { Mover::Attacks } else { Mover::GetsMated };
        let moves = rng.u8(1..=4);
        let mut is_won = |position: &shakmaty::Chess, mover, moves: u8, budget: &mut Budget| match mover {
            Mover::Attacks => exact.mating_move(position, moves, budget).unwrap().is_some(),
            Mover::GetsMated => exact.gets_mated(position, moves, budget).unwrap(),
        };
        if position.legal_moves().is_empty() || position.board().occupied().count() > 12 {
            continue;
        }
        let subproblem = Subproblem { board: Board::new(&position), mover, moves };
        let won = is_won(&position, mover, moves, &mut budget);
        // One table for all methods, so that a narrow one's failure could mislead the next.
        let mut searcher = Searcher::new(Arc::new(Table::new(1 << rng.u8(18..23), 1)));
        for (method, long_mates) in long_mates.iter_mut().enumerate() {
            let slice = |_| {
                budget
                    .portion(1 << rng.u8(6..16), |budget| {
                        Hunt::new(&searcher, &subproblem, Some(method)).run_method(
                            &mut searcher,
                            &subproblem,
                            method,
                            budget,
                        )
                    })
                    .unwrap()
            };
            let played = |m| after(&position, subproblem.board.export(m));
            // A world that has no mate goes on until its memory has been filled many times.
            let verdict = match METHODS[method] {
                Method::SmallWorld => (0..if won { 20 } else { 1 }).find_map(slice).flatten(),
                Method::ProofNumbers(..) => (0..10_000).find_map(slice).expect("the hunt ends"),
            };
            match verdict {
                Some(Verdict::Proved { moves: length, key }) => {
                    let next = key.map_or(position.clone(), played);
                    assert!(length <= moves && key.is_some() == (mover == Mover::Attacks));
                    assert!(
                        is_won(
                            &next,
                            Mover::GetsMated,
                            length - u8::from(mover == Mover::Attacks),
                            &mut budget
                        ),
                        "{}",
                        fen(&position)
                    );
                    *long_mates += usize::from(length > 2);
                }
                Some(Verdict::Disproved { defence }) => {
                    let next = defence.map_or(position.clone(), played);
                    assert!(
                        !is_won(&next, Mover::Attacks, moves, &mut budget)
                            && defence.is_some() == (mover == Mover::GetsMated),
                        "{}",
                        fen(&position)
                    );
                    escapes += 1;
                }
                None => misses += usize::from(won && METHODS[method] != Method::SmallWorld),
            }
        }
    }
    assert!(
        long_mates.iter().all(|&mates| mates > 20) && escapes > 200 && misses > 5,
        "{long_mates:?} {escapes} {misses}"
    );
}
