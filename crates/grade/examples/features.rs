//! Prints the features of mates, for `fit/fit.py`.
//!
//! Each line of standard input is `FEN;MOVES`, with a mating line in UCI. The first line of output has the
//! names of the features, and each further line those of a mate: the line's own, then each turn's, split by `;`.

use std::error::Error;
use std::io::{self, BufWriter, Write};

use plymill_chess::{legal_move, parse_position};
use plymill_grade::{Features, features};
use shakmaty::Position;

fn features_of(record: &str) -> Option<Features> {
    let (fen, moves) = record.split_once(';')?;
    let (start, _) = parse_position(fen).ok()?;
    let mut position = start.clone();
    let mut line = Vec::new();
    for text in moves.split_whitespace() {
        let played = legal_move(&position, text)?;
        position.play_unchecked(played);
        line.push(played);
    }
    features(&start, &line)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut output = BufWriter::new(io::stdout().lock());
    for (index, record) in io::stdin().lines().enumerate() {
        let record = record?;
        let Features { line, turns } = features_of(&record).ok_or_else(|| format!("not a mate: {record}"))?;
        if index == 0 {
            let names =
                [&line, &turns[0]].map(|row| Vec::from_iter(row.iter().map(|&(name, _)| name)).join(" "));
            writeln!(output, "{}", names.join(";"))?;
        }
        let rows = [&line].into_iter().chain(&turns);
        let values = rows.map(|row| Vec::from_iter(row.iter().map(|(_, value)| value.to_string())).join(" "));
        writeln!(output, "{}", Vec::from_iter(values).join(";"))?;
    }
    Ok(output.flush()?)
}
