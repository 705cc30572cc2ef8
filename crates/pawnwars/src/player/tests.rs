use fastrand::Rng;
use plymill_net::{Architecture, Weights};
use rustc_hash::FxHashMap;
use shakmaty::Color;

use super::*;
use crate::{Position, Settings, Starts};

const MEMORY: usize = 32 << 20;

fn line_of(fen: &str, moves: &str) -> Line {
    let mut line = Line::new(fen.parse().unwrap());
    moves.split_whitespace().for_each(|text| line.play(line.position().parse_move(text).expect(text)));
    line
}

fn think(player: &mut Player, line: &Line, simulations: u64) -> Thought {
    let thought = player.think(line, |done| done < simulations);
    assert_eq!(thought.policy.len(), line.position().moves().len());
    assert!((thought.policy.iter().sum::<f32>() - 1.0).abs() < 1e-3 && thought.value.abs() <= 1.0);
    assert_eq!(thought.main_line[0], thought.best);
    thought.main_line.iter().fold(*line.position(), |position, played| {
        assert!(position.moves().contains(played));
        position.play(*played)
    });
    thought
}

fn small_endings() -> impl Iterator<Item = Position> {
    let settings =
        Settings { starts: Starts { random_endings: 1.0, ..Default::default() }, ..Default::default() };
    let endings = (0..).map(move |game| settings.start_of(game, &Position::default()));
    endings.filter(|position| position.pawn_count() <= 4)
}

/// Plain minimax: whether the side that would make the last of `plies` moves wins by then.
fn is_decided(position: Position, plies: u16, known: &mut FxHashMap<(Position, u16), bool>) -> bool {
    let is_winners_turn = plies % 2 == 1;
    if let Some(ending) = position.ending() {
        return ending.is_decisive() && !is_winners_turn;
    } else if plies == 0 {
        return false;
    } else if let Some(&answer) = known.get(&(position, plies)) {
        return answer;
    }
    let mut moves = position.moves().into_iter();
    let after = |played| is_decided(position.play(played), plies - 1, known);
    let answer = if is_winners_turn { moves.any(after) } else { moves.all(after) };
    known.insert((position, plies), answer);
    answer
}

#[test]
fn proofs_agree_with_minimax_even_near_the_fifty_move_rule() {
    let mut player = Player::new(None, MEMORY);
    let mut wins = 0;
    let mut losses = 0;
    for start in small_endings().take(150) {
        player.new_game();
        // The later searches inherit proofs that their clocks spoil.
        for halfmoves in [0, 96, 99] {
            let mut position = start;
            let known = &mut FxHashMap::default();
            position.halfmoves = halfmoves;
            let thought = think(&mut player, &Line::new(position), 3000);
            match thought.proven {
                Some(Proven::Win { plies }) if plies <= 11 => {
                    assert!(
                        plies % 2 == 1 && is_decided(position.play(thought.best), plies - 1, known),
                        "{position}"
                    );
                    wins += 1;
                }
                Some(Proven::Loss { plies }) if plies <= 11 => {
                    assert!(plies % 2 == 0 && is_decided(position, plies, known), "{position}");
                    losses += 1;
                }
                Some(_) => {}
                None if position.moves().len() == 1 => {}
                None => {
                    assert!(!is_decided(position, 3, known) && !is_decided(position, 2, known), "{position}")
                }
            }
        }
    }
    assert!(wins > 50 && losses > 20, "{wins} {losses}");
}

#[test]
fn a_proven_win_arrives_in_time_whatever_went_before() {
    let mut rng = Rng::with_seed(1);
    let mut player = Player::new(None, MEMORY);
    let mut followed = 0;
    for start in small_endings().take(300) {
        let mut line = Line::new(start);
        player.new_game();
        // Kings that step to and fro leave positions that have stood twice, and that the graph has proofs for.
        let mut played: Vec<crate::Move> = Vec::new();
        while played.len() < 6 && line.ending().is_none() {
            think(&mut player, &line, 1000);
            let back = played.iter().rev().nth(1).map(|last| last.from());
            let steps = line.position().moves().into_iter();
            let Some(step) =
                steps.filter(|step| step.by_king).max_by_key(|step| (Some(step.to()) == back, rng.u8(..)))
            else {
                break;
            };
            line.play(step);
            played.push(step);
        }
        if line.ending().is_some() {
            continue;
        }
        let Some(Proven::Win { plies }) = think(&mut player, &line, 3000).proven else { continue };
        let winner = line.position().turn();
        for _ in 0..plies {
            if line.ending().is_some() {
                break;
            } else if line.position().turn() == winner {
                line.play(think(&mut player, &line, 0).best);
            } else {
                let repetitions_after = |reply| {
                    let mut line = line.clone();
                    line.play(reply);
                    line.repetitions()
                };
                let replies = line.position().moves().into_iter();
                line.play(replies.max_by_key(|&reply| (repetitions_after(reply), rng.u8(..))).unwrap());
            }
        }
        assert_eq!(line.ending().and_then(|ending| ending.winner(line.position())), Some(winner), "{start}");
        followed += 1;
    }
    assert!(followed > 50, "{followed}");
}

#[test]
fn a_lost_position_is_saved_by_a_third_repetition() {
    let fen = "7k/8/8/P7/8/8/8/K7 b - -";
    let mut player = Player::new(None, MEMORY);
    assert_eq!(think(&mut player, &line_of(fen, ""), 50_000).proven, Some(Proven::Loss { plies: 6 }));
    let line = line_of(fen, "Kh7 Kb1 Kh8 Ka1 Kh7 Kb1 Kh8 Ka1");
    let thought = think(&mut player, &line, 5000);
    assert_eq!((line.position().san(thought.best).as_str(), thought.proven), ("Kh7", None));
}

#[test]
fn the_three_pawn_breakthrough_is_proved_for_either_colour() {
    for (fen, key) in [("7k/ppp5/8/PPP5/8/8/8/7K w - -", "b5b6"), ("7k/8/8/8/ppp5/8/PPP5/7K b - -", "b4b3")] {
        let thought = think(&mut Player::new(None, MEMORY), &line_of(fen, ""), 100_000);
        assert_eq!(thought.best.to_string(), key);
        assert!(matches!(thought.proven, Some(Proven::Win { .. })) && thought.simulations < 100_000);
    }
}

/// The winner, and whether any position stood twice. White's budget comes first.
fn play_out(mut line: Line, memory: usize, simulations: [u64; 2]) -> (Option<Color>, bool) {
    let mut players = [(); 2].map(|()| Player::new(None, memory));
    let mut repeated = false;
    loop {
        if let Some(ending) = line.ending() {
            return (ending.winner(line.position()), repeated);
        }
        let side = line.position().turn().fold_wb(0, 1);
        line.play(think(&mut players[side], &line, simulations[side]).best);
        repeated |= line.repetitions() > 0;
    }
}

#[test]
fn won_endings_are_converted_without_repeating() {
    for fen in ["4k3/8/4K3/4P3/8/8/8/8 w - -", "8/8/4k3/8/4K3/8/4P3/8 w - -", "8/8/3k4/8/3PP3/8/8/4K3 w - -"]
    {
        assert_eq!(play_out(line_of(fen, ""), MEMORY, [30_000; 2]), (Some(Color::White), false), "{fen}");
    }
}

#[test]
fn it_beats_itself_at_far_fewer_simulations() {
    let settings =
        Settings { starts: Starts { random_plies: [4, 4], ..Default::default() }, ..Default::default() };
    let wins = (0..10).filter(|&game| {
        let start = settings.start_of(game, &Position::default());
        let strong = Color::from_white(game % 2 == 0);
        play_out(Line::new(start), MEMORY, strong.fold_wb([3000, 30], [30, 3000])).0 == Some(strong)
    });
    assert!(wins.count() >= 8);
}

#[test]
fn a_tiny_memory_ends_the_search_and_still_plays_whole_games() {
    assert!((10..64).contains(&think(&mut Player::new(None, 0), &Line::default(), u64::MAX).simulations));
    play_out(Line::default(), 0, [1000, 0]);
}

#[test]
fn one_legal_move_is_played_at_once() {
    let thought = think(&mut Player::new(None, MEMORY), &line_of("k7/2K5/8/8/8/8/7P/8 b - -", ""), 1000);
    assert_eq!((thought.best.to_string().as_str(), thought.simulations), ("a8a7", 0));
}

#[test]
fn the_graph_is_kept_between_moves_and_forgotten_between_games() {
    for architecture in [Architecture::Flat { hidden: 16 }, Architecture::Residual { blocks: 1, channels: 4 }]
    {
        let network = Network::new(&Weights::random(architecture, 1).unwrap());
        let mut player = Player::new(Some(Arc::new(network)), MEMORY);
        let line = Line::default();
        let first = think(&mut player, &line, 500);
        assert_eq!(think(&mut player, &line, 0).policy, first.policy);
        player.new_game();
        assert_eq!(think(&mut player, &line, 500), first);
    }
}

#[test]
fn moves_are_read_in_either_notation() {
    let position: Position = "4k3/1P6/8/2pP4/8/8/1P6/4K3 w - c6".parse().unwrap();
    let read = |text| position.parse_move(text).map(|played| played.to_string());
    for played in position.moves() {
        assert_eq!(position.parse_move(&position.san(played)), Some(played));
        assert_eq!(position.parse_move(&played.to_string().to_uppercase()), Some(played));
    }
    for text in ["b8", "B8=N", "b7b8", "b7b8r", "b8b"] {
        assert_eq!(read(text).as_deref(), Some("b7b8q"));
    }
    for text in ["", "q", "b4q", "b5", "e2", "c6", "Ke3", "é", "0000"] {
        assert_eq!(read(text), None, "{text}");
    }
}

#[test]
fn the_tablebase_converts_every_win_against_any_defence_in_the_plies_that_it_names() {
    let mut rng = Rng::with_seed(3);
    let mut player = Player::with_exact_endings(None, MEMORY);
    let mut wins = 0;
    for mut start in small_endings().filter(|start| start.pawn_count() <= 3).take(150) {
        start.halfmoves = rng.u8(..100);
        let mut line = Line::new(start);
        let Some(Proven::Win { plies }) = player.look_up(&line, || true).unwrap().proven else { continue };
        for _ in 0..plies {
            if line.ending().is_none() {
                let perfect = player.look_up(&line, || true).unwrap().best;
                let moves = line.position().moves();
                let is_perfect = line.position().turn() == start.turn() || rng.u8(..4) > 0;
                line.play(if is_perfect { perfect } else { moves[rng.usize(..moves.len())] });
            }
        }
        assert_eq!(
            line.ending().and_then(|ending| ending.winner(line.position())),
            Some(start.turn()),
            "{start}"
        );
        wins += 1;
    }
    assert!(wins > 30, "{wins}");
    assert_eq!(player.look_up(&Line::default(), || true), None);
}
