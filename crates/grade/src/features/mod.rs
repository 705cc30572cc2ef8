//! Measures what makes a mate hard to see, as named whole numbers.
//!
//! Every feature is the same for a position and for its mirror image, and for either colour.

mod attack;
mod rivals;
mod setting;

use crate::line::Line;

/// Features by name. The model's file lists them in the same order.
pub type Row = Vec<(&'static str, i32)>;

pub struct Features {
    /// Of the first position, the mate and the line as a whole.
    pub line: Row,
    /// Of each move of the attacker.
    pub turns: Vec<Row>,
}

impl Features {
    pub(crate) fn of(line: &Line) -> Self {
        let turns = line.turns();
        let of_turn = |index: usize| {
            let mut row = Row::with_capacity(128);
            attack::measure(turns, index, &mut row);
            rivals::measure(&turns[index], &mut row);
            row
        };
        Self { line: setting::measure(line), turns: (0..turns.len()).map(of_turn).collect() }
    }
}

/// Adds `name: value` pairs to a row. A value is a truth, a count or a distance.
macro_rules! record {
    ($row:expr, { $($name:ident: $value:expr),* $(,)? }) => {
        $row.extend([$((stringify!($name), $value as i32)),*])
    };
}
use record;
