//! Reads an Olive problem's options, which are Popeye's.

use plymill_chess::excerpt;
use shakmaty::{Rank, Square};

use crate::Puzzle;

/// They change only what Popeye prints, or how and how long it searches.
const STEERING_OPTIONS: [&str; 24] = [
    "beep",
    "defence",
    "defense",
    "intelligent",
    "keepmating",
    "matein1",
    "maxflightsquares",
    "maxsolutions",
    "maxtime",
    "movenumbers",
    "noboard",
    "nontrivial",
    "noshortvariations",
    "nothreat",
    "nobk",
    "nowk",
    "setplay",
    "startmovenumber",
    "stoponshortsolutions",
    "threat",
    "try",
    "uptomovenumber",
    "variation",
    "writegrid",
];

#[derive(Default)]
pub(super) struct Conditions {
    /// The kings and rooks that may not castle.
    pub moved: Vec<Square>,
    pub en_passant: Option<Square>,
    /// The diagram shows the position after the key.
    pub is_post_key: bool,
    /// The sides change places.
    pub is_half_duplex: bool,
}

impl Conditions {
    /// Skips a puzzle that has a fairy condition.
    pub(super) fn read<'a>(options: impl Iterator<Item = &'a str>, puzzle: &mut Puzzle) -> Self {
        let mut conditions = Self::default();
        for option in options {
            let (name, rest) = option.split_once(' ').unwrap_or((option, ""));
            let mut squares = rest.as_bytes().windows(2).filter_map(|pair| Square::from_ascii(pair).ok());
            match &*name.to_ascii_lowercase() {
                "nocastling" => conditions.moved.extend(squares.take(64)),
                "enpassant" => {
                    conditions.en_passant =
                        squares.find(|square| [Rank::Third, Rank::Sixth].contains(&square.rank()))
                }
                "postkeyplay" => conditions.is_post_key = true,
                "halfduplex" => conditions.is_half_duplex = true,
                "duplex" => puzzle.ignored.push(
                    "the duplex, in which Black starts, was not solved; `plymill problem` solves it"
                        .to_owned(),
                ),
                name if STEERING_OPTIONS.contains(&name) => {}
                _ => puzzle.skip(format!("it has the condition {}", excerpt(option))),
            }
        }
        conditions
    }
}
