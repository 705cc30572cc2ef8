//! Holds each shortcut of the miner to the search that `solve` uses.

use fastrand::Rng;
use shakmaty::Color;

use super::*;
use crate::testing::{after, fen, parse, random_position, samples};

const TABLE_BYTES: usize = 4 << 20;

fn miner() -> Miner {
    Miner::new(TABLE_BYTES)
}

fn solver() -> Searcher {
    Searcher::new(Arc::new(Table::without_hunts(TABLE_BYTES)))
}

fn mine(miner: &mut Miner, position: &Chess, played: Move, mining: Mining) -> Option<Chance> {
    miner.mine(position, played, mining, &mut Combination::default(), &Control::default()).unwrap()
}

/// The first moves that mate within so many.
fn keys(solver: &mut Searcher, position: &Chess, within: u8) -> Vec<Move> {
    let control = Control::default();
    let mut keys = plymill_chess::moves_in_text_order(position);
    keys.retain(|&key| {
        solver.gets_mated(&after(position, key), within - 1, &mut Budget::new(&control, None, None)).unwrap()
    });
    keys
}

fn distance(solver: &mut Searcher, position: &Chess, within: u8) -> Option<u8> {
    (1..=within).find(|&moves| !keys(solver, position, moves).is_empty())
}

/// Positions with the move played in each: short games from sharp setups, and long ones from the opening.
fn random_play(seed: u64, count: usize) -> Vec<(Chess, Move)> {
    let mut rng = Rng::with_seed(seed);
    let mut play = Vec::new();
    while play.len() < count {
        let (mut position, plies) =
            if rng.u8(..30) == 0 { (Chess::default(), 80) } else { (random_position(&mut rng), 4) };
        for _ in 0..plies {
            let Some(played) = rng.choice(position.legal_moves()) else { break };
            play.push((position.clone(), played));
            position.play_unchecked(played);
        }
    }
    play
}

#[test]
fn every_chance_within_the_distance_is_found_with_all_its_keys() {
    let (mut miner, mut solver) = (miner(), solver());
    for (mate, count) in [(1, 500), (2, 4000), (3, 4000), (4, 150)] {
        let mut found = 0;
        for (position, played) in random_play(mate.into(), samples(count)) {
            let chance = mine(&mut miner, &position, played, Mining { mate, hunt: 0, all: true });
            let expected = distance(&mut solver, &position, mate);
            assert_eq!(chance.as_ref().map(|chance| chance.mate_in), expected, "{}", fen(&position));
            let Some(chance) = chance else { continue };
            assert_eq!(chance.keys, keys(&mut solver, &position, chance.mate_in));
            assert_eq!(chance.missed, !keys(&mut solver, &position, chance.mate_in + 1).contains(&played));
            assert_eq!(chance.line.len(), 2 * usize::from(chance.mate_in) - 1);
            found += 1;
        }
        assert!(found > count / 20, "{found}");
    }
}

#[test]
fn a_puzzle_has_no_other_attack_that_is_as_fast_or_one_move_slower() {
    let (mut miner, mut solver) = (miner(), solver());
    let mut puzzles = 0;
    for (position, played) in random_play(5, samples(1500)) {
        let mining = Mining { mate: 3, hunt: 0, all: true };
        let Some(chance) = mine(&mut miner, &position, played, mining) else { continue };
        let mut is_sound = keys(&mut solver, &position, chance.mate_in + 1) == chance.keys
            && (chance.mate_in == 1 || chance.keys.len() == 1);
        if is_sound && chance.mate_in == 3 {
            let second = after(&after(&position, chance.line[0]), chance.line[1]);
            is_sound = keys(&mut solver, &second, 3).len() == 1;
        }
        let puzzle = mine(&mut miner, &position, played, Mining { all: false, ..mining });
        assert_eq!(puzzle.map(|puzzle| puzzle.line), is_sound.then_some(chance.line), "{}", fen(&position));
        puzzles += usize::from(is_sound);
    }
    assert!(puzzles > 20, "{puzzles}");
}

#[test]
fn a_hunted_chance_is_a_mate_and_does_not_depend_on_what_came_before() {
    let (mut used, mut solver) = (miner(), solver());
    let mining = Mining { mate: 2, hunt: 5, all: true };
    let mut hunted = 0;
    for (position, played) in random_play(6, samples(600)) {
        let chance = mine(&mut used, &position, played, mining);
        assert_eq!(chance, mine(&mut miner(), &position, played, mining), "{}", fen(&position));
        let Some(chance) = chance.filter(|chance| chance.mate_in > 2) else { continue };
        assert!(chance.line.iter().fold(position.clone(), |position, &m| after(&position, m)).is_checkmate());
        if chance.is_proved {
            assert_eq!(distance(&mut solver, &position, chance.mate_in), Some(chance.mate_in));
        }
        hunted += 1;
    }
    assert!(hunted > 10, "{hunted}");
}

#[test]
fn the_hunt_finds_every_mate_in_four_that_begins_with_a_check() {
    let (mut miner, mut solver) = (miner(), solver());
    let mut checking = 0;
    for (position, played) in random_play(7, samples(800)) {
        if keys(&mut solver, &position, 4).iter().any(|&key| after(&position, key).is_check()) {
            let chance = mine(&mut miner, &position, played, Mining { mate: 1, hunt: 4, all: true });
            assert_eq!(
                chance.map(|chance| chance.mate_in),
                distance(&mut solver, &position, 4),
                "{}",
                fen(&position)
            );
            checking += 1;
        }
    }
    assert!(checking > 40, "{checking}");
}

#[test]
fn an_opening_is_remembered_only_for_the_settings_that_found_nothing_in_it() {
    let mut miner = miner();
    let position = parse("r3k2r/pppp1ppp/8/8/8/8/3R4/3RK3 w - - 0 2");
    let ladder = parse("7k/8/8/8/8/8/R7/1R2K3 w - - 0 2");
    for (position, mate, expected) in [(&position, 2, None), (&ladder, 1, None), (&ladder, 2, Some(2))] {
        for _ in 0..2 {
            let chance =
                mine(&mut miner, position, position.legal_moves()[0], Mining { mate, hunt: 0, all: true });
            assert_eq!(chance.map(|chance| chance.mate_in), expected);
        }
    }
}

#[test]
fn a_combination_gives_one_puzzle() {
    let mut miner = miner();
    let mut position = parse("3r2k1/5ppp/8/8/8/8/4RPPP/4R1K1 w - - 0 30");
    let mut combinations = ByColor::<Combination>::default();
    let mut distances = Vec::new();
    for text in ["e2e8", "d8e8", "e1e8"] {
        let played = plymill_chess::legal_move(&position, text).unwrap();
        let (mining, combination) =
            (Mining { mate: 3, hunt: 8, all: false }, combinations.get_mut(position.turn()));
        let chance = miner.mine(&position, played, mining, combination, &Control::default()).unwrap();
        distances.push(chance.map(|chance| chance.mate_in));
        position.play_unchecked(played);
    }
    assert_eq!(distances, [Some(2), None, None]);
    assert_eq!(*combinations.get(Color::White), Combination { has_puzzle: true });
}
