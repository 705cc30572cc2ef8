//! Holds every kernel to the plain forward pass, and to the same bits however it is called.

use fastrand::Rng;

use super::{flat, plain, plain_patterns, positions, possible_positions, residual, scaled, trained};
use crate::simd::Supported;
use crate::{Architecture, Encoding, Evaluation, Kernel, Network, Scratch, Weights};

fn evaluated(weights: &Weights, kernel: Supported, positions: &[Evaluation]) -> Vec<Evaluation> {
    let mut batch = positions.to_vec();
    Network::on_kernel(weights, kernel).evaluate(&mut Scratch::default(), &mut batch);
    batch
}

fn bits(position: &Evaluation) -> Vec<u32> {
    position.logits.iter().chain([&position.value]).map(|output| output.to_bits()).collect()
}

#[track_caller]
fn assert_near_plain(weights: &Weights, positions: &[Evaluation], tolerance: f64) {
    let answers: Vec<_> =
        positions.iter().map(|position| plain::forward(weights, &position.planes)).collect();
    for kernel in Supported::all() {
        for (place, (found, answer)) in evaluated(weights, kernel, positions).iter().zip(&answers).enumerate()
        {
            assert_eq!(found.logits.len(), found.moves.len());
            let wanted = found.moves.iter().map(|&index| answer.logits[usize::from(index)]);
            for (&found, wanted) in found.logits.iter().zip(wanted).chain([(&found.value, answer.value)]) {
                assert!(
                    (f64::from(found) - wanted).abs() <= tolerance * wanted.abs().max(1.0),
                    "{weights:?} on {:?}, position {place}: {found}, not {wanted}",
                    kernel.kernel()
                );
            }
        }
    }
}

/// Puts the hidden layer on the grid that inference rounds it to.
fn rounded(weights: &Weights) -> Weights {
    let mut tensors = weights.tensors().iter();
    Weights::build(weights.architecture(), |slot| {
        let hidden = slot.name.starts_with("hidden");
        let round = |&value: &f32| if hidden { (value * 256.0).round() / 256.0 } else { value };
        Ok(tensors.next().unwrap().1.iter().map(round).collect())
    })
    .unwrap()
}

#[test]
fn flat_networks_match_the_plain_pass() {
    for hidden in [1, 17, 128, 129, 512, 4096] {
        let weights = trained(flat(hidden), 1);
        let positions = [positions(24, 2), possible_positions(24, 2)].concat();
        assert_near_plain(&weights, &positions, 0.04);
        assert_near_plain(&rounded(&weights), &positions, 0.01);
    }
}

#[test]
fn patterns_are_those_of_the_manual() {
    for Evaluation { planes, .. } in possible_positions(3000, 18) {
        let mut active = Vec::new();
        let is_mirrored = Encoding::Patterns.encode(&planes, &mut active);
        let mut inputs = vec![0.0; Encoding::Patterns.inputs()];
        active.into_iter().for_each(|input| inputs[usize::from(input)] += 1.0);
        assert!((inputs, is_mirrored) == plain_patterns::inputs(&planes), "{planes:x?}");
    }
}

#[test]
fn pattern_networks_match_the_plain_pass() {
    for (hidden, factor, tolerance) in [(1, 1.0, 0.01), (256, 1.0, 0.01), (40, 6.0, 0.05)] {
        let weights = rounded(&scaled(&trained(Architecture::Pattern { hidden }, 19), factor));
        assert_near_plain(&weights, &possible_positions(32, 20), tolerance);
    }
}

#[test]
fn flat_networks_clip_large_activations() {
    assert_near_plain(&rounded(&scaled(&trained(flat(33), 3), 8.0)), &positions(24, 4), 0.01);
}

#[test]
fn residual_networks_match_the_plain_pass() {
    for (blocks, channels) in [(1, 1), (2, 7), (1, 17), (4, 32), (20, 9), (1, 65), (1, 131)] {
        assert_near_plain(&trained(residual(blocks, channels), 5), &positions(14, 6), 5e-4);
    }
}

#[test]
fn the_size_of_alphapawnwars_matches_the_plain_pass() {
    assert_near_plain(&trained(residual(5, 256), 7), &positions(3, 8)[2..], 5e-4);
}

#[test]
fn every_move_has_its_own_logit() {
    let indices: Vec<u16> = (0..576).collect();
    let planes = positions(3, 9)[2].planes;
    let with =
        |moves: &[u16]| Evaluation { planes, moves: moves.iter().copied().collect(), ..Default::default() };
    let positions: Vec<_> = indices.chunks(40).map(with).collect();
    assert_near_plain(&rounded(&trained(flat(40), 10)), &positions, 1e-3);
    assert_near_plain(&trained(residual(1, 12), 10), &positions, 5e-4);
}

#[test]
fn results_do_not_depend_on_the_batch_the_order_or_the_scratch() {
    let positions = [positions(20, 11), possible_positions(20, 11)].concat();
    let weights = [
        trained(flat(200), 1),
        trained(flat(200), 2),
        trained(Architecture::Pattern { hidden: 40 }, 2),
        // Some of the positions can saturate this one, and all of them the next.
        scaled(&trained(flat(130), 3), 20.0),
        scaled(&trained(flat(16), 4), 400.0),
        trained(residual(2, 20), 5),
        trained(residual(1, 70), 6),
        trained(residual(1, 130), 7),
    ];
    let mut rng = Rng::with_seed(12);
    let mut scratch = Scratch::default();
    for kernel in Supported::all() {
        for weights in &weights {
            let network = Network::on_kernel(weights, kernel);
            let mut alone = positions.clone();
            alone.chunks_mut(1).for_each(|one| network.evaluate(&mut Scratch::default(), one));
            for size in [0, 1, 2, 3, 4, 5, 7, 11, 13, 40] {
                let places: Vec<usize> = (0..size).map(|_| rng.usize(..positions.len())).collect();
                // Each still holds an answer, which must be replaced.
                let mut batch: Vec<_> = places.iter().map(|&place| alone[place].clone()).collect();
                batch.iter_mut().for_each(|position| position.logits.fill(7.0));
                network.evaluate(&mut scratch, &mut batch);
                for (found, place) in batch.iter().zip(places) {
                    assert_eq!(bits(found), bits(&alone[place]), "{weights:?} in a batch of {size}");
                }
            }
        }
    }
}

#[test]
fn flat_networks_give_the_same_bits_on_every_kernel() {
    let positions = [positions(40, 13), possible_positions(40, 13)].concat();
    let architectures = [flat(896), Architecture::Pattern { hidden: 300 }];
    for (architecture, factor) in
        architectures.into_iter().flat_map(|each| [1.0, 20.0, 400.0].map(|factor| (each, factor)))
    {
        let weights = scaled(&trained(architecture, 14), factor);
        let on = |kernel| evaluated(&weights, kernel, &positions).iter().map(bits).collect::<Vec<_>>();
        assert!(Supported::all().all(|kernel| on(kernel) == on(Supported::Portable)));
    }
}

#[test]
fn huge_flat_weights_saturate_and_do_not_wrap() {
    for (hidden, input, output) in [(5, 100.0, 1.0), (5, -100.0, 1.0), (5, 1e30, -1.0), (4096, 100.0, 1e6)] {
        let weights = Weights::build(flat(hidden), |slot| {
            let value = match slot.name.as_str() {
                "hidden.weight" => input,
                "policy.weight" | "value.weight" => output,
                _ => 0.0,
            };
            Ok(vec![value; slot.len()])
        });
        assert_near_plain(&weights.unwrap(), &positions(6, 15), 0.01);
    }
}

#[test]
fn absurd_weights_still_give_numbers() {
    for architecture in [flat(20), Architecture::Pattern { hidden: 20 }, residual(2, 9)] {
        for factor in [0.0, 1e-42, 1e10, 1e38] {
            let weights = scaled(&trained(architecture, 16), factor);
            for position in Supported::all().flat_map(|kernel| evaluated(&weights, kernel, &positions(6, 17)))
            {
                assert!(position.logits.iter().all(|logit| logit.is_finite()) && position.value.abs() <= 1.0);
            }
        }
    }
}

#[test]
fn kernels_keep_their_codes() {
    let kernels = [0, 1, 2, 3, 4, 255].map(Kernel::from_code);
    assert_eq!(
        kernels,
        [None, Some(Kernel::Portable), Some(Kernel::Avx2), Some(Kernel::Gpu), Some(Kernel::Onnx), None]
    );
}
