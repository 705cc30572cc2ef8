//! Where each game of a run starts.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use shakmaty::Color;

use crate::random::{self, Purpose};
use crate::rules::Side;
use crate::{Position, Settings};

/// How a game's start departs from its opening position.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Starts {
    /// The least and the most random plies played from the opening.
    pub random_plies: [u32; 2],
    /// The share of games that start from a random ending instead, with 1 to 7 pawns a side.
    pub random_endings: f32,
}

impl Settings {
    /// Never a finished game, unless `opening` is one.
    pub fn start_of(&self, game: u64, opening: &Position) -> Position {
        let mut rng = random::stream(self.seed, game, Purpose::Start);
        if random::unit(&mut rng) < self.starts.random_endings {
            // The counts are drawn once, or crowded boards, which fail more often, would be rare.
            let counts = [rng.u32(1..=7), rng.u32(1..=7)];
            return random_ending(&mut rng, counts);
        }
        let [least, most] = self.starts.random_plies;
        after_random_plies(*opening, rng.u32(least..=most), &mut rng)
    }
}

/// None of them ends the game.
pub(crate) fn after_random_plies(start: Position, plies: u32, rng: &mut Rng) -> Position {
    (0..plies).fold(start, |position, _| {
        let mut moves = position.moves();
        moves.retain(|&mut candidate| position.play(candidate).ending().is_none());
        if moves.is_empty() {
            position
        } else {
            position.play(moves[usize::from(rng.u8(..moves.len() as u8))])
        }
    })
}

/// With so many pawns for the mover, and for the other side.
pub(crate) fn random_ending(rng: &mut Rng, counts: [u32; 2]) -> Position {
    loop {
        let [mover, waiter] = counts.map(|count| {
            let mut pawns = 0_u64;
            while pawns.count_ones() < count {
                // From the second rank to the sixth: a pawn on the seventh leaves nothing to play for.
                pawns |= 1 << rng.u8(16..56);
            }
            Side { pawns, king: rng.u8(..64) }
        });
        if let Some(position) = quiet_position(mover, waiter, rng) {
            return position;
        }
    }
}

/// For either colour. `None` if men share a square, a king is in check, or the game is over.
pub(crate) fn quiet_position(mover: Side, waiter: Side, rng: &mut Rng) -> Option<Position> {
    let position = Position::of_sides(mover, waiter, Color::from_white(rng.bool()));
    let men = position.pawns | position.enemy_pawns | 1 << position.king | 1 << position.enemy_king;
    let is_quiet = position.checkers() | position.turned().checkers() == 0;
    let are_apart = men.count_ones() == mover.pawns.count_ones() + waiter.pawns.count_ones() + 2;
    (are_apart && is_quiet && position.ending().is_none()).then_some(position)
}
