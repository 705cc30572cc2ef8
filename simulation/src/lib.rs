//! Runs the real scheduler and trackers from a seed. First comes a storm of lost, late and repeated
//! messages, dying workers, crashes and restores; then a calm, in which every job must finish.
//!
//! `PLYMILL_SEEDS` sets the number of seeds.
#![cfg(test)]

mod cast;
mod coordinator;
mod real;
mod toy;
mod worker;
mod world;

use std::{env, panic, thread};

use crate::cast::Cast;
use crate::world::World;

fn run_seeds(cast: &impl Cast, usual_seeds: u64) {
    let seeds = env::var("PLYMILL_SEEDS").map_or(usual_seeds, |seeds| seeds.parse().unwrap());
    let threads = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        for first in 0..threads as u64 {
            scope.spawn(move || {
                for seed in (first..seeds).step_by(threads) {
                    let run = panic::AssertUnwindSafe(|| World::run(cast, seed));
                    assert!(panic::catch_unwind(run).is_ok(), "seed {seed}");
                }
            });
        }
    });
}

#[test]
fn every_toy_item_is_recorded_once_and_truly_whatever_goes_wrong() {
    run_seeds(&toy::Toys, 300);
}

#[test]
fn real_planners_give_the_rows_trees_and_games_of_an_undisturbed_run() {
    run_seeds(&real::RealKinds::new(), 24);
}
