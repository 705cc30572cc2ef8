//! Compares perft, planes and incentive factors with a JSON Lines file of known answers.
//!
//! Each line has `fen`, `perft4`, `multipliers` by UCI move, and the absolute `planes` as strings of 64 digits.

use std::error::Error;

use plymill_pawnwars::{KingIncentive, Position, View};
use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let text = std::fs::read_to_string(std::env::args().nth(1).ok_or("usage: known_positions FILE")?)?;
    for line in text.lines() {
        let known: Value = serde_json::from_str(line)?;
        let position: Position = known["fen"].as_str().ok_or("no fen")?.parse()?;
        assert_eq!(known["perft4"], position.perft(4), "{position}");
        let planes = position.planes(View::Absolute).map(|plane| format!("{:064b}", plane.reverse_bits()));
        assert_eq!(known["planes"], Value::from(planes.to_vec()), "{position}");
        assert_eq!(known["multipliers"].as_object().map(|moves| moves.len()), Some(position.moves().len()));
        for played in position.moves() {
            let factor = known["multipliers"][played.to_string()].as_f64().ok_or("a move is unknown")? as f32;
            assert!(
                (KingIncentive::default().factor(&position, played) - factor).abs() < 1e-5,
                "{position} {played}"
            );
        }
    }
    println!("{} positions match", text.lines().count());
    Ok(())
}
