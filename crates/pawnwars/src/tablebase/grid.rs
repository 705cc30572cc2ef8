//! A byte for each placement of the two kings, and what is done to all of them at once.
//!
//! The loops are plain, and written so that the compiler turns each row into a few vectors.

use super::structure::{Kings, Side};
use crate::rules::{around, squares};

const SQUARES: usize = 64;
const CELLS: usize = SQUARES * SQUARES;
/// A king's steps, in rows and columns.
const STEPS: [(i8, i8); 8] = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];

type Row = [u8; SQUARES];

/// A row for each square of the near king, and a column for each of the far one. A mask holds 0 and 255.
#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub(super) struct Grid([Row; SQUARES]);

const fn mask_of(squares: u64) -> Row {
    let mut row = [0; SQUARES];
    let mut square = 0;
    while square < SQUARES {
        row[square] = 0_u8.wrapping_sub((squares >> square & 1) as u8);
        square += 1;
    }
    row
}

/// For each step, the squares from which it stays on the board.
const ORIGINS: [Row; 8] = {
    let mut origins = [[0; SQUARES]; 8];
    let mut at = 0;
    while at < 8 * SQUARES {
        let (step, square) = (at / SQUARES, at % SQUARES);
        let (row, column) = (square as i8 / 8 + STEPS[step].0, square as i8 % 8 + STEPS[step].1);
        origins[step][square] = if (row | column) & !7 == 0 { u8::MAX } else { 0 };
        at += 1;
    }
    origins
};

impl Grid {
    /// The mask of the kings that do not touch.
    pub(super) const APART: Self = {
        let mut grid = Self::filled(0);
        let mut square = 0;
        while square < SQUARES {
            grid.0[square] = mask_of(!around(square as u8));
            square += 1;
        }
        grid
    };

    pub(super) const fn filled(byte: u8) -> Self {
        Self([[byte; SQUARES]; SQUARES])
    }

    /// The mask in which the king of `side` is on one of `own`, and the other on one of `others`.
    #[inline(always)]
    pub(super) fn with_kings_on(side: Side, own: u64, others: u64) -> Self {
        let (near, far) = if side == Side::Near { (own, others) } else { (others, own) };
        let mut grid = Self([mask_of(far); SQUARES]);
        squares(!near).for_each(|square| grid.0[usize::from(square)] = [0; SQUARES]);
        grid
    }

    pub(super) fn at(&self, kings: Kings) -> u8 {
        self.0[usize::from(kings.near)][usize::from(kings.far)]
    }

    pub(super) fn set(&mut self, kings: Kings, byte: u8) {
        self.0[usize::from(kings.near)][usize::from(kings.far)] = byte;
    }

    #[inline(always)]
    pub(super) fn any(&self, holds: impl Fn(u8) -> bool) -> bool {
        self.0.as_flattened().iter().fold(false, |found, &byte| found | holds(byte))
    }

    #[inline(always)]
    pub(super) fn update(&mut self, other: &Self, change: impl Fn(u8, u8) -> u8) {
        for (own, &other) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *own = change(*own, other);
        }
    }

    #[inline(always)]
    pub(super) fn mirrored(&self) -> Self {
        let mut grid = *self;
        for (near, row) in grid.0.iter_mut().enumerate() {
            for (rank, image) in row.as_chunks_mut().0.iter_mut().zip(self.0[near ^ 7].as_chunks().0) {
                *rank = u64::from_le_bytes(*image).to_be_bytes();
            }
        }
        grid
    }

    /// Raises each cell to the greatest in `reached` that a step of the king of `side` leads to.
    #[inline(always)]
    pub(super) fn raise_by_steps(&mut self, side: Side, reached: &Self) {
        match side {
            Side::Near => self.raise_from_rows(reached),
            Side::Far => self.raise_from_columns(reached),
        }
    }

    #[inline(always)]
    fn raise_from_rows(&mut self, reached: &Self) {
        for (near, row) in self.0.iter_mut().enumerate() {
            let mut best = *row;
            for ((rows, columns), origins) in STEPS.into_iter().zip(&ORIGINS) {
                let target = &reached.0[near.wrapping_add_signed((8 * rows + columns).into()) % SQUARES];
                for far in 0..SQUARES {
                    best[far] = best[far].max(target[far] & origins[near]);
                }
            }
            *row = best;
        }
    }

    #[inline(always)]
    fn raise_from_columns(&mut self, reached: &Self) {
        let mut padded = [0; CELLS + 2 * SQUARES];
        padded[SQUARES..][..CELLS].copy_from_slice(reached.0.as_flattened());
        for (near, row) in self.0.iter_mut().enumerate() {
            let window = &padded[SQUARES * near..][..3 * SQUARES];
            let mut best = *row;
            for ((rows, columns), origins) in STEPS.into_iter().zip(&ORIGINS) {
                let target = &window[SQUARES.wrapping_add_signed((8 * rows + columns).into())..][..SQUARES];
                for far in 0..SQUARES {
                    best[far] = best[far].max(target[far] & origins[far]);
                }
            }
            *row = best;
        }
    }
}
