//! Tests of the whole crate, and the seeded weights and positions that they share.

mod files;
mod inference;
mod plain;
mod plain_patterns;

use fastrand::Rng;

use crate::architecture::Role;
use crate::evaluation::MOVE_INDICES;
use crate::{Architecture, Evaluation, MOST_MOVES, Weights};

const fn flat(hidden: usize) -> Architecture {
    Architecture::Flat { hidden }
}

const fn residual(blocks: usize, channels: usize) -> Architecture {
    Architecture::Residual { blocks, channels }
}

/// Unlike new weights, these have biases and batch norm statistics that matter.
fn trained(architecture: Architecture, seed: u64) -> Weights {
    let mut rng = Rng::with_seed(seed);
    let new = Weights::random(architecture, seed).unwrap();
    let mut tensors = new.tensors().iter();
    Weights::build(architecture, |slot| {
        let change = |&value: &f32| match slot.role {
            Role::Weight { .. } => value,
            Role::Offset => 0.6 * rng.f32() - 0.3,
            Role::Scale => (0.5 + rng.f32()) * if rng.u8(..8) == 0 { -1.0 } else { 1.0 },
            Role::Variance => 0.5 + 1.5 * rng.f32(),
        };
        Ok(tensors.next().unwrap().1.iter().map(change).collect())
    })
    .unwrap()
}

fn scaled(weights: &Weights, factor: f32) -> Weights {
    let mut tensors = weights.tensors().iter();
    Weights::build(weights.architecture(), |slot| {
        let factor = if slot.role == Role::Variance { 1.0 } else { factor };
        Ok(tensors.next().unwrap().1.iter().map(|value| value * factor).collect())
    })
    .unwrap()
}

/// Most differ from the one before in a few inputs, as in a search. The first two are the empty and the full board.
fn positions(count: usize, seed: u64) -> Vec<Evaluation> {
    let mut rng = Rng::with_seed(seed);
    let mut planes = [0; 10];
    let position = |place| {
        let afresh = place % 8 == 2;
        if afresh {
            planes = [0; 10];
        }
        for _ in 0..if afresh { 30 } else { 3 } {
            match rng.usize(..10) {
                plane @ ..6 => planes[plane] ^= 1 << rng.u32(..64),
                plane => planes[plane] ^= 0x0101_0101_0101_0101 << rng.u32(..8),
            }
        }
        let (planes, moves) = match place {
            0 => ([0; 10], 0),
            1 => ([u64::MAX; 10], MOST_MOVES),
            _ => (planes, rng.usize(1..=MOST_MOVES)),
        };
        let moves = (0..moves).map(|_| rng.u16(..MOVE_INDICES as u16)).collect();
        Evaluation { planes, moves, ..Evaluation::default() }
    };
    (0..count).map(position).collect()
}

/// With a king a side, its steps, and up to eight pawns. Most differ from the one before in a few men, as in a search.
fn possible_positions(count: usize, seed: u64) -> Vec<Evaluation> {
    let mut rng = Rng::with_seed(seed);
    let mut men = Vec::new();
    let position = |place: usize| {
        if place.is_multiple_of(4) {
            men = Vec::from_iter(0..64_u32);
            rng.shuffle(&mut men);
        }
        men.swap(rng.usize(..18), rng.usize(..64));
        let pawns = |squares: &[u32]| {
            squares.iter().filter(|square| (8..56).contains(*square)).fold(0, |set, square| set | 1 << square)
        };
        let mut steps = |king: u32| {
            let ring =
                (0..64_u32).filter(|to| (to / 8).abs_diff(king / 8).max((to % 8).abs_diff(king % 8)) == 1);
            ring.fold(0, |set, to| set | u64::from(rng.u8(..4) > 0) << to)
        };
        let some = 1 + place / 4 % 8;
        let mut planes = [0; 10];
        planes[..6].copy_from_slice(&[
            pawns(&men[2..][..some]),
            1 << men[0],
            pawns(&men[10..][..some]),
            1 << men[1],
            steps(men[0]),
            steps(men[1]),
        ]);
        planes[rng.usize(6..10)] = 0x0101_0101_0101_0101 << rng.u32(..8);
        let moves = (0..12).map(|_| rng.u16(..MOVE_INDICES as u16)).collect();
        Evaluation { planes, moves, ..Evaluation::default() }
    };
    (0..count).map(position).collect()
}
