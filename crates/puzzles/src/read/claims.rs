//! Finds what a record claims: in words, or by the length of its solution.

use std::fmt::Display;
use std::num::NonZeroU32;

use plymill_chess::{MateIn, Mover, excerpt, parse_position};
use shakmaty::{Color, Position};

use crate::{Puzzle, Rejection, StoredLine};

const NUMBERS: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

/// What a text says is to be done.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Stated {
    /// A mate in 0 claims nothing, but still outranks what a solution's length would claim.
    Mate { claim: Option<MateIn>, by: Option<Color> },
    /// Such as a helpmate.
    Other(String),
}

impl Stated {
    pub(super) fn mate(claim: MateIn) -> Self {
        Self::Mate { claim: Some(claim), by: None }
    }

    pub(super) fn of_signed(moves: i32) -> Self {
        Self::Mate { claim: MateIn::from_signed(moves), by: None }
    }

    pub(super) fn is_against_mover(&self) -> bool {
        matches!(self, Self::Mate { claim: Some(MateIn { mover: Mover::GetsMated, .. }), .. })
    }

    /// The whole text is a stipulation: `2`, `#2`, `h#3`, `mate in two`.
    pub(super) fn of_stipulation(text: &str) -> Self {
        let number = text
            .trim()
            .parse()
            .ok()
            .filter(|moves: &f64| moves.fract() == 0.0)
            .map(|moves| Self::of_signed(moves as i32));
        let stated = number.or_else(|| Self::in_words(text)).or_else(|| Self::in_shorthand(text));
        stated.unwrap_or_else(|| Self::Other(text.trim().to_owned()))
    }

    /// A `#2` counts only at the start, since titles are numbered that way too.
    pub(super) fn in_words(text: &str) -> Option<Self> {
        let lower = text.to_lowercase().replace("matein", "mate in ");
        let first = lower.split_whitespace().next()?.trim_matches(['(', ')', ',', '.', ':', '*']);
        if let Some((kind, moves)) = first.split_once('#').filter(|(_, moves)| moves.parse::<f32>().is_ok()) {
            let direct = moves.parse().ok().filter(|_| kind.is_empty()).map(Self::of_signed);
            return direct.or_else(|| Some(Self::Other(first.to_owned())));
        }
        let words: Vec<_> =
            lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let word = |at: usize| words.get(at).copied().unwrap_or_default();
        let number = |at| {
            word(at)
                .parse()
                .ok()
                .or_else(|| (1..).zip(NUMBERS).find(|(_, name)| *name == word(at)).map(|(n, _)| n))
        };
        let mate = (0..words.len()).find_map(|at| {
            let before = word(at.wrapping_sub(1));
            match word(at) {
                "helpmate" | "selfmate" | "reflexmate" => Some(Self::Other(word(at).to_owned())),
                "mate" if matches!(before, "help" | "self" | "reflex") => {
                    Some(Self::Other(format!("{before}mate")))
                }
                "mate" | "mates" | "mated" | "mat" | "matt" | "checkmate" | "checkmates" => {
                    let bracketed = || {
                        number(at + 1).filter(|_| lower.contains(&format!("{} ({})", word(at), word(at + 1))))
                    };
                    let moves = if word(at + 1) == "in" { number(at + 2) } else { bracketed() }?;
                    let by = before.parse().ok().filter(|_| word(at).ends_with('s'));
                    let claim = MateIn::from_signed(if word(at) == "mated" { -moves } else { moves });
                    Some(Self::Mate { claim, by })
                }
                _ => None,
            }
        });
        let study =
            || words.windows(3).find(|three| matches!(three, ["play" | "move", "and", "win" | "draw"]));
        mate.or_else(|| study().map(|three| Self::Other(three.join(" "))))
    }

    /// `M7` or `M 7`, as chess programs write it.
    pub(super) fn in_shorthand(text: &str) -> Option<Self> {
        let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).collect();
        let moves = |(at, word): (usize, &&str)| match word.strip_prefix('M')? {
            "" => words.get(at + 1)?.parse::<u8>().ok(),
            digits => digits.parse().ok(),
        };
        words.iter().enumerate().find_map(moves).map(|moves| Self::of_signed(moves.into()))
    }

    /// By a main line that ends in mate, or that says so although a move of it is faulty.
    pub(super) fn by_solution(puzzle: &Puzzle) -> Option<Self> {
        let written = puzzle.solution.first()?;
        let line = StoredLine::replay(&parse_position(&puzzle.fen).ok()?.0, written, false);
        let plies = match line.position_before(line.moves.len()).is_checkmate() {
            true => line.moves.len(),
            false => written.last()?.ends_with('#').then_some(written.len())?,
        } as u32;
        let mover = if plies % 2 == 1 { Mover::Attacks } else { Mover::GetsMated };
        let claim = NonZeroU32::new(plies.div_ceil(2)).map(|moves| MateIn { mover, moves });
        Some(Self::Mate { claim, by: None })
    }
}

impl Puzzle {
    /// The FEN must be set.
    pub(super) fn take_claim(&mut self, stated: Option<Stated>) {
        match stated {
            Some(Stated::Mate { claim, by: Some(attacker) }) if attacker != self.turn() => {
                self.claimed = claim.map(|claim| MateIn { mover: Mover::GetsMated, ..claim })
            }
            Some(Stated::Mate { claim, .. }) => self.claimed = claim,
            Some(Stated::Other(what)) => {
                self.skip(format!("the stipulation is {}, not a directmate", excerpt(&what)))
            }
            None => {}
        }
    }

    /// As the FEN has it, even a faulty one.
    fn turn(&self) -> Color {
        match self.fen.split_whitespace().nth(1) {
            Some("b" | "B") => Color::Black,
            _ => Color::White,
        }
    }

    /// An earlier cause stands.
    pub(super) fn skip(&mut self, cause: String) {
        self.rejection.get_or_insert(Rejection::Skipped(cause));
    }

    pub(super) fn fault(&mut self, cause: impl Display) {
        self.rejection.get_or_insert_with(|| Rejection::Invalid(cause.to_string()));
    }
}
