//! What can be seen of a defence after it is played.

use super::attack::{promotion, room};
use super::{MOVES_LEFT, OTHER_FORCE, OWN_FORCE, Trait, bucket, rows, setting};
use crate::board::{Board, Move};

/// "By check" is for a defence that does not check, and one that does.
const SHARED: [Trait; 13] = [
    ("the man that moves: safe, and attacked; by check", 24),
    ("the man taken, or none; by check", 12),
    ("no promotion, a step before it, and to knight, bishop, rook, queen", 6),
    ("the attacker's moves: sixteen classes out of check, and 0 to 15 in it", 32),
    ("its checks: 0 to 7; by check", 16),
    ("its safe checking squares: 0 to 3; by check", 8),
    ("its flights: 0 to 8; the defender has no check in hand, and has one", 18),
    ("the defender's next moves, in eight classes; by check", 16),
    ("its checks: 0 to 5; by check", 12),
    ("its safe checking squares: 0 to 3; by check", 8),
    ("its flights: 0 to 5; by check", 12),
    ("the greatest man that it can take, or none; by check", 12),
    ("who can promote: nobody, the defender, the attacker, both", 4),
];

/// The traits by which the exact search ranks a defence.
pub const RANKED_DEFENCE_TRAITS: [Trait; 15] = joined(
    SHARED,
    [
        ("another move, and the one that last refuted; out of check, and in it", 4),
        ("how it has fared, in seven classes; out of check, and in it", 14),
    ],
);

/// The traits by which a hunt judges a defence.
pub const HUNTED_DEFENCE_TRAITS: [Trait; 18] = joined(
    SHARED,
    [
        ("it meets a check, a threat of mate in one, in two, no threat; by check", 8),
        ("the squares within two steps of the king, in seven classes", 7),
        MOVES_LEFT,
        OWN_FORCE,
        OTHER_FORCE,
    ],
);

/// What a defence has to meet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pressure {
    Check,
    MateInOne,
    MateInTwo(Move),
    None,
}

/// `history` is the running average of how the defence has fared.
#[inline(always)]
pub(crate) fn ranked(
    board: &Board,
    m: Move,
    is_killer: bool,
    history: i32,
) -> [usize; RANKED_DEFENCE_TRAITS.len()] {
    let evades = usize::from(board.in_check());
    let fared = bucket!((history + 50).max(0) as usize / 2, [10, 20, 24, 25, 28, 31]);
    let own = [2 * evades + usize::from(is_killer), 7 * evades + fared];
    rows(&RANKED_DEFENCE_TRAITS, joined(shared(board, m, &board.peek(m)), own))
}

/// `next` is the position after the defence, with so many `moves` left.
#[inline(always)]
pub(crate) fn hunted(
    board: &Board,
    m: Move,
    next: &Board,
    moves: u8,
    pressure: Pressure,
) -> [usize; HUNTED_DEFENCE_TRAITS.len()] {
    let pressure = match pressure {
        Pressure::Check => 0,
        Pressure::MateInOne => 1,
        Pressure::MateInTwo(_) => 2,
        Pressure::None => 3,
    };
    let [left, attacker, defender] = setting(next, moves);
    let own = [4 * usize::from(next.in_check()) + pressure, room(&next.pass()), left, defender, attacker];
    rows(&HUNTED_DEFENCE_TRAITS, joined(shared(board, m, next), own))
}

#[inline(always)]
fn shared(board: &Board, m: Move, next: &Board) -> [usize; SHARED.len()] {
    let check = usize::from(next.in_check());
    let (attacker, defender) = (next.outlook(), next.pass().outlook());
    let moves = if next.in_check() {
        16 + attacker.moves.min(15)
    } else {
        bucket!(attacker.moves, [2, 4, 6, 8, 10, 12, 14, 17, 20, 23, 27, 31, 36, 42, 50])
    };
    [
        12 * check + 6 * usize::from(attacker.reached.contains(m.to)) + m.role as usize - 1,
        6 * check + board.greatest_among(m.to.into()),
        promotion(m),
        moves,
        8 * check + attacker.checks.min(7),
        4 * check + (attacker.checking_squares & !defender.reached).count().min(3),
        9 * usize::from(defender.checks > 0) + attacker.flights.min(8),
        8 * check + bucket!(defender.moves, [1, 2, 4, 7, 11, 17, 25]),
        6 * check + defender.checks.min(5),
        4 * check + (defender.checking_squares & !attacker.reached).count().min(3),
        6 * check + defender.flights.min(5),
        6 * check + next.greatest_among(defender.reached & next.us()),
        2 * usize::from(attacker.promotes) + usize::from(defender.promotes),
    ]
}

#[inline(always)]
const fn joined<T: Copy, const A: usize, const B: usize, const N: usize>(
    first: [T; A],
    second: [T; B],
) -> [T; N] {
    const { assert!(A + B == N) };
    let mut all = [first[0]; N];
    let (front, back) = all.split_at_mut(A);
    front.copy_from_slice(&first);
    back.copy_from_slice(&second);
    all
}
