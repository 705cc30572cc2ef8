//! What a composed problem asks for, such as `h#3`, and how that is written.

use std::fmt;
use std::str::FromStr;

use shakmaty::{Chess, Color, Position};

use crate::{MAX_DISTANCE, excerpt};

/// How the play is to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aim {
    Mate,
    Stalemate,
}

/// Play in which the side that begins, the attacker, is resisted. Its answer is the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Forced {
    /// The attacker reaches the aim.
    Direct,
    /// The attacker makes the defender reach it.
    Selfmate,
    /// As a selfmate, and either side must reach it in one move if it can.
    Reflex,
}

/// Play that nobody resists. Its answer is every line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unopposed {
    /// The sides take turns.
    Help,
    /// One side makes every move.
    Series,
    /// One side makes every move but the last.
    SeriesHelp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stipulation {
    Forced(ForcedPlay),
    Unopposed(UnopposedPlay),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ForcedPlay {
    pub genre: Forced,
    pub aim: Aim,
    /// The attacker's, from 1 to [`MAX_DISTANCE`].
    pub moves: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UnopposedPlay {
    pub genre: Unopposed,
    pub aim: Aim,
    /// The moves of both sides in a solution of full length. Neither side has more than [`MAX_DISTANCE`].
    pub plies: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StipulationError {
    #[error("the stipulation {} is not one that Plymill solves", excerpt(.0))]
    Unknown(String),
    #[error("the stipulation {} must ask for 1 to {MAX_DISTANCE} moves", excerpt(.0))]
    Length(String),
}

impl Aim {
    /// Whether the side to move is mated, or stalemated.
    pub fn is_reached(self, position: &Chess) -> bool {
        match self {
            Self::Mate => position.is_checkmate(),
            Self::Stalemate => position.is_stalemate(),
        }
    }

    fn sign(self) -> char {
        match self {
            Self::Mate => '#',
            Self::Stalemate => '=',
        }
    }
}

impl Stipulation {
    /// Who begins by the composers' convention, in which White makes the last move of help play.
    pub fn starter(self) -> Color {
        match self {
            Self::Forced(_) => Color::White,
            Self::Unopposed(play) => Color::from_white(play.starter_finishes()),
        }
    }
}

/// In any letter case, and with any spaces.
impl FromStr for Stipulation {
    type Err = StipulationError;

    fn from_str(written: &str) -> Result<Self, StipulationError> {
        let unknown = || StipulationError::Unknown(written.to_owned());
        let text = written.split_whitespace().collect::<String>().to_ascii_lowercase();
        let (genre, length) = text.split_once(['#', '=']).ok_or_else(unknown)?;
        let aim = if text.contains('#') { Aim::Mate } else { Aim::Stalemate };
        let whole = length.strip_suffix(".5").filter(|_| genre == "h");
        let digits = whole.unwrap_or(length);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(unknown());
        }
        let half = u8::from(whole.is_some());
        let moves = digits.parse::<u8>().ok().and_then(|moves| moves.checked_add(half));
        let moves = moves.filter(|moves| (1..=MAX_DISTANCE).contains(moves));
        let moves = moves.ok_or_else(|| StipulationError::Length(written.to_owned()));
        let forced = |genre| moves.clone().map(|moves| Self::Forced(ForcedPlay { genre, aim, moves }));
        let unopposed = |genre, plies: &dyn Fn(u16) -> u16| {
            let play = |moves: u8| UnopposedPlay { genre, aim, plies: plies(moves.into()) };
            moves.clone().map(play).map(Self::Unopposed)
        };
        match genre {
            "" => forced(Forced::Direct),
            "s" => forced(Forced::Selfmate),
            "r" => forced(Forced::Reflex),
            "h" => unopposed(Unopposed::Help, &|moves| 2 * moves - u16::from(half)),
            "ser-" => unopposed(Unopposed::Series, &|moves| moves),
            "ser-h" => unopposed(Unopposed::SeriesHelp, &|moves| moves + 1),
            _ => Err(unknown()),
        }
    }
}

impl fmt::Display for Stipulation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Forced(ForcedPlay { genre, aim, moves }) => {
                let prefix = match genre {
                    Forced::Direct => "",
                    Forced::Selfmate => "s",
                    Forced::Reflex => "r",
                };
                write!(out, "{prefix}{}{moves}", aim.sign())
            }
            Self::Unopposed(UnopposedPlay { genre, aim, plies }) => match genre {
                Unopposed::Help if plies % 2 == 1 => write!(out, "h{}{}.5", aim.sign(), plies / 2),
                Unopposed::Help => write!(out, "h{}{}", aim.sign(), plies / 2),
                Unopposed::Series => write!(out, "ser-{}{plies}", aim.sign()),
                Unopposed::SeriesHelp => write!(out, "ser-h{}{}", aim.sign(), plies - 1),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stipulation_reads_back_and_names_who_begins() {
        let by_white = ["#2", "=3", "s#250", "s=1", "r#4", "h#0.5", "h=249.5", "ser-#7", "ser-=1"];
        let by_black = ["h#1", "h=250", "ser-h#1", "ser-h=250"];
        for (texts, starter) in [(&by_white[..], Color::White), (&by_black, Color::Black)] {
            for text in texts {
                let stipulation: Stipulation = text.parse().unwrap();
                assert_eq!((stipulation.to_string().as_str(), stipulation.starter()), (*text, starter));
            }
        }
        assert_eq!(" Ser-H # 3".parse::<Stipulation>().unwrap().to_string(), "ser-h#3");
    }

    #[test]
    fn a_length_out_of_range_is_told_from_an_unknown_stipulation() {
        for text in ["#0", "h#251", "h#250.5", "s#99999999999999999999"] {
            assert_eq!(text.parse::<Stipulation>(), Err(StipulationError::Length(text.into())));
        }
        for text in ["", "+", "=", "hs#3", "hs#0", "#2.5", "#+2", "h==3", "=#2", "ser-s#4", "#2 by Black"] {
            assert_eq!(text.parse::<Stipulation>(), Err(StipulationError::Unknown(text.into())));
        }
    }
}
