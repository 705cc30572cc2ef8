//! Fits the weights by which a hunt guesses the mating attack, and prints them as `src/hunt/weights.rs`.
//!
//! Each line of standard input is `FEN;MOVES`: a position with the attacker to move, and a mating line in UCI.

use std::io;

use plymill_mate::{TRAITS, traits_of_attacks};
use shakmaty::fen::{Fen, ParseFenError};
use shakmaty::uci::{IllegalUciMoveError, ParseUciMoveError, UciMove};
use shakmaty::{CastlingMode, Chess, Position, PositionError};

/// The exact search plays the last two attacks of a line.
const PLIES_LEFT_OUT: usize = 3;
const ROUNDS: usize = 8;
const RATE: f64 = 0.1;
const DECAY: f64 = 1e-4;

/// The traits of every attack in a position, and which was played.
struct Example {
    attacks: Vec<[usize; TRAITS.len()]>,
    played: usize,
}

#[derive(Debug, thiserror::Error)]
enum BadLine {
    #[error("no semicolon")]
    NoSemicolon,
    #[error(transparent)]
    Fen(#[from] ParseFenError),
    #[error(transparent)]
    Position(#[from] Box<PositionError<Chess>>),
    #[error(transparent)]
    Uci(#[from] ParseUciMoveError),
    #[error(transparent)]
    Illegal(#[from] IllegalUciMoveError),
}

fn examples_in(line: &str) -> Result<Vec<Example>, BadLine> {
    let (fen, moves) = line.split_once(';').ok_or(BadLine::NoSemicolon)?;
    let mut position: Chess = fen.parse::<Fen>()?.into_position(CastlingMode::Standard).map_err(Box::new)?;
    let moves = Vec::from_iter(moves.split_whitespace());
    let mut examples = Vec::new();
    for (ply, text) in moves.iter().rev().skip(PLIES_LEFT_OUT).rev().enumerate() {
        let played = text.parse::<UciMove>()?.to_move(&position)?;
        if ply % 2 == 0 {
            let (legal, attacks): (Vec<_>, _) = traits_of_attacks(&position).into_iter().unzip();
            examples.push(Example {
                attacks,
                played: legal.iter().position(|&m| m == played).expect("the move is legal"),
            });
        }
        position.play_unchecked(played);
    }
    Ok(examples)
}

/// Softmax regression, by AdaGrad.
fn fit(examples: &mut [Example]) -> Vec<f64> {
    let count = TRAITS.iter().map(|(_, values)| values).sum();
    let mut weights = vec![0.0; count];
    let mut squares = vec![1e-6; count];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..ROUNDS {
        rng.shuffle(examples);
        let mut loss = 0.0;
        for Example { attacks, played } in &*examples {
            let odds =
                attacks.iter().map(|traits| traits.iter().map(|&index| weights[index]).sum::<f64>().exp());
            let odds: Vec<_> = odds.collect();
            let total: f64 = odds.iter().sum();
            loss += (total / odds[*played]).ln();
            let mut slopes: Vec<_> = weights.iter().map(|weight| DECAY * weight).collect();
            for (attack, traits) in attacks.iter().enumerate() {
                let slope = odds[attack] / total - f64::from(attack == *played);
                traits.iter().for_each(|&index| slopes[index] += slope);
            }
            for ((weight, square), slope) in weights.iter_mut().zip(&mut squares).zip(slopes) {
                *square += slope * slope;
                *weight -= RATE * slope / f64::sqrt(*square);
            }
        }
        eprintln!("{:.3} nats over {} positions", loss / examples.len() as f64, examples.len());
    }
    weights
}

fn main() -> io::Result<()> {
    let mut examples = Vec::new();
    for (index, line) in io::stdin().lines().enumerate() {
        match examples_in(&line?) {
            Ok(found) => examples.extend(found),
            Err(cause) => eprintln!("line {} is left out: {cause}", index + 1),
        }
    }
    let mut weights = fit(&mut examples).into_iter();
    println!("//! Written by the example `fit_weights`. The weights are hundredths of a nat.\n");
    println!("#[rustfmt::skip]\npub(super) static WEIGHTS: [i16; {}] = [", weights.len());
    for (meaning, values) in TRAITS {
        let row: Vec<_> = weights
            .by_ref()
            .take(values)
            .map(|weight| format!("{},", (100.0 * weight).round() as i16))
            .collect();
        println!("    // {meaning}");
        row.chunks(18).for_each(|part| println!("    {}", part.join(" ")));
    }
    println!("];");
    Ok(())
}
