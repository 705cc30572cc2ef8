//! Measures what makes a mate hard to see, as named whole numbers.
//!
//! Every feature is the same for a position and for its mirror image, and for either colour.

mod attack;
mod rivals;
mod setting;

use crate::line::Line;

/// Lichess has too few longer mates to fit on, so of those only the first moves and the mate are measured.
const MOST_TURNS: usize = 6;

/// Features by name, in the order of the model's weights.
pub(crate) type Row = Vec<(&'static str, i32)>;

pub struct Features {
    /// Of the first position, the mate and the line as a whole.
    pub line: Row,
    /// Of each measured move of the attacker.
    pub turns: Vec<Row>,
}

impl Features {
    pub(crate) fn of(line: &Line) -> Self {
        let turns = line.turns();
        let of_turn = |index: usize| {
            let mut row = Row::with_capacity(64);
            attack::measure(turns, index, &mut row);
            rivals::measure(&turns[index], &mut row);
            row
        };
        let mating = turns.len() - 1;
        let measured = (0..mating.min(MOST_TURNS - 1)).chain([mating]);
        Self { line: setting::measure(line), turns: measured.map(of_turn).collect() }
    }
}

/// Adds `name: value` pairs to a row. A value is a truth, a count or a distance.
macro_rules! record {
    ($row:expr, { $($name:ident: $value:expr),* $(,)? }) => {
        $row.extend([$((stringify!($name), $value as i32)),*])
    };
}
use record;
