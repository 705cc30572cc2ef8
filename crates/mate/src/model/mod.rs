//! Small fitted networks that guess how a search will go. They change the cost of an answer, never the answer.
//!
//! A move has one value for each trait of a list, and each value has a row of weights. The example `fit_weights`
//! writes the rows, and is the only user of what is public here.

pub(crate) mod attack;
pub(crate) mod defence;
mod weights;

pub use attack::{TRAITS, traits_of_attacks};
pub use defence::{HUNTED_DEFENCE_TRAITS, RANKED_DEFENCE_TRAITS};
pub(crate) use weights::{ATTACK_ODDS, ATTACK_YIELD, DEFENCE_RANK, DEFENCE_YIELD};

use crate::board::Board;
pub use crate::hunt::HuntTrials;
pub use crate::search::DefenceSampler;

/// What a trait means, and how many values it has.
pub type Trait = (&'static str, usize);

/// The weights in a row.
pub const LANES: usize = 16;

/// How the search of one move went.
pub struct Trial {
    /// The rows of its traits.
    pub rows: Vec<usize>,
    pub nodes: u64,
    /// Whether the search showed what was hoped for.
    pub succeeds: bool,
}

/// What a lane's sum over a move's rows is multiplied by, before the lanes are added up.
/// The first lane is linear. The others are rectified, and half of them count against the move.
#[inline(always)]
pub fn slope(lane: usize, is_positive: bool) -> i16 {
    i16::from(lane == 0 || is_positive) * if lane < LANES / 2 { 1 } else { -1 }
}

pub(crate) struct Network(&'static [[i16; LANES]]);

impl Network {
    /// In hundredths of a nat.
    #[inline(always)]
    pub(crate) fn output(&self, rows: &[usize]) -> i32 {
        let mut sums = [0; LANES];
        for &row in rows {
            sums = std::array::from_fn(|lane| sums[lane] + self.0[row][lane]);
        }
        (0..LANES).map(|lane| i32::from(sums[lane] * slope(lane, sums[lane] > 0))).sum()
    }

    #[inline(always)]
    pub(crate) fn nats(&self, rows: &[usize]) -> f32 {
        self.output(rows) as f32 / 100.0
    }
}

/// The row of each trait's value.
#[inline(always)]
fn rows<const N: usize>(traits: &[Trait; N], mut values: [usize; N]) -> [usize; N] {
    let mut first = 0;
    for (value, &(meaning, count)) in values.iter_mut().zip(traits) {
        debug_assert!(*value < count, "{meaning}");
        *value += first;
        first += count;
    }
    values
}

/// How many of the rising bounds, all below 63, a value exceeds.
macro_rules! bucket {
    ($value:expr, $bounds:expr) => {{
        static BUCKETS: [u8; 64] = $crate::model::buckets(&$bounds);
        usize::from(BUCKETS[usize::min($value, 63)])
    }};
}
use bucket;

const fn buckets(bounds: &[usize]) -> [u8; 64] {
    let mut buckets = [0; 64];
    let (mut value, mut passed) = (0, 0);
    while value < 64 {
        buckets[value] = passed as u8;
        if passed < bounds.len() && bounds[passed] == value {
            passed += 1;
        }
        value += 1;
    }
    buckets
}

const MOVES_LEFT: Trait = ("the attacker's moves left: up to 3, 4, 5, 6, 7, 8, 10, 13, 17, more", 10);
const OWN_FORCE: Trait = ("the worth of the mover's pieces, in nine classes", 9);
const OTHER_FORCE: Trait = ("the worth of the other side's pieces, in nine classes", 9);

/// The values of [`MOVES_LEFT`], [`OWN_FORCE`] and [`OTHER_FORCE`], which all moves of a position share.
#[inline(always)]
fn setting(board: &Board, moves: u8) -> [usize; 3] {
    let force = |men| bucket!(board.force(men), [0, 3, 5, 8, 11, 15, 20, 26]);
    [bucket!(moves.into(), [3, 4, 5, 6, 7, 8, 10, 13, 17]), force(board.us()), force(board.them())]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{random_position, samples};

    #[test]
    fn each_network_has_a_row_for_each_value_and_no_sum_can_overflow() {
        let networks: [(&Network, &[Trait]); 4] = [
            (&ATTACK_ODDS, &TRAITS),
            (&ATTACK_YIELD, &TRAITS),
            (&DEFENCE_RANK, &RANKED_DEFENCE_TRAITS),
            (&DEFENCE_YIELD, &HUNTED_DEFENCE_TRAITS),
        ];
        for (Network(rows), traits) in networks {
            assert_eq!(rows.len(), traits.iter().map(|(_, values)| values).sum::<usize>());
            assert!(rows.as_flattened().iter().all(|weight| weight.abs() < i16::MAX / traits.len() as i16));
        }
    }

    #[test]
    fn each_value_stays_among_the_rows_of_its_trait() {
        let fits = |traits: &[Trait], rows: &[usize]| {
            let mut end = 0;
            traits.iter().zip(rows).all(|(&(_, values), row)| {
                end += values;
                (end - values..end).contains(row)
            })
        };
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..samples(5000) {
            let position = random_position(&mut rng);
            let board = Board::new(&position);
            let moves = rng.u8(1..);
            assert!(traits_of_attacks(&position, moves).iter().all(|(_, rows)| fits(&TRAITS, rows)));
            for m in board.legal_moves().moves() {
                assert!(fits(&RANKED_DEFENCE_TRAITS, &defence::ranked(&board, m, true, rng.i32(-50..=20))));
                let hunted = defence::hunted(&board, m, &board.play(m), moves, defence::Pressure::None);
                assert!(fits(&HUNTED_DEFENCE_TRAITS, &hunted));
            }
        }
    }

    #[test]
    fn a_bucket_ends_with_its_bound() {
        assert_eq!([0, 1, 2, 3, 4, 500].map(|value| bucket!(value, [0, 1, 3])), [0, 1, 2, 2, 3, 3]);
    }
}
