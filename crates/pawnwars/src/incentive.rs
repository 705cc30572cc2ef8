//! Weights that draw a side's search towards moves of its king.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use crate::{Move, Position};

/// For each colour that has one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Incentives {
    pub white: Option<KingIncentive>,
    pub black: Option<KingIncentive>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KingIncentive {
    pub forward: f32,
    pub sideways: f32,
    pub backward: f32,
    /// A second factor, by the number of pawns on the board, from 0 to 16.
    pub by_pawns: [f32; 17],
    /// If set, takes the place of both factors on a capture.
    pub capture: Option<f32>,
}

impl Incentives {
    pub(crate) fn of(&self, color: Color) -> Option<&KingIncentive> {
        color.fold_wb(&self.white, &self.black).as_ref()
    }
}

impl Default for KingIncentive {
    fn default() -> Self {
        let by_pawns = std::array::from_fn(|pawns| match pawns {
            ..=4 => 0.25,
            5 | 6 => 0.5,
            7 | 8 => 0.66,
            _ => 1.0,
        });
        Self { forward: 5.0, sideways: 3.0, backward: 2.0, by_pawns, capture: None }
    }
}

impl KingIncentive {
    /// 1 for a pawn's move.
    pub fn factor(&self, position: &Position, candidate: Move) -> f32 {
        if !candidate.by_king {
            return 1.0;
        }
        let (origin, target) = (candidate.index.origin(), candidate.index.target());
        let by_direction = match (target / 8).cmp(&(origin / 8)) {
            Ordering::Less => self.forward,
            Ordering::Equal => self.sideways,
            Ordering::Greater => self.backward,
        };
        let by_pawns = self.by_pawns[position.pawn_count() as usize];
        self.capture.filter(|_| position.enemy_pawns & 1 << target != 0).unwrap_or(by_direction * by_pawns)
    }
}
