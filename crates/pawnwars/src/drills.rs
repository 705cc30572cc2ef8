//! Solved endings to learn from. Games that stop where the tablebase begins would leave a network ignorant of them.

use fastrand::Rng;

use crate::random::{self, Purpose};
use crate::rules::Side;
use crate::starts::{after_random_plies, quiet_position};
use crate::{EXACT_PAWNS, Position, Solution, Tablebase};

/// The pawns keep their files for so many positions, which then share their slices.
const PER_CHOICE_OF_FILES: usize = 2000;
/// Of the positions in which no move can go wrong, one in so many is kept.
const THINNING: u8 = 4;

/// Endless positions of up to [`EXACT_PAWNS`], each with its solution. The two numbers decide them.
pub fn drills(seed: u64, number: u64) -> impl Iterator<Item = (Position, Solution)> {
    let mut rng = random::stream(seed, number, Purpose::Drills);
    let mut tablebase = Tablebase::new(4 * Tablebase::ONE_ENDING);
    let mut files = [Vec::new(), Vec::new()];
    (0_usize..).filter_map(move |attempt| {
        if attempt.is_multiple_of(PER_CHOICE_OF_FILES) {
            files = choose_files(&mut rng);
        }
        rng.shuffle(&mut files);
        let [mover, waiter] = files.each_ref().map(|files| {
            let pawns = files.iter().fold(0, |pawns, file| pawns | 1 << (8 * rng.u8(2..7) + file));
            Side { pawns, king: rng.u8(..64) }
        });
        let start = quiet_position(mover, waiter, &mut rng)?;
        // These bring checks, pawns on the seventh rank and captures en passant.
        let position = after_random_plies(start, rng.u32(..3), &mut rng);
        let solution = tablebase.solve(&position, || true).expect("the tablebase holds any one ending");
        (solution.blunders().next().is_some() || rng.u8(..THINNING) == 0).then_some((position, solution))
    })
}

/// Each side's. Most endings of a game have all the pawns that the tablebase allows, and some on either side.
fn choose_files(rng: &mut Rng) -> [Vec<u8>; 2] {
    const COUNTS: [[u32; 2]; 10] =
        [[2, 1], [2, 1], [2, 1], [2, 1], [2, 1], [1, 1], [1, 1], [1, 0], [2, 0], [3, 0]];
    const _: () = assert!(EXACT_PAWNS == 3);
    COUNTS[usize::from(rng.u8(..10))].map(|count| (0..count).map(|_| rng.u8(..8)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drills_repeat_with_their_numbers_and_have_every_value() {
        let some = |number| Vec::from_iter(drills(1, number).take(3000));
        let first = some(1);
        assert!(first == some(1) && first != some(2));
        assert!(first.iter().all(|(position, _)| position.pawn_count() <= EXACT_PAWNS));
        for value in [-1, 0, 1] {
            assert!(first.iter().any(|(_, solution)| solution.outcome().value() == value));
        }
    }
}
