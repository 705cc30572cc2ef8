//! A 3×3 convolution of boards that are laid out as `[64 * channels, positions]`.

use burn_tensor::module::conv2d;
use burn_tensor::ops::ConvOptions;
use burn_tensor::{IndexingUpdateOp, Int, Tensor, TensorData};

use super::{SIDE, SQUARES};

/// By burn's own kernel, which suits a GPU. On a CPU it takes one small board at a time.
pub(super) fn direct(boards: Tensor<2>, filters: Tensor<4>) -> Tensor<2> {
    let [outputs, inputs, ..] = filters.dims();
    let [_, positions] = boards.dims();
    let boards = boards.transpose().reshape([positions, inputs, SIDE, SIDE]);
    let sums = conv2d(boards, filters, None, ConvOptions::new([1, 1], [1, 1], [1, 1], 1));
    sums.reshape([positions, outputs * SQUARES]).transpose()
}

/// As one matrix product over the batch. The boards are shifted by files before it and by ranks after it, which
/// moves less memory than nine shifts before it would, and gives the product a squarer shape.
pub(super) fn by_product(boards: Tensor<2>, filters: Tensor<4>) -> Tensor<2> {
    let [outputs, inputs, ..] = filters.dims();
    let [_, positions] = boards.dims();
    let device = boards.device();
    let indices = |rows: Vec<i32>| Tensor::<1, Int>::from_ints(TensorData::from(rows.as_slice()), &device);
    let sources = shifted_rows(inputs, |rank, file, tap| (rank, (file + tap).wrapping_sub(1)));
    let targets = shifted_rows(outputs, |rank, file, tap| ((rank + 1).wrapping_sub(tap), file));

    let padded = Tensor::cat(vec![boards, Tensor::zeros([1, positions], &device)], 0);
    let shifted = padded.select(0, indices(sources)).reshape([3 * inputs, SQUARES * positions]);
    let terms = filters.swap_dims(1, 2).reshape([3 * outputs, 3 * inputs]).matmul(shifted);
    let terms = terms.reshape([3 * outputs * SQUARES, positions]);
    let sums = Tensor::zeros([outputs * SQUARES + 1, positions], &device);
    sums.select_assign(0, indices(targets), terms, IndexingUpdateOp::Add).narrow(0, 0, outputs * SQUARES)
}

/// For each channel, tap and square, the row that `shift` leads to. Off the board it is the row after the last.
fn shifted_rows(channels: usize, shift: impl Fn(usize, usize, usize) -> (usize, usize)) -> Vec<i32> {
    let row = |at: usize| {
        let (channel, tap, square) = (at / SQUARES / 3, at / SQUARES % 3, at % SQUARES);
        match shift(square / SIDE, square % SIDE, tap) {
            (rank @ ..SIDE, file @ ..SIDE) => channel * SQUARES + rank * SIDE + file,
            _ => channels * SQUARES,
        }
    };
    (0..channels * 3 * SQUARES).map(|at| row(at) as i32).collect()
}
