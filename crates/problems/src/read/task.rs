//! A stipulation as people write it, with what they put beside it: the side, a star, a duplex and the number of solutions.

use std::num::NonZeroU32;

use plymill_chess::{Stipulation, StipulationError};
use plymill_puzzles::Rejection;
use plymill_puzzles::for_problems::{Wording, is_word_of_claims, side_named};
use shakmaty::Color;

use super::popeye::language::Language;
use super::popeye::words::Words;

/// A sign such as `ser - h # 3` is spread over no more words.
const MOST_WORDS_OF_A_SIGN: usize = 5;
/// Of a stipulation that is kept as it was written.
const LONGEST: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Task {
    /// As `Stipulation` writes it, if it is one.
    pub sign: String,
    /// Who begins, if that is said.
    pub side: Option<Color>,
    /// The side that begins is the other one than by convention.
    pub is_exchanged: bool,
    pub is_duplex: bool,
    pub intended: Intended,
}

/// How a composer counts solutions: `2`, or `1.2.1.1` with the choices at each move.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Intended(Vec<NonZeroU32>);

impl Intended {
    /// Reads the numbers at the start of a text. A 0 stands for a move that is left out.
    pub(super) fn read(text: &str) -> Self {
        let pattern = text.trim().split(|c: char| !c.is_ascii_digit() && !".;".contains(c)).next();
        Self(
            pattern
                .unwrap_or_default()
                .split(['.', ';'])
                .filter_map(|number| number.parse().ok())
                .take(500)
                .collect(),
        )
    }

    /// Forced play counts keys, and other play whole lines.
    pub(super) fn count(&self, stipulation: Option<Stipulation>) -> Option<NonZeroU32> {
        match stipulation {
            Some(Stipulation::Unopposed(_)) => self.0.iter().copied().reduce(NonZeroU32::saturating_mul),
            _ => self.0.first().copied(),
        }
    }

    pub(super) fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.0.is_empty() { other } else { self }
    }
}

/// A task within a text.
pub(super) struct Found {
    pub task: Task,
    /// The words that are no part of it.
    pub others: Vec<String>,
    /// Some of them follow its sign, where a fairy condition would stand.
    pub has_words_after: bool,
    /// It is a `#7` that may be the number of a title.
    pub may_be_number: bool,
}

impl Task {
    fn named(sign: &str) -> Self {
        Self { sign: format!("{sign:.LONGEST$}"), ..Self::default() }
    }

    /// A word such as `H#2*`, whose length may be out of range.
    pub(super) fn of_sign(word: &str) -> Option<Self> {
        let word = word
            .trim_start_matches(['(', '*', '"'])
            .trim_end_matches([')', ',', '.', ':', ';', '*', 'v', 'V', '"']);
        let mut sign =
            word.to_lowercase().replace(['‡', '≠', '×'], "#").replace('½', ".5").replace(",5", ".5");
        for (written, meant) in
            [("ser.", "ser-"), ("serh", "ser-h"), ("ser#", "ser-#"), ("ser=", "ser-="), ("sh", "ser-h")]
        {
            if let Some(rest) = sign.strip_prefix(written) {
                sign = format!("{meant}{rest}");
            }
        }
        match sign.strip_suffix(".0").unwrap_or(&sign).parse::<Stipulation>() {
            Ok(stipulation) => Some(Self::named(&stipulation.to_string())),
            Err(StipulationError::Length(_)) => Some(Self::named(&sign)),
            Err(StipulationError::Unknown(_)) => None,
        }
    }

    /// After Popeye's keyword. The length may stand apart.
    pub(super) fn of_words(words: &mut Words, language: Language) -> Result<Self, Rejection> {
        let is_sign =
            |word: &str| !word.chars().all(char::is_alphabetic) || language.clear_command(word).is_none();
        let sign = words.take_if(|word| is_sign(word).then(|| word.to_owned()));
        let mut sign = sign.ok_or_else(|| Rejection::Invalid("the stipulation is missing".to_owned()))?;
        if !sign.contains(|c: char| c.is_ascii_digit()) {
            let is_length = |word: &str| word.chars().all(|c| c.is_ascii_digit() || c == '.');
            sign.extend(words.take_if(|word| is_length(word).then(|| word.to_owned())));
        }
        Ok(Self::of_sign(&sign).unwrap_or_else(|| Self::named(&sign)))
    }

    /// A text that is meant as a stipulation. With any word that is not understood, it stays as it was written.
    pub(super) fn of_text(text: &str) -> Self {
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '"');
        match Self::find(text) {
            _ if text.parse::<u8>().is_ok() => Self::named(&format!("#{text}")),
            Some(found) if found.others.is_empty() => found.task,
            _ => Self::named(text),
        }
    }

    /// The task that a text states by a sign or in words.
    pub(super) fn find(text: &str) -> Option<Found> {
        let mut words = Vec::from_iter(text.split_whitespace());
        let wording = Wording::of(text);
        let sign = (0..words.len()).find_map(|start| {
            let last = words[start..]
                .iter()
                .take(MOST_WORDS_OF_A_SIGN)
                .position(|word| word.contains(|c: char| c.is_ascii_digit()))?;
            let span = start..start + last + 1;
            Some((Self::of_sign(&words[span.clone()].concat())?, span))
        });
        if let Some((_, span)) = &sign
            && let Some(before) = span.start.checked_sub(1).filter(|&at| is_genre(words[at]))
        {
            return Some(Self::named(&words[before..span.end].join(" ")).into());
        }
        let is_direct = |task: &Self| task.sign.starts_with(['#', '=']);
        let mut sign_at = words.len();
        let (task, is_sign) = match (sign, wording.stipulation) {
            (Some((task, span)), worded)
                if !is_direct(&task) || worded.as_ref().is_none_or(|worded| *worded == task.sign) =>
            {
                sign_at = span.start;
                words.drain(span);
                (task, worded.is_none())
            }
            (_, worded) => (Self::named(&worded?), false),
        };
        let mut found = Found { may_be_number: is_sign && is_direct(&task), ..task.into() };
        found.task.side = wording.side;
        found.read_beside(&words[..sign_at]);
        let before = found.others.len();
        found.read_beside(&words[sign_at..]);
        found.has_words_after = found.others.len() > before;
        found.may_be_number &= !found.others.is_empty();
        Some(found)
    }

    pub(super) fn stipulation(&self) -> Option<Stipulation> {
        self.sign.parse().ok()
    }

    /// Who begins by convention. It is right for most stipulations that are not solved, too.
    pub(super) fn usual_starter(&self) -> Color {
        let sign = self.sign.to_ascii_lowercase();
        let is_help = sign
            .trim_start_matches("ser-")
            .strip_prefix('h')
            .is_some_and(|rest| !rest.starts_with(['s', 'r']));
        self.stipulation().map_or(Color::from_black(is_help), Stipulation::starter)
    }
}

/// A word that would make the sign after it another genre.
fn is_genre(word: &str) -> bool {
    let word = word.to_lowercase();
    let is_part = |part| {
        ["", "h", "s", "r", "hs", "hr", "ser", "pser", "phser", "semi", "reci", "exact"].contains(&part)
    };
    word.contains(char::is_alphabetic) && word.split('-').all(is_part)
}

impl From<Task> for Found {
    fn from(task: Task) -> Self {
        Self { task, others: Vec::new(), has_words_after: false, may_be_number: false }
    }
}

impl Found {
    fn read_beside(&mut self, words: &[&str]) {
        let plain = |word: &str| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let is_solutions =
            |word: &str| ["sol", "lös", "loes", "реш"].iter().any(|start| plain(word).starts_with(start));
        for (at, written) in words.iter().enumerate() {
            let word = plain(written);
            let is_pattern = word.contains('.')
                && word
                    .split(['.', ';'])
                    .all(|part| part.len() <= 1 && part.chars().all(|c| c.is_ascii_digit()));
            let is_count = word.split('+').all(|part| part.parse::<u8>().is_ok());
            if is_pattern && word.len() > 3
                || is_count && words.get(at + 1).is_some_and(|next| is_solutions(next))
            {
                self.task.intended = Intended::read(&word);
            } else if word == "duplex" {
                self.task.is_duplex = true;
            } else if let Some(side) = side_named(&word) {
                self.task.side.get_or_insert(side);
            } else {
                // `C+` says that a computer has tested it, and a `v` that there is a try.
                let is_mark = word.chars().all(|c| c == 'v') || word == "c" && written.contains('+');
                let is_label = ["stip", "stipulation", "forderung", "enonce", "énoncé", "begins", "starts"]
                    .contains(&&*word);
                let is_known =
                    word.split(['-', '.', ',', '½']).all(|part| part.is_empty() || is_word_of_claims(part));
                if !(is_mark || is_label || is_known || is_count || is_solutions(written))
                    || written.starts_with('-') && !word.is_empty()
                {
                    self.others.push((*written).to_owned());
                }
            }
        }
    }
}
