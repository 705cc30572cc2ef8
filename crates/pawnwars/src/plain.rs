//! The evaluator that needs no weights: material, advancement and pawn races.

use plymill_net::Evaluation;

use crate::Position;
use crate::rules::{MoveIndex, passed, squares};

/// For a passed pawn, by its steps from promotion.
const PASSED_BONUS: [f32; 7] = [0.0, 1.2, 0.7, 0.4, 0.25, 0.15, 0.15];
/// For the side that would win a race of pawns which no king can catch.
const RACE_BONUS: f32 = 20.0;

pub(crate) fn evaluate(position: &Position, evaluation: &mut Evaluation) {
    let (ours, our_steps) = assess(position, 0);
    let (theirs, their_steps) = assess(&position.turned(), 1);
    let race = match (our_steps, their_steps) {
        (u8::MAX, u8::MAX) => 0.0,
        _ if our_steps <= their_steps => RACE_BONUS,
        _ => -RACE_BONUS,
    };
    let lead = ours - theirs + race;
    evaluation.value = lead / (4.0 + lead.abs());

    let passers = passed(position.pawns, position.enemy_pawns);
    evaluation.logits.clear();
    evaluation.logits.extend(evaluation.moves.iter().map(|&index| {
        let index = MoveIndex(index);
        let is_forcing = position.enemy_pawns & 1 << index.target() | passers & 1 << index.origin() != 0;
        // Far-advanced pawns decide games, often by a sacrifice that only a search will justify.
        let is_advanced_pawn = index.origin() != position.king && index.target() < 24;
        2.0 * f32::from(is_forcing || is_advanced_pawn)
    }));
}

/// The mover's worth in pawns, and the steps of its nearest pawn that no king can catch, or `u8::MAX`.
/// `delay` is 1 if the enemy in fact moves first.
fn assess(position: &Position, delay: u8) -> (f32, u8) {
    let passers = passed(position.pawns, position.enemy_pawns);
    let mut worth = -0.03 * f32::from(position.king / 8);
    let mut nearest = u8::MAX;
    for pawn in squares(position.pawns) {
        let steps = (pawn / 8).min(5);
        worth += 1.0 + 0.03 * f32::from(6 - pawn / 8);
        if passers & 1 << pawn != 0 {
            worth += PASSED_BONUS[usize::from(pawn / 8)];
            let king_steps = (position.enemy_king / 8).max((position.enemy_king % 8).abs_diff(pawn % 8));
            // Promotion wins at once, so the king must stand on the last square, or take the pawn, before it.
            if king_steps > steps + delay {
                nearest = nearest.min(steps);
            }
        }
    }
    (worth, nearest)
}
