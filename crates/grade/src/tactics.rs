//! Finds the themes that lie in the attacker's moves.

use plymill_chess::worth;
use shakmaty::attacks::between;
use shakmaty::{Move, Position, Role};

use crate::Theme;
use crate::line::{Line, Turn};
use crate::men::{advance, is_underpromotion};

/// The exchange, or a piece for a pawn. A pawn alone is no sacrifice to Lichess.
const LEAST_SACRIFICE: i32 = 2;
/// A pawn that reaches the sixth rank threatens to promote.
const ADVANCED_PAWN: i32 = 5;

/// Each theme, and whether the line shows it.
pub(crate) fn tactics(line: &Line) -> [(Theme, bool); 9] {
    let turns = line.turns();
    let any = |shows: fn(&Turn) -> bool| turns.iter().any(shows);
    let length = match turns.len() {
        1 => Theme::MateIn1,
        2 => Theme::MateIn2,
        3 => Theme::MateIn3,
        4 => Theme::MateIn4,
        _ => Theme::MateIn5,
    };
    let discovers =
        any(Turn::discovers_check) || turns.windows(2).any(|two| uncovers_capture(&two[0], &two[1]));
    [
        (length, true),
        (Theme::Castling, any(|turn| turn.attack.is_castle())),
        (Theme::DiscoveredAttack, discovers),
        (Theme::DoubleCheck, any(|turn| turn.after.checkers().more_than_one())),
        (Theme::EnPassant, any(|turn| turn.attack.is_en_passant())),
        (Theme::Promotion, any(|turn| turn.attack.is_promotion())),
        (Theme::QuietMove, any(is_quiet)),
        (Theme::Sacrifice, material_given(line) >= LEAST_SACRIFICE),
        (Theme::UnderPromotion, any(|turn| is_underpromotion(turn.attack))),
    ]
}

/// The most that the attacker is out of pocket after one of its own moves, so that a trade costs nothing.
pub(crate) fn material_given(line: &Line) -> i32 {
    let taken = |played: Move| played.capture().map_or(0, worth);
    let (mut given, mut most) = (0, 0);
    for turn in line.turns() {
        given -=
            taken(turn.attack) + turn.attack.promotion().map_or(0, |role| worth(role) - worth(Role::Pawn));
        most = most.max(given);
        given += turn.reply.map_or(0, taken);
    }
    most
}

/// Whether `next` captures along a line that `turn` opened. A recapture, or the back man of a battery, does not count.
fn uncovers_capture(turn: &Turn, next: &Turn) -> bool {
    next.attack.is_capture()
        && between(next.from(), next.to()).contains(turn.from())
        && next.from() != turn.to()
        && turn.reply.is_some_and(|reply| reply.to() != next.to())
}

/// A move that is not forced by a check, and neither checks, captures nor attacks anything.
fn is_quiet(turn: &Turn) -> bool {
    let unassuming = match turn.attack.role() {
        Role::King => false,
        Role::Pawn => advance(turn.to(), turn.attacker()) < ADVANCED_PAWN,
        _ => true,
    };
    unassuming
        && !turn.attack.is_capture()
        && !turn.before.is_check()
        && !turn.after.is_check()
        && turn.after.board().attacks_from(turn.to()).is_disjoint(turn.after.us())
}
