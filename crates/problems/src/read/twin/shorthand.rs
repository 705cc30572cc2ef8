//! Reads a twin as composers write it under a diagram, such as `wKa1-->b2` or `-h7`. Popeye's keywords may be mixed in.

use plymill_chess::excerpt;
use plymill_puzzles::Rejection;
use plymill_puzzles::for_problems::side_named;
use shakmaty::{Color, Role, Square};

use super::keywords::{KEYWORDS, Keyword, joined};
use super::{Change, Twinning};
use crate::read::popeye::language::Language;
use crate::read::popeye::men::{role_named, squares};
use crate::read::popeye::words::Words;
use crate::read::task::Task;

/// Longer signs come before those that they hold. Each becomes one character.
const ARROWS: [(&[&str], char); 2] =
    [(&["<-->", "<->", "<=>"], '↔'), (&["==>", "-->", "->", "=>", "⇒", ">", " to ", " nach "], '→')];

/// The letter of a word such as `b)` or `+c)`, and whether it has the plus of a continued twin.
fn label_of(word: &str) -> Option<(char, bool)> {
    let letter = word.trim_start_matches(['+', '(']).strip_suffix(')')?.parse::<char>().ok()?;
    letter.is_ascii_alphabetic().then(|| (letter.to_ascii_lowercase(), word.starts_with('+')))
}

/// Splits a text before the label of its first twin. After other words only `a)` and `b)` count, since `(v)` marks a version.
pub(crate) fn split_twins(text: &str) -> (&str, &str) {
    split_at_label(text, |at, letter| at == 0 || letter <= 'b')
}

fn split_at_label(text: &str, counts: fn(usize, char) -> bool) -> (&str, &str) {
    let mut starts = std::iter::once(0).chain(text.match_indices(' ').map(|(at, _)| at + 1));
    let label = |at: usize| text[at..].split_inclusive([')', ' ']).next().and_then(label_of);
    text.split_at(
        starts.find(|&at| label(at).is_some_and(|(letter, _)| counts(at, letter))).unwrap_or(text.len()),
    )
}

impl Twinning {
    /// The twins of a text that starts with a label.
    pub(crate) fn all_in(mut text: &str, language: Language) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let (label, rest) = text.split_at(text.find(')')? + 1);
            let (letter, has_plus) = label_of(label)?;
            let own;
            (own, text) = split_at_label(rest, |_, _| true);
            let twinning = Self::of_text(Some(letter), own, language);
            Some(Self { is_continued: twinning.is_continued || has_plus, ..twinning })
        })
    }

    pub(crate) fn of_text(letter: Option<char>, written: &str, language: Language) -> Self {
        let mut words = Words::of_text(&with_plain_arrows(written));
        let is_continued = words
            .take_if(|word| language.find(KEYWORDS, word).filter(|&found| found == Keyword::Continued))
            .is_some();
        let mut changes = Ok(Vec::new());
        while changes.is_ok() && words.peek().is_some() {
            changes = joined(changes, next_changes(&mut words, language));
        }
        Self { letter, ..Self::new(is_continued, changes, written) }
    }

    /// It only says that `a)` is the diagram.
    pub(crate) fn is_diagram(&self) -> bool {
        let word = self.written.trim_end_matches([',', ';', '.']).to_lowercase();
        self.letter == Some('a') && ["", "diagram", "diagramm", "diagramme", "diag"].contains(&&*word)
    }
}

fn with_plain_arrows(text: &str) -> String {
    let mut text = text.trim().trim_end_matches('.').replace(['–', '−'], "-");
    for (signs, arrow) in ARROWS {
        text = signs.iter().fold(text, |text, sign| text.replace(sign, &arrow.to_string()));
        text = Vec::from_iter(text.split(arrow).map(str::trim)).join(&arrow.to_string());
    }
    text
}

fn next_changes(words: &mut Words, language: Language) -> Result<Vec<Change>, Rejection> {
    let word = words.next().unwrap_or_default();
    if let Some(changes) = in_one_word(&word, language) {
        return Ok(changes);
    }
    let keyword = language.find(KEYWORDS, &word).or_else(|| Language::English.find(KEYWORDS, &word));
    let Some(keyword) = keyword else {
        return Err(Rejection::Invalid(format!("{} is not one way to make a twin", excerpt(&word))));
    };
    let mixed = words.take_if(|next| match keyword {
        Keyword::Shift => {
            let (from, to) = next.split_once(['→', '=', '-'])?;
            Some(vec![Change::Shift(square(from)?, square(to)?)])
        }
        Keyword::Mirror => keyword.read(&mut Words::of_text(&next.replace('↔', "<-->")), language).ok(),
        Keyword::Move | Keyword::Exchange | Keyword::Substitute if next.contains(['→', '↔', '-']) => {
            in_one_word(next, language)
        }
        Keyword::Add => in_one_word(&format!("+{next}"), language),
        Keyword::Remove if squares(next).is_none() => in_one_word(&format!("-{next}"), language),
        _ => None,
    });
    mixed.map_or_else(|| keyword.read(words, language), Ok)
}

fn in_one_word(word: &str, language: Language) -> Option<Vec<Change>> {
    let man = |text| Man::read(text, language);
    let mut changes = Vec::new();
    let change = if let Some(side) =
        side_named(word.to_lowercase().trim_end_matches("→move").trim_end_matches("→play"))
    {
        Change::Begins(side)
    } else if ["and", "&", "und", "et"].contains(&word) {
        return Some(changes);
    } else if let Some(task) = Task::of_sign(word) {
        Change::Stipulation(task)
    } else if let Some(removed) = word.strip_prefix('-') {
        Change::Remove(man(removed)?.expected(&mut changes))
    } else if let Some((one, other)) = word.split_once('↔') {
        Change::Exchange(man(one)?.expected(&mut changes), man(other)?.expected(&mut changes))
    } else if let Some((from, to)) = word.split_once(['→', '-']) {
        match (role_named(from, language), role_named(to, language)) {
            (Some(old), Some(new)) => Change::Substitute(old, new),
            _ => Change::Move(man(from)?.expected(&mut changes), square(to)?),
        }
    } else {
        let Man { square, color, role } = man(word.trim_start_matches('+'))?;
        Change::Add(square, role?.of(color?))
    };
    changes.push(change);
    Some(changes)
}

fn square(text: &str) -> Option<Square> {
    text.to_ascii_lowercase().parse().ok()
}

/// Such as `wKa1`, `Ka1` or `a1`.
struct Man {
    square: Square,
    color: Option<Color>,
    role: Option<Role>,
}

impl Man {
    fn read(text: &str, language: Language) -> Option<Self> {
        let (name, place) = text.split_at_checked(text.len().checked_sub(2)?)?;
        let role =
            |letter: char| language.role(letter).or(matches!(letter, 'N' | 'n').then_some(Role::Knight));
        let color = |letter: char| {
            Color::ALL
                .into_iter()
                .find(|color| language.name(color.king()).starts_with(letter.to_ascii_lowercase()))
        };
        let (color, role) = match Vec::from_iter(name.chars())[..] {
            [] => (None, None),
            [letter] => (None, Some(role(letter)?)),
            [side, letter] => (Some(color(side)?), Some(role(letter)?)),
            _ => return None,
        };
        Some(Self { square: square(place)?, color, role })
    }

    /// Its square, once the twin has been made to check that it stands there.
    fn expected(self, changes: &mut Vec<Change>) -> Square {
        changes.extend(self.role.map(|role| Change::Expect(self.square, self.color, role)));
        self.square
    }
}
