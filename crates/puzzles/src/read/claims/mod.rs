//! What a text claims: a mate, another genre, or whose move it is.

mod vocabulary;
mod words;

use plymill_chess::{Aim, Forced, ForcedPlay, MAX_DISTANCE, MateIn, Stipulation};
use shakmaty::Color;

/// What a text says is to be done.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Stated {
    /// A mate in 0 claims nothing, but still outranks what a solution's length would claim.
    Mate { claim: Option<MateIn>, by: Option<Color> },
    /// Such as a helpmate.
    Other(String),
}

/// All that one or more texts say. Of each kind of statement, the first counts.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Claims {
    pub stated: Option<Stated>,
    /// Such as "move and win", which is a mate only if the solution shows one.
    pub win: Option<String>,
    /// A `#7` that may be a title's number.
    pub number: Option<MateIn>,
    pub mover: Option<Color>,
    pub has_twins: bool,
}

impl Claims {
    pub(super) fn of_signed(moves: i32) -> Self {
        Self::of(Stated::Mate { claim: MateIn::from_signed(moves), by: None })
    }

    pub(super) fn of_other(genre: &str) -> Self {
        Self::of(Stated::Other(genre.trim().to_owned()))
    }

    /// Says nothing unless the text is a stipulation of composed problems, and no directmate.
    pub(super) fn of_other_genre(text: &str) -> Self {
        let diagram = before_twins(text);
        match diagram.parse() {
            Err(_) | Ok(Stipulation::Forced(ForcedPlay { genre: Forced::Direct, aim: Aim::Mate, .. })) => {
                Self::default()
            }
            Ok(_) => Self::of_other(diagram),
        }
    }

    fn of(stated: Stated) -> Self {
        Self { stated: Some(stated), ..Self::default() }
    }

    /// A title or a comment. A `#2` counts only at its start.
    pub(super) fn in_text(text: &str) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        let (first, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        let sign = match in_sign(first) {
            Some(Stated::Mate { claim: Some(claim), .. })
                if rest.contains(char::is_alphabetic) || claim.moves.get() > MAX_DISTANCE.into() =>
            {
                match words::attacker_named_by(rest) {
                    by @ Some(_) => Self::of(Stated::Mate { claim: Some(claim), by }),
                    None => Self { number: Some(claim), ..Self::default() },
                }
            }
            stated => Self { stated, ..Self::default() },
        };
        sign.or(words::read(text))
    }

    /// As [`Self::in_text`], but words such as "helpmate in two" give their sign.
    pub(super) fn with_signs(text: &str) -> Self {
        words::sign_of_genre(text)
            .map(|sign| Self::of_other(&sign))
            .unwrap_or_default()
            .or(Self::in_text(text))
    }

    pub(super) fn in_words(text: &str) -> Self {
        words::read(text)
    }

    /// The whole text is a stipulation: `2`, `#2`, `h#3`, `mate in two`. `None` if it is none that is known.
    pub(super) fn of_stipulation(text: &str) -> Option<Self> {
        if let Some(moves) = text.trim().parse().ok().filter(|moves: &f64| moves.fract() == 0.0) {
            return Some(Self::of_signed(moves as i32));
        }
        let diagram = before_twins(text);
        let mut claims = Self::in_text(diagram).or(Self::in_shorthand(diagram));
        // Here the sign is no title's number, so it outranks a mate that the words after it speak of.
        if let Some(number) =
            claims.number.take().filter(|_| !matches!(claims.stated, Some(Stated::Other(_))))
        {
            claims.stated = Some(Stated::Mate { claim: Some(number), by: None });
        }
        claims.says_task().then_some(Self { has_twins: diagram.len() < text.len(), ..claims })
    }

    /// A `#2` that stands as a word of its own, as after a key.
    pub(super) fn among_moves(text: &str) -> Self {
        let mut signs = text.split_whitespace().filter(|word| word.starts_with('#'));
        Self { stated: signs.find_map(in_sign), ..Self::default() }
    }

    /// `M7` or `M 7`, as chess programs write it.
    pub(super) fn in_shorthand(text: &str) -> Self {
        let words = || text.split(|c: char| !c.is_alphanumeric());
        let moves = |(word, next): (&str, &str)| match word.strip_prefix('M')? {
            "" => next.parse::<u8>().ok(),
            digits => digits.parse().ok(),
        };
        let found = words().zip(words().skip(1).chain([""])).find_map(moves);
        found.map(|moves| Self::of_signed(moves.into())).unwrap_or_default()
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            stated: self.stated.or(other.stated),
            win: self.win.or(other.win),
            number: self.number.or(other.number),
            mover: self.mover.or(other.mover),
            has_twins: self.has_twins || other.has_twins,
        }
    }

    /// As a later heading replaces an earlier one.
    pub(super) fn in_place_of(self, earlier: &Self) -> Self {
        if self.says_task() {
            Self { mover: self.mover.or(earlier.mover), ..self }
        } else {
            self.or(earlier.clone())
        }
    }

    /// Whether it says what is to be done, and not just whose move it is.
    pub(super) fn says_task(&self) -> bool {
        self.stated.is_some() || self.win.is_some() || self.number.is_some()
    }

    /// The side that is said to move first, or else to mate.
    pub(super) fn side(&self) -> Option<Color> {
        match self.stated {
            Some(Stated::Mate { by, .. }) => self.mover.or(by),
            _ => self.mover,
        }
    }
}

/// The side that a word in small letters names.
pub fn side_named(word: &str) -> Option<Color> {
    match vocabulary::word(word) {
        vocabulary::Word::Side(side) => Some(side),
        _ => None,
    }
}

/// Whether a word in small letters is one of those that claims are made of.
pub fn is_word_of_claims(word: &str) -> bool {
    vocabulary::word(word) != vocabulary::Word::Unknown
}

/// A stipulation without its twins, as in `#2 b) Kc8 to d8`.
pub(super) fn before_twins(stipulation: &str) -> &str {
    [" b)", " B)", " (b)"]
        .iter()
        .find_map(|twin| stipulation.split_once(twin))
        .map_or(stipulation, |split| split.0)
}

/// `#2` or `h#2`. Stars and v's after it announce set play and tries.
fn in_sign(word: &str) -> Option<Stated> {
    let word = word.trim_start_matches(['(', '*']).trim_end_matches([')', ',', '.', ':', ';', '*', 'v', 'V']);
    let (genre, moves) = word.split_once('#').filter(|(_, moves)| moves.parse::<f32>().is_ok())?;
    match moves.parse() {
        Ok(moves) if genre.is_empty() => Some(Stated::Mate { claim: MateIn::from_signed(moves), by: None }),
        _ => {
            let genre = genre.to_ascii_lowercase();
            let is_genre = genre.len() <= 2 || genre.contains('-') || genre.starts_with("ser");
            (is_genre && !matches!(&*genre, "no" | "nr")).then(|| Stated::Other(word.to_lowercase()))
        }
    }
}
