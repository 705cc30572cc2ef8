//! Holds a world's distances to those of the tables of endings.

use std::sync::Arc;

use fastrand::Rng;
use plymill_chess::Mover;
use shakmaty::{Chess, Color, Position, Role, Setup};

use super::*;
use crate::board::Board;
use crate::testing::{Seen, after, fen, relaxed, samples};
use crate::{Control, Goal, Problem, Table};

/// White's king and one man against the king.
fn three_men(rng: &mut Rng) -> Option<Chess> {
    let mut setup = Setup { turn: Color::from_white(rng.bool()), ..Setup::empty() };
    let role = [Role::Queen, Role::Rook, Role::Pawn][rng.usize(..3)];
    for piece in [role.of(Color::White), Color::White.king(), Color::Black.king()] {
        setup.board.set_piece_at(rng.choice(!setup.board.occupied())?, piece);
    }
    relaxed(setup).filter(|position| !position.legal_moves().is_empty())
}

#[test]
fn a_world_finds_the_shortest_mate_in_any_slices_and_none_that_is_shorter() {
    let mut rng = Rng::with_seed(1);
    let mut exact = Searcher::new(Arc::new(Table::new(16 << 20, 1)));
    let mut seen = Seen::default();
    let control = Control::default();
    for _ in 0..samples(80) {
        let Some(position) = three_men(&mut rng) else { continue };
        let mover = if position.us().more_than_one() { Mover::Attacks } else { Mover::GetsMated };
        let mut distance = |position: &Chess, mover| {
            exact.solve(&Problem::new(position.clone(), mover, Some(30), Goal::Shortest)).0.mate_in
        };
        let Some(shortest) = distance(&position, mover).filter(|moves| (3..=7).contains(moves)) else {
            continue;
        };
        let board = Board::new(&position);
        let (mut worlds, mut searcher) =
            (Worlds::default(), Searcher::new(Table::without_hunts(16 << 20).into()));
        // Worlds follow each other in the smaller memory, and may give up.
        let is_roomy = rng.u8(..4) == 0;
        let bytes = if is_roomy { 256 << 20 } else { 1 << 19 };
        let mut hunt = |worlds: &mut Worlds, moves| {
            let slice = || {
                let mut budget = Budget::new(&control, Some(1 << rng.u8(4..18)), None);
                worlds.hunt(&Subproblem { board, mover, moves }, bytes, &mut searcher, &mut budget).ok()
            };
            std::iter::repeat_with(slice).flatten().next().unwrap()
        };
        let Some(Verdict::Proved { moves, key }) = hunt(&mut worlds, shortest) else {
            assert!(!is_roomy, "{}", fen(&position));
            continue;
        };
        assert_eq!(moves, shortest, "{}", fen(&position));
        let left = key.map(|key| distance(&after(&position, board.export(key)), Mover::GetsMated));
        assert_eq!(left, (mover == Mover::Attacks).then_some(Some(shortest - 1)));
        seen.note("a later world", worlds.earlier > 0);
        if !is_roomy && shortest < 5 {
            assert!(hunt(&mut worlds, shortest - 1).is_none(), "{}", fen(&position));
        }
        seen.note("a long mate", shortest > 5);
        seen.note("the side to move is mated", mover == Mover::GetsMated);
    }
    seen.assert_all();
}
