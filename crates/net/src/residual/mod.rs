//! The residual network: a stem, blocks of two convolutions and two heads, in floats.

mod convolution;
mod folded;
mod heads;
mod product;
mod winograd;

use crate::evaluation::{PLANES, SQUARES};
use crate::simd::{FLOAT_LANES, Floats, Supported};
use crate::{Evaluation, Weights};
use convolution::{Convolution, Points, groups};
use folded::Folded;
use heads::Heads;

/// One group of channels on every square of one position.
type Board = [Floats; SQUARES];
const EMPTY_BOARD: Board = [Floats::ZERO; SQUARES];

pub(crate) struct Residual {
    channels: usize,
    stem: Convolution,
    blocks: Vec<[Convolution; 2]>,
    heads: Heads,
}

/// Activations between layers. Each is written before it is read.
#[derive(Default)]
pub(crate) struct Buffers {
    planes: Vec<Board>,
    trunk: Vec<Board>,
    branch: Vec<Board>,
    points: Points,
}

impl Residual {
    pub(crate) fn new(weights: &Weights, blocks: usize, channels: usize) -> Self {
        let convolution = |layer: &str| Convolution::new(&Folded::new(weights, layer));
        let block = |block| ["first", "second"].map(|layer| convolution(&format!("blocks.{block}.{layer}")));
        Self {
            channels,
            stem: convolution("stem"),
            blocks: (0..blocks).map(block).collect(),
            heads: Heads::new(weights, channels),
        }
    }

    /// A batch reads each weight once, so the further the weights are from the core, the larger it should be.
    /// Three positions make two whole tiles of the matrix product.
    pub(crate) fn batch_size(&self) -> usize {
        match self.channels {
            ..=64 => 3,
            65..=128 => 6,
            _ => 12,
        }
    }

    pub(crate) fn evaluate(&self, kernel: Supported, buffers: &mut Buffers, batch: &mut [Evaluation]) {
        // In larger pieces the activations would leave the cache.
        for batch in batch.chunks_mut(self.batch_size()) {
            let boards = groups(self.channels) * batch.len();
            let planes = at_least(&mut buffers.planes, groups(PLANES) * batch.len(), EMPTY_BOARD);
            let trunk = at_least(&mut buffers.trunk, boards, EMPTY_BOARD);
            let branch = at_least(&mut buffers.branch, boards, EMPTY_BOARD);

            spread_planes(batch, planes);
            self.stem.apply::<false>(kernel, &mut buffers.points, planes, trunk);
            for [first, second] in &self.blocks {
                first.apply::<false>(kernel, &mut buffers.points, trunk, branch);
                second.apply::<true>(kernel, &mut buffers.points, branch, trunk);
            }
            self.heads.apply(kernel, trunk, batch);
        }
    }
}

/// The first `length` items of a buffer that never shrinks.
fn at_least<T: Copy>(buffer: &mut Vec<T>, length: usize, filler: T) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, filler);
    }
    &mut buffer[..length]
}

fn spread_planes(batch: &[Evaluation], boards: &mut [Board]) {
    boards.fill(EMPTY_BOARD);
    for (place, position) in batch.iter().enumerate() {
        for (plane, mut bits) in position.planes.into_iter().enumerate() {
            let board = &mut boards[plane / FLOAT_LANES * batch.len() + place];
            while bits != 0 {
                board[bits.trailing_zeros() as usize].0[plane % FLOAT_LANES] = 1.0;
                bits &= bits - 1;
            }
        }
    }
}
