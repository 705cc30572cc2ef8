//! Writes a game as PGN, or as a line of JSON.

use std::io::{self, Write};

use plymill_pawnwars::{Game, Ply, colour_of_a};
use serde_json::{Value, json};

use crate::{FORMAT_VERSION, move_number, result};

const PGN_LINE_WIDTH: usize = 79;

/// Who played a job's games.
pub enum Players {
    /// A content hash, or "none".
    SelfPlay { network: String },
    /// The names of sides A and B.
    Match([String; 2]),
}

impl Players {
    pub fn white_and_black(&self, game: &Game) -> [String; 2] {
        match self {
            Self::SelfPlay { network } => [(); 2].map(|()| format!("Plymill ({network:.12})")),
            Self::Match([a, b]) => colour_of_a(game.number()).fold_wb([a, b], [b, a]).map(String::clone),
        }
    }
}

/// It is a game of ordinary chess from a set position, so that any program opens it.
pub fn write_pgn(game: &Game, players: &Players, mut out: impl Write) -> io::Result<()> {
    let [white, black] = players.white_and_black(game);
    let event = match players {
        Players::SelfPlay { .. } => "Pawn Wars self-play",
        Players::Match(_) => "Pawn Wars match",
    };
    for (name, value) in [
        ("Event", event),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", &game.number().to_string()),
        ("White", &white),
        ("Black", &black),
        ("Result", result(game)),
        ("SetUp", "1"),
        ("FEN", &game.start().to_string()),
        ("Ending", game.ending().name()),
        ("Kernel", game.kernel()),
    ] {
        let value = value.replace('\\', r"\\").replace('"', "\\\"").replace(char::is_control, " ");
        writeln!(out, "[{name} \"{value}\"]")?;
    }
    let mut words = Vec::new();
    for ply in game.plies() {
        if words.is_empty() || ply.position.turn().is_white() {
            words.push(move_number(&ply));
        }
        words.push(ply.position.san(ply.played));
    }
    words.push(result(game).into());
    let lines = textwrap::Options::new(PGN_LINE_WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(out, "\n{}\n", textwrap::fill(&words.join(" "), lines))
}

pub fn write_jsonl(game: &Game, players: &Players, mut out: impl Write) -> io::Result<()> {
    let rounded = |number: f32| (f64::from(number) * 1e4).round() / 1e4;
    let policy = |ply: &Ply| {
        let weighted = ply.policy.iter().filter(|(_, weight)| *weight > 0.0);
        weighted.map(|(candidate, weight)| (candidate.to_string(), rounded(*weight))).collect::<Value>()
    };
    let plies: Vec<Ply> = game.plies().collect();
    let network = if let Players::SelfPlay { network } = players { Some(network) } else { None };
    let mut line = json!({
        "version": FORMAT_VERSION,
        "game": game.number(),
        "network": network,
        "kernel": game.kernel(),
        "fen": game.start().to_string(),
        "result": result(game),
        "ending": game.ending().name(),
        "moves": plies.iter().map(|ply| ply.played.to_string()).collect::<Value>(),
        "search_values": plies.iter().map(|ply| rounded(ply.search_value)).collect::<Value>(),
        "policies": plies.iter().map(policy).collect::<Value>(),
    });
    if let Players::Match(_) = players {
        [line["white"], line["black"]] = players.white_and_black(game).map(Value::from);
    }
    serde_json::to_writer(&mut out, &line)?;
    writeln!(out)
}
