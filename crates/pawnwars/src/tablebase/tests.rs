//! Holds the slices to plain searches over positions and games.

use fastrand::Rng;

use super::*;
use crate::starts::{after_random_plies, random_ending};

fn solved(tablebase: &mut Tablebase, position: &Position) -> Solution {
    tablebase.solve(position, || true).unwrap()
}

/// For the mover, also where the game is over.
fn outcome(tablebase: &mut Tablebase, position: &Position) -> Outcome {
    match position.ending() {
        Some(ending) if ending.is_decisive() => Outcome::Loss { plies: 0 },
        Some(_) => Outcome::Draw,
        None => solved(tablebase, position).outcome(),
    }
}

fn line_of(fen: &str, moves: &str) -> Line {
    let mut line = Line::new(fen.parse().unwrap());
    moves.split_whitespace().for_each(|text| line.play(line.position().parse_move(text).expect(text)));
    line
}

/// Distances fall with every move, so only the true outcomes can satisfy this everywhere.
#[track_caller]
fn assert_follows_from_its_moves(tablebase: &mut Tablebase, position: &Position) {
    for &(played, found) in solved(tablebase, position).moves() {
        assert_eq!(found, outcome(tablebase, &position.play(played)).before(), "{position} {played}");
    }
}

#[test]
fn each_outcome_follows_from_the_rules_in_random_endings() {
    let mut rng = Rng::with_seed(1);
    let mut tablebase = Tablebase::new(64 << 20);
    for counts in [[1, 0], [1, 1], [0, 2], [2, 1], [1, 2], [3, 0], [2, 2]].repeat(6) {
        let start = random_ending(&mut rng, counts);
        for _ in 0..200 {
            let position = after_random_plies(start, rng.u32(..20), &mut rng);
            assert_follows_from_its_moves(&mut tablebase, &position);
        }
    }
}

#[test]
fn each_outcome_follows_from_the_rules_around_en_passant_stalemate_and_checkmate() {
    let mut tablebase = Tablebase::new(64 << 20);
    let mut forced_captures = 0;
    for fen in [
        "4k3/8/8/8/1p6/8/P7/4K3 w - -",
        "4k3/8/8/8/p1p5/8/1P6/4K3 w - -",
        "4k3/7P/8/8/1p6/1P6/P7/4K3 w - -",
        "4k3/2p5/8/1P6/8/8/6p1/4K3 b - -",
        "4k3/P7/8/1P6/8/8/8/4K3 w - -",
    ] {
        let structure = Structure::of(&fen.parse().unwrap(), Side::Near);
        for (kings, side) in Kings::all().flat_map(|kings| Side::BOTH.map(|side| (kings, side))) {
            let Ok(position) = Position::parse_opening(&structure.position(kings, side).to_string()) else {
                continue;
            };
            assert_follows_from_its_moves(&mut tablebase, &position);
            let is_forced =
                |after: Position| matches!(after.moves()[..], [only] if after.is_en_passant(only));
            forced_captures +=
                position.moves().into_iter().filter(|&push| is_forced(position.play(push))).count();
        }
    }
    assert!(forced_captures > 0);
}

/// Plain minimax over games, which is exact if the game cannot outlast `plies`.
fn minimax(line: &mut Line, plies: u32, tablebase: &mut Tablebase) -> Outcome {
    let position = *line.position();
    match line.ending() {
        Some(ending) if ending.is_decisive() => return Outcome::Loss { plies: 0 },
        Some(_) => return Outcome::Draw,
        None if position.halfmoves == 0 => return outcome(tablebase, &position),
        None => assert!(plies > 0),
    }
    let after = |played| {
        line.play(played);
        let outcome = minimax(line, plies - 1, tablebase).before();
        line.take_back(1, position);
        outcome
    };
    position.moves().into_iter().map(after).max().unwrap()
}

#[test]
fn games_near_the_fifty_move_rule_and_a_repetition_agree_with_minimax() {
    let mut rng = Rng::with_seed(2);
    let mut tablebase = Tablebase::new(64 << 20);
    let mut spoiled = 0;
    for counts in [[1, 0], [0, 1], [1, 1], [2, 1]].repeat(60) {
        let mut start = random_ending(&mut rng, counts);
        let steps = rng.u8(..8);
        start.halfmoves = CLOCK_LIMIT - steps - rng.u8(1..=4);
        let mut line = Line::new(start);
        let mut played: Vec<Move> = Vec::new();
        // The kings step to and fro.
        for _ in 0..steps {
            let back = played.iter().rev().nth(1).map(|last| last.from());
            let quiet =
                line.position().moves().into_iter().filter(|&step| line.position().play(step).halfmoves > 0);
            let Some(step) = quiet.max_by_key(|step| (Some(step.to()) == back, rng.u8(..))) else { break };
            line.play(step);
            played.push(step);
        }
        if line.ending().is_none() {
            let found = tablebase.solve_game(&line, || true).unwrap().outcome();
            assert_eq!(found, minimax(&mut line, 12, &mut tablebase), "{start} {played:?}");
            spoiled += usize::from(found != outcome(&mut tablebase, line.position()));
        }
    }
    assert!(spoiled > 10, "{spoiled}");
}

#[test]
fn a_lost_position_is_saved_by_a_third_repetition() {
    let line = line_of("7k/8/8/P7/8/8/8/K7 b - -", "Kh7 Kb1 Kh8 Ka1 Kh7 Kb1 Kh8");
    let mut tablebase = Tablebase::new(Tablebase::ONE_ENDING);
    let solution = tablebase.solve_game(&line, || true).unwrap();
    let of = |text| {
        solution.moves().iter().find(|entry| Some(entry.0) == line.position().parse_move(text)).unwrap().1
    };
    assert_eq!([of("Ka1"), of("a6")], [Outcome::Draw, Outcome::Win { plies: 5 }]);
}

#[test]
fn all_small_endings_fit_their_memory_and_none_lasts_fifty_moves() {
    let mut all = Tablebase::new(300 << 20);
    all.solve_all().unwrap();
    let mut most = 0;
    for start in Structure::all(EXACT_PAWNS).filter(|start| start.occupied() & 0x0000_00ff_ff00_0000 == 0) {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut open = vec![start];
        while let Some(structure) = open.pop() {
            open.extend(structure.successors().map(Structure::canonical).filter(|&next| seen.insert(next)));
        }
        most = most.max(seen.len());
    }
    // Equal sides may be solved in both views.
    assert!((most + 100) * BYTES_PER_SLICE <= Tablebase::ONE_ENDING, "{most}");
    let is_long = |code| code != 0 && Outcome::of_code(code).plies() >= Some(CLOCK_LIMIT.into());
    assert!(!all.slices.values().any(|slice| Side::BOTH.iter().any(|&side| slice.after(side).any(is_long))));
}

#[test]
fn a_stopped_build_goes_on_and_a_full_memory_makes_room_or_says_so() {
    let [first, second, large] =
        ["4k3/7p/8/8/8/8/PP6/4K3 w - -", "4k3/p7/8/8/8/8/3P3P/4K3 w - -", "4k3/ppp5/8/8/8/8/PPP5/4K3 w - -"]
            .map(|fen| fen.parse::<Position>().unwrap());
    let mut roomy = Tablebase::new(usize::MAX);
    let expected = solved(&mut roomy, &first);
    let mut tablebase = Tablebase::new(roomy.bytes() + (1 << 20));
    let mut stops = 0;
    let found = loop {
        let mut slices = 0..50;
        match tablebase.solve(&first, || slices.next().is_some()) {
            Err(Unsolved::Stopped) => stops += 1,
            found => break found,
        }
    };
    assert_eq!((found, stops), (Ok(expected), (roomy.structures() - 1) / 50));
    assert_eq!(solved(&mut tablebase, &second), solved(&mut roomy, &second));
    assert_eq!(tablebase.solve(&large, || true), Err(Unsolved::TooLarge));
    assert!(tablebase.structures() < roomy.structures());
}
