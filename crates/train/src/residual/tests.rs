//! Holds burn's passes to the tuned inference, and the GPU to the CPU.

use plymill_net::{Architecture, Evaluation, Network, Scratch, Weights};

use super::{Engine, Inference, Residual, convolution};
use crate::model::{Losses, Model};
use crate::tests::{examples, inferred_losses, window};
use crate::{Device, Learning, Trainer};

const SMALL: Architecture = Architecture::Residual { blocks: 2, channels: 6 };

fn cpu() -> Engine {
    Engine::on(Device::Cpu).unwrap()
}

fn learn(trainer: &mut Trainer, steps: usize) {
    let learning =
        Learning { batch: 32, reuse: 1.0, mirror: false, value_weight: 2.0, ..Learning::default() };
    trainer.learn(&window(1), 32 * steps, &learning, 0.02, 0).unwrap();
}

fn trained(steps: usize) -> Trainer {
    let mut trainer = Trainer::new(&Weights::random(SMALL, 1).unwrap(), Device::Cpu, 1).unwrap();
    learn(&mut trainer, steps);
    trainer
}

fn questions(count: usize) -> Vec<Evaluation> {
    examples(&window(8), count).into_iter().map(|example| example.question).collect()
}

fn answers(network: &Network, questions: &[Evaluation]) -> Vec<f32> {
    let mut batch = questions.to_vec();
    network.evaluate(&mut Scratch::default(), &mut batch);
    batch.into_iter().flat_map(|answer| answer.logits.into_iter().chain([answer.value])).collect()
}

#[track_caller]
fn assert_close(ours: &[f32], theirs: &[f32], tolerance: f32) {
    assert_eq!(ours.len(), theirs.len());
    for (at, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        assert!((ours - theirs).abs() <= tolerance * (1.0 + theirs.abs()), "at {at}: {ours} and {theirs}");
    }
}

fn assert_infers_as_the_tuned_code(engine: fn() -> Engine) {
    let questions = questions(150);
    for weights in [Weights::random(SMALL, 2).unwrap(), trained(20).weights().unwrap()] {
        let ours = answers(&Network::on_backend(Inference::new(&weights, engine())), &questions);
        assert_close(&ours, &answers(&Network::new(&weights), &questions), 2e-4);
    }
}

/// The losses, the gradient and the parameters after it.
fn one_step(weights: &Weights, engine: Engine) -> Vec<f32> {
    let mut model = Residual::new(weights, engine);
    let layout = model.layout();
    let mut parameters = layout.arrange(weights.numbers());
    let mut gradient = vec![0.0; layout.trained];
    let Losses { policy, value } =
        model.gradient(&mut parameters, &examples(&window(8), 21), 4.0, &mut gradient);
    [vec![policy, value], gradient, parameters].concat()
}

#[test]
fn the_forward_pass_agrees_with_the_tuned_inference() {
    assert_infers_as_the_tuned_code(cpu);
}

#[test]
fn both_convolutions_give_the_same_step() {
    let weights = Weights::random(SMALL, 1).unwrap();
    let direct = Engine { convolve: convolution::direct, ..cpu() };
    assert_close(&one_step(&weights, cpu()), &one_step(&weights, direct), 1e-4);
}

#[test]
fn running_statistics_settle_where_inference_has_the_losses_of_training() {
    let weights = trained(20).weights().unwrap();
    let batch = examples(&window(8), 40);
    let mut model = Residual::new(&weights, cpu());
    let layout = model.layout();
    let before = layout.arrange(weights.numbers());
    let mut gradient = vec![0.0; layout.trained];
    let mut parameters = before.clone();
    let ours = model.gradient(&mut parameters, &batch, 1.0, &mut gradient);
    // They have gone a tenth of the way, and nothing else has moved.
    let settled: Vec<_> = before.iter().zip(parameters).map(|(old, new)| old + 10.0 * (new - old)).collect();
    assert_eq!(settled[..layout.trained], before[..layout.trained]);
    let theirs =
        inferred_losses(&Weights::from_numbers(SMALL, layout.gather(&settled)).unwrap(), &batch, false);
    assert_close(&[ours.policy, ours.value], &[theirs.policy, theirs.value], 5e-4);
}

#[test]
fn a_residual_network_learns_a_small_fixed_set() {
    let [before, after] = [Weights::random(SMALL, 1).unwrap(), trained(120).weights().unwrap()]
        .map(|weights| inferred_losses(&weights, &examples(&window(1), 200), true));
    assert!(after.policy < before.policy / 5.0 && after.value < before.value / 5.0, "{before:?} {after:?}");
}

#[test]
fn a_checkpoint_resumes_a_residual_network() {
    let mut straight = trained(4);
    let mut resumed =
        Trainer::resume(&straight.checkpoint(String::new()).unwrap(), Device::Cpu, 1).unwrap().0;
    [&mut straight, &mut resumed].into_iter().for_each(|trainer| learn(trainer, 4));
    assert_eq!(straight.weights().unwrap(), resumed.weights().unwrap());
}

/// `checks/gpu` runs these. They fail if there is no adapter.
#[cfg(feature = "gpu")]
mod on_a_gpu {
    use super::*;

    fn gpu() -> Engine {
        Engine::on(Device::Gpu).unwrap()
    }

    #[test]
    fn inference_agrees_with_the_cpu() {
        assert_infers_as_the_tuned_code(gpu);
    }

    #[test]
    fn a_step_agrees_with_the_cpu() {
        let weights = trained(20).weights().unwrap();
        assert_close(&one_step(&weights, gpu()), &one_step(&weights, cpu()), 2e-4);
    }

    #[test]
    fn an_answer_depends_on_neither_its_batch_nor_its_thread() {
        let network = crate::network_on_gpu(&trained(4).weights().unwrap()).unwrap();
        let questions = questions(150);
        let in_pieces =
            |size| questions.chunks(size).flat_map(|piece| answers(&network, piece)).collect::<Vec<_>>();
        let whole = &in_pieces(150);
        std::thread::scope(|scope| {
            for size in [13, 149] {
                scope.spawn(move || assert_eq!(&in_pieces(size), whole));
            }
        });
    }
}
