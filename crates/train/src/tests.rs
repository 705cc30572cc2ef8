//! Holds the trainer to inference, to numerical gradients and to its own checkpoints.

use fastrand::Rng;
use plymill_net::{Architecture, Encoding, Network, Scratch, Weights};
use plymill_pawnwars::{Game, Position, SelfPlay};

use crate::example::Example;
use crate::{Device, Learning, Losses, Sample, Settings, TrainError, Trainer, Window, model};

/// Not a whole number of blocks.
const FLAT: Architecture = Architecture::Flat { hidden: 80 };
const PATTERN: Architecture = Architecture::Pattern { hidden: 80 };

pub(crate) fn games(count: u64) -> Vec<Game> {
    let mut games = Vec::new();
    let numbers = (1..=count).map(|number| (number, Position::default()));
    let keep = |_, record: Vec<u8>| games.push(Game::decode(&record).unwrap());
    SelfPlay::default().play(&Settings::default().selfplay, None, numbers, |_| true, keep).unwrap();
    games
}

pub(crate) fn window(game_count: u64) -> Window<()> {
    let mut window = Window::default();
    for game in games(game_count) {
        let mut samples = Vec::new();
        Sample::extend_from(&mut samples, &game, 0.85);
        window.push((), samples);
    }
    window
}

pub(crate) fn examples(window: &Window<()>, count: usize) -> Vec<Example> {
    window.draw(count, &mut Rng::with_seed(1)).into_iter().map(|sample| sample.example(false)).collect()
}

/// By the tuned inference and the plain formulas, less what even a perfect network would lose.
pub(crate) fn inferred_losses(weights: &Weights, examples: &[Example], less_entropy: bool) -> Losses {
    let mut answers: Vec<_> = examples.iter().map(|example| example.question.clone()).collect();
    Network::new(weights).evaluate(&mut Scratch::default(), &mut answers);
    let term = |target: f32, guess: f32| {
        let best = if less_entropy { target } else { 1.0 };
        if target == 0.0 { 0.0 } else { target * (best / guess).ln() / examples.len() as f32 }
    };
    let mut losses = Losses::default();
    for (example, answer) in examples.iter().zip(answers) {
        let total: f32 = answer.logits.iter().map(|logit| logit.exp()).sum();
        let terms = example
            .policy
            .iter()
            .zip(&answer.logits)
            .map(|(target, logit)| term(*target, logit.exp() / total));
        losses.policy += terms.sum::<f32>();
        for sign in [1.0, -1.0] {
            losses.value += term((1.0 + sign * example.value) / 2.0, (1.0 + sign * answer.value) / 2.0);
        }
    }
    losses
}

fn trained(threads: usize) -> Trainer {
    trained_as(FLAT, threads)
}

fn trained_as(architecture: Architecture, threads: usize) -> Trainer {
    let mut trainer = Trainer::new(&Weights::random(architecture, 1).unwrap(), Device::Cpu, threads).unwrap();
    trainer.learn(&window(4), 2000, &Learning { batch: 64, ..Learning::default() }, 0.005, 0).unwrap();
    trainer
}

#[test]
fn the_forward_pass_agrees_with_the_quantised_inference() {
    [FLAT, PATTERN].into_iter().for_each(assert_forward_pass_agrees);
}

fn assert_forward_pass_agrees(architecture: Architecture) {
    let weights = trained_as(architecture, 1).weights().unwrap();
    let mut model = model::for_weights(&weights, Device::Cpu).unwrap();
    let mut parameters = model.layout().arrange(weights.numbers());
    let mut gradient = parameters.clone();
    for example in examples(&window(8), 200).chunks(1) {
        let ours = model.gradient(&mut parameters, example, 1.0, &mut gradient);
        let theirs = inferred_losses(&weights, example, false);
        assert!(
            (ours.policy - theirs.policy).abs() < 0.03 && (ours.value - theirs.value).abs() < 0.05,
            "{ours:?} {theirs:?}"
        );
    }
}

#[test]
fn sparse_gradients_match_numerical_ones() {
    assert_gradients_match(FLAT, Encoding::Planes);
    assert_gradients_match(PATTERN, Encoding::Patterns);
}

fn assert_gradients_match(architecture: Architecture, encoding: Encoding) {
    const NUDGE: f32 = 0.004;
    let weights = trained_as(architecture, 1).weights().unwrap();
    let batch = examples(&window(8), 6);
    let mut model = model::for_weights(&weights, Device::Cpu).unwrap();
    let layout = model.layout();
    let mut parameters = layout.arrange(weights.numbers());
    // Some units are to be clipped at the top.
    let hidden_biases = &layout.places[80 * encoding.inputs()..][..8];
    hidden_biases.iter().for_each(|&place| parameters[place] += encoding.clip());
    let mut gradient = parameters.clone();
    let mut unused = parameters.clone();
    model.gradient(&mut parameters, &batch, 8.0, &mut gradient);

    let mut rng = Rng::with_seed(1);
    let mut places = &layout.places[..];
    let mut nonzero = 0;
    for (name, shape) in weights.shapes() {
        let mut tensor = places.split_off(..shape.iter().product()).unwrap().to_vec();
        rng.shuffle(&mut tensor);
        let (idle, used): (Vec<_>, Vec<_>) = tensor.into_iter().partition(|&place| gradient[place] == 0.0);
        for &place in used.iter().take(60).chain(idle.iter().take(60)) {
            let [below, here, above] = [-NUDGE, 0.0, NUDGE].map(|nudge| {
                let mut nudged = parameters.clone();
                nudged[place] += nudge;
                let losses = model.gradient(&mut nudged, &batch, 8.0, &mut unused);
                losses.policy + 8.0 * losses.value
            });
            // At a kink the two sides differ, and the gradient is one of them.
            let slopes = [(here - below) / NUDGE, (above - below) / (2.0 * NUDGE), (above - here) / NUDGE];
            let tolerance = 0.002 + 0.01 * gradient[place].abs();
            assert!(
                slopes.iter().any(|slope| (slope - gradient[place]).abs() < tolerance),
                "{name}: {} {slopes:?}",
                gradient[place]
            );
            nonzero += usize::from(gradient[place].abs() > 0.02);
        }
    }
    assert!(nonzero > 50, "{nonzero}");
}

#[test]
fn a_flat_network_learns_a_small_fixed_set() {
    let window = window(3);
    let start = Weights::random(FLAT, 1).unwrap();
    let mut trainer = Trainer::new(&start, Device::Cpu, 2).unwrap();
    trainer.learn(&window, 40_000, &Learning { batch: 128, ..Learning::default() }, 0.005, 0).unwrap();
    let [before, after] = [start, trainer.weights().unwrap()]
        .map(|weights| inferred_losses(&weights, &examples(&window, 300), true));
    assert!(after.policy < before.policy / 10.0 && after.value < before.value / 10.0, "{before:?} {after:?}");
}

#[test]
fn neither_threads_nor_a_checkpoint_change_what_is_learned() {
    let mut straight = trained(1);
    let checkpoint = trained(3).checkpoint("a note".into()).unwrap();
    let (mut resumed, note) = Trainer::resume(&checkpoint, Device::Cpu, 2).unwrap();
    for trainer in [&mut straight, &mut resumed] {
        trainer.learn(&window(2), 2000, &Learning::default(), 0.005, 0).unwrap();
    }
    assert_eq!((straight.weights().unwrap(), "a note"), (resumed.weights().unwrap(), note.as_str()));
    for length in [0, 100, checkpoint.len() - 1] {
        assert!(matches!(
            Trainer::resume(&checkpoint[..length], Device::Cpu, 1),
            Err(TrainError::Checkpoint(_))
        ));
    }
}

#[test]
fn a_loss_that_is_not_finite_is_an_error() {
    let learning = Learning { batch: 16, weight_decay: 10.0, ..Learning::default() };
    assert!(matches!(trained(1).learn(&window(2), 1000, &learning, 1000.0, 0), Err(TrainError::NotFinite)));
}

#[test]
fn the_window_keeps_its_share_of_the_newest_positions_up_to_its_limit() {
    let mut samples = Vec::new();
    Sample::extend_from(&mut samples, &games(1)[0], 1.0);
    let mut window = Window::default();
    let mut dropped = Vec::new();
    let learning =
        Learning { window_share: 0.5, window_positions: 3 * samples.len() as u32, ..Learning::default() };
    for segment in 1..=9 {
        window.push(segment, samples.clone());
        dropped.push(window.trim(segment * samples.len() as u64, &learning));
    }
    assert_eq!(dropped, [&[][..], &[1], &[2], &[], &[3], &[], &[4], &[5], &[6]]);
}
