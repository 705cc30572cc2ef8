//! Fits the networks of `src/model`, and writes them into the folder that the first argument names.
//!
//! Each line of standard input is `FEN;DISTANCE;MOVES`: a position with the attacker to move, its mate's length, and
//! a mating line in UCI, which may be cut short or empty. Only positions whose SHA-256 is even are used, so that
//! the others can measure the result.
//!
//! The second argument is `exact`, for the exact search's network, or `hunts`, for the other three. Both search
//! with the networks as they were built, so a second round after a new build fits a little better.

mod network;
mod problems;

use std::io;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use network::{Example, Network};
use plymill_mate::model::{
    DefenceSampler, HUNTED_DEFENCE_TRAITS, HuntTrials, RANKED_DEFENCE_TRAITS, TRAITS, Trial,
    traits_of_attacks,
};
use plymill_mate::{Searcher, Table};
use problems::Problem;
use shakmaty::Position;

/// Of the hunt in each problem.
const HUNT_NODES: u64 = 1_000_000;
/// Fruitless trials below this exposure are thinned out, since they are so many.
const LEAST_EXPOSURE: f32 = 12.0;
/// A proof that took fewer nodes says little about which attack to try.
const TELLING_NODES: u64 = 1000;
/// The most choices of attack to take from the proofs in one problem.
const CHOICES_EACH: usize = 20;

/// The attacks of a problem's line, but for the last two, which the exact search plays.
fn choices_in_line(problem: &Problem) -> Vec<Example> {
    let mut position = problem.position.clone();
    let mut choices = Vec::new();
    for (moves, pair) in (3..=problem.distance).rev().zip(problem.line.chunks(2)) {
        let attacks = traits_of_attacks(&position, moves);
        choices.push(Example::choice(attacks.iter().map(|(m, rows)| (&rows[..], f32::from(*m == pair[0])))));
        pair.iter().for_each(|&m| position.play_unchecked(m));
    }
    choices
}

/// Proofs are taken to come at a steady rate in the square root of the work. The network gives its logarithm.
fn yields(trials: &[Trial], rng: &mut Rng) -> Vec<Example> {
    let thinned = |trial: &Trial| {
        let exposure = (trial.nodes as f32 / 100.0).sqrt();
        let least = if trial.succeeds { 0.0 } else { LEAST_EXPOSURE };
        (rng.f32() * least <= exposure)
            .then(|| Example::rate(&trial.rows, exposure.max(least), trial.succeeds))
    };
    trials.iter().filter_map(thinned).collect()
}

fn fit_hunts(problems: &[Problem], folder: &Path, rng: &mut Rng) -> io::Result<()> {
    let mut searcher = Searcher::new(Arc::new(Table::new(256 << 20, 1)));
    let (mut choices, mut attacks, mut defences) = (Vec::new(), Vec::new(), Vec::new());
    for problem in problems {
        choices.extend(choices_in_line(problem));
        let mut trials = HuntTrials::new(&mut searcher, &problem.position, problem.distance, HUNT_NODES);
        attacks.extend(yields(&trials.attacks, rng));
        defences.extend(yields(&trials.defences, rng));
        trials.choices.retain(|choice| choice.iter().map(|trial| trial.nodes).sum::<u64>() >= TELLING_NODES);
        rng.shuffle(&mut trials.choices);
        choices.extend(trials.choices.iter().take(CHOICES_EACH).map(|choice| {
            Example::choice(choice.iter().map(|trial| (&trial.rows[..], f32::from(trial.succeeds))))
        }));
    }
    Network::fit(&TRAITS, &mut choices, rng).write(&folder.join("attack_odds.in"))?;
    Network::fit(&TRAITS, &mut attacks, rng).write(&folder.join("attack_yield.in"))?;
    Network::fit(&HUNTED_DEFENCE_TRAITS, &mut defences, rng).write(&folder.join("defence_yield.in"))
}

/// Nearly all the credit goes to the defences that refute most cheaply.
fn choice_of_defence(trials: &[Trial]) -> Option<Example> {
    let cost = |trial: &Trial| trial.nodes as f32 + 2.0;
    let least = trials.iter().filter(|trial| trial.succeeds).map(cost).min_by(f32::total_cmp)?;
    // After one that fails, another is still to be found.
    let merit =
        |trial: &Trial| (least / (cost(trial) + if trial.succeeds { 0.0 } else { 1.3 * least })).powi(8);
    let choice = Example::choice(trials.iter().map(|trial| (&trial.rows[..], merit(trial))));
    Some(choice.weighted((least / 200.0).sqrt()))
}

fn fit_exact(problems: &[Problem], folder: &Path, rng: &mut Rng) -> io::Result<()> {
    let mut sampler = DefenceSampler::new(|times| rng.u32(..times) == 0);
    problems.iter().for_each(|problem| sampler.sample(&problem.position, problem.distance));
    let mut choices = Vec::from_iter(sampler.samples.iter().filter_map(|trials| choice_of_defence(trials)));
    Network::fit(&RANKED_DEFENCE_TRAITS, &mut choices, rng).write(&folder.join("defence_rank.in"))
}

fn main() -> io::Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (folder, fit): (_, fn(&[Problem], &Path, &mut Rng) -> _) = match &arguments[..] {
        [folder, which] if which == "exact" => (folder, fit_exact),
        [folder, which] if which == "hunts" => (folder, fit_hunts),
        _ => return Err(io::Error::other("usage: fit_weights FOLDER exact|hunts < PROBLEMS")),
    };
    fit(&problems::read_even(io::stdin().lock())?, Path::new(folder), &mut Rng::with_seed(1))
}
