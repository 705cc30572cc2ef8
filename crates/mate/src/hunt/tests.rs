//! Holds each method to the exact search, which is held to the naive one.

use std::sync::Arc;

use fastrand::Rng;
use shakmaty::Position;

use super::{Catch, Hunter, METHODS, Quarry};
use crate::board::Board;
use crate::testing::{after, fen, random_position, samples};
use crate::{Budget, Control, Searcher, Table};

#[test]
fn what_a_hunt_shows_is_true_in_any_memory_and_in_any_slices() {
    let (mut rng, control) = (Rng::with_seed(1), Control::default());
    let (mut exact, mut budget) =
        (Searcher::new(Arc::new(Table::new(1 << 22, 1))), Budget::new(&control, None, None));
    let (mut long_mates, mut escapes, mut misses) = ([0; METHODS.len()], 0, 0);
    for _ in 0..samples(4000) {
        let (position, attacks, moves) = (random_position(&mut rng), rng.u8(..4) > 0, rng.u8(1..=4));
        let mut is_won = |position: &shakmaty::Chess, attacks, moves: u8, budget: &mut Budget| match attacks {
            true => exact.mating_move(position, moves, budget).unwrap().is_some(),
            false => exact.gets_mated(position, moves, budget).unwrap(),
        };
        if position.legal_moves().is_empty() || position.board().occupied().count() > 12 {
            continue;
        }
        let quarry = Quarry { board: Board::new(&position), attacks, moves };
        let won = is_won(&position, attacks, moves, &mut budget);
        // One table for all methods, so that a narrow one's failure could mislead the next.
        let mut searcher = Searcher::new(Arc::new(Table::new(1 << rng.u8(18..23), 1)));
        for (method, long_mates) in long_mates.iter_mut().enumerate() {
            let slice = |_| {
                budget
                    .portion(1 << rng.u8(6..16), |budget| {
                        Hunter::new(&searcher, &quarry, Some(method)).pursue(
                            &mut searcher,
                            &quarry,
                            method,
                            budget,
                        )
                    })
                    .unwrap()
            };
            let played = |m| after(&position, quarry.board.export(m));
            match (0..10_000).find_map(slice).expect("the hunt ends") {
                Some(Catch::Mate { moves: length, key }) => {
                    let next = key.map_or(position.clone(), played);
                    assert!(length <= moves && key.is_some() == attacks);
                    assert!(
                        is_won(&next, false, length - u8::from(attacks), &mut budget),
                        "{}",
                        fen(&position)
                    );
                    *long_mates += usize::from(length > 2);
                }
                Some(Catch::Escape { defence }) => {
                    let next = defence.map_or(position.clone(), played);
                    assert!(
                        !is_won(&next, true, moves, &mut budget) && defence.is_some() != attacks,
                        "{}",
                        fen(&position)
                    );
                    escapes += 1;
                }
                None => misses += usize::from(won),
            }
        }
    }
    assert!(
        long_mates.iter().all(|&mates| mates > 20) && escapes > 200 && misses > 5,
        "{long_mates:?} {escapes} {misses}"
    );
}
