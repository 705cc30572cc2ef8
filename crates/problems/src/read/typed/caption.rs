//! What the lines around a typed position say about it.

use plymill_chess::excerpt;
use plymill_puzzles::Rejection;
use plymill_puzzles::for_problems::Wording;
use shakmaty::{Color, Square};

use crate::read::composition::{Composition, condition};
use crate::read::popeye::men::fairy_piece;

use crate::read::puzzle::known_tag;
use crate::read::task::{Found, Intended, Task};
use crate::read::twin::{Twinning, split_twins};

/// Parts of the names of the commonest fairy conditions. In free text, nothing else tells them from a title.
const CONDITIONS: [&str; 22] = [
    "circe",
    "madrasi",
    "mummer",
    "maximum",
    "längstzüger",
    "andernach",
    "isardam",
    "koeko",
    "köko",
    "patrol",
    "sentinel",
    "einstein",
    "take&make",
    "annan",
    "monochrom",
    "bichrom",
    "gridchess",
    "kamikaze",
    "transmut",
    "masand",
    "superguards",
    "anti-",
];

/// One line, or the part of a line beside a position.
pub(super) enum Note {
    Blank,
    /// With the twins after it.
    Task(Found, String),
    Twins(String),
    Tag(&'static str, String),
    Option(String),
    Rejected(Rejection),
    Text(String),
    /// A comment or a solution.
    Other,
}

impl Note {
    pub(super) fn read(line: &str) -> Self {
        let line = line.trim_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';'));
        let (text, twins) = split_twins(line);
        let is_comment = line.starts_with('%')
            || line.starts_with("//")
            || line
                .strip_prefix('#')
                .is_some_and(|rest| !rest.trim_start().starts_with(|c: char| c.is_ascii_digit()));
        let (label, value) = text
            .split_once([':', ' '])
            .map_or(("", ""), |(label, value)| (label, value.trim_start_matches([':', ' '])));
        let label = label.to_lowercase();
        let stated = |text| Self::Task(Task::of_text(text).into(), twins.to_owned());
        match &*label {
            _ if line.is_empty() => Self::Blank,
            _ if is_comment || is_solution(line) => Self::Other,
            _ if text.is_empty() => Self::Twins(twins.to_owned()),
            _ if let Some(name) = known_tag(&label).filter(|_| text.contains(':')) => {
                Self::Tag(name, format!("{value}{twins}"))
            }
            "solution" | "solutions" | "lösung" if value.is_empty() => Self::Other,
            "condition" | "bedingung" => Self::Rejected(condition(value)),
            "neutral" if names_square(value) => Self::Rejected(fairy_piece(text)),
            "option" | "options" => Self::Option(value.to_owned()),
            "twin" | "twins" | "zwilling" | "jumeau" if !value.is_empty() => {
                Self::Twins(format!("{value}{twins}"))
            }
            "zero" | "zeroposition" if names_square(value) => Self::Twins(format!("a) {value}{twins}")),
            "stipulation" | "stip" | "forderung" if !value.is_empty() => stated(value),
            _ if ["+", "="].contains(&text.trim()) => stated(text),
            _ if let Some(found) = Task::find(text) => Self::Task(found, twins.to_owned()),
            _ if !twins.is_empty() => Self::Twins(twins.to_owned()),
            // A twin without a label must not pass for a title.
            _ if names_square(text) && (text.contains("->") || text.contains('→')) => {
                Self::Twins(text.to_owned())
            }
            _ => Self::Text(line.to_owned()),
        }
    }

    pub(super) fn beside_position(text: &str) -> Self {
        let text = text.trim_matches(|c: char| c.is_whitespace() || ":,;\"".contains(c));
        if ["fen", "forsyth", "position"].contains(&&*text.to_lowercase()) {
            Self::Blank
        } else {
            Self::read(text)
        }
    }

    /// A sign that may be a title's number does not count.
    pub(super) fn task(&self) -> Option<&Found> {
        match self {
            Self::Task(found, _) if !found.may_be_number => Some(found),
            _ => None,
        }
    }

    pub(super) fn states_task(&self) -> bool {
        self.task().is_some()
    }
}

fn names_square(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| Square::from_ascii(pair).is_ok())
}

/// It starts with a first move, after any label.
fn is_solution(line: &str) -> bool {
    let moves =
        line.split_once([':', ')']).filter(|(label, _)| label.len() < 12).map_or(line, |split| split.1);
    [line, moves.trim_start()].iter().any(|text| {
        let first = text
            .strip_prefix("1.")
            .map(|rest| rest.trim_start_matches(['.', ' ']).split(' ').next().unwrap_or_default());
        first.is_some_and(|first| {
            first.starts_with(|c: char| !c.is_ascii_digit())
                && first.len() < 12
                && first.contains(|c: char| c.is_ascii_digit() || c == '-')
        })
    })
}

/// The notes of one position. Of two stipulations, the one that was taken first counts.
#[derive(Default)]
pub(super) struct Caption {
    pub task: Option<Found>,
    /// It counts if there is no other.
    number: Option<Found>,
    twins: Vec<String>,
    tags: Vec<(&'static str, String)>,
    texts: Vec<String>,
    options: Vec<String>,
    rejection: Option<Rejection>,
}

impl Caption {
    pub(super) fn take(&mut self, note: Note) {
        match note {
            Note::Blank | Note::Other => {}
            Note::Task(found, twins) => {
                self.twins.extend(Some(twins).filter(|twins| !twins.is_empty()));
                self.texts.extend(Some(found.others.join(" ")).filter(|text| !text.is_empty()));
                if found.may_be_number { &mut self.number } else { &mut self.task }.get_or_insert(found);
            }
            Note::Twins(twins) => self.twins.push(twins),
            Note::Tag(name, value) => self.tags.push((name, value)),
            Note::Option(text) => self.options.push(text),
            Note::Rejected(rejection) => self.rejection = Some(rejection),
            Note::Text(text) => self.texts.push(text),
        }
    }

    /// The nearest stipulation counts, and the text comes before any other.
    pub(super) fn take_above(&mut self, notes: Vec<Note>) {
        let (texts, tags) = (std::mem::take(&mut self.texts), std::mem::take(&mut self.tags));
        notes.into_iter().rev().for_each(|note| self.take(note));
        self.texts.reverse();
        self.tags.reverse();
        self.texts.extend(texts);
        self.tags.extend(tags);
    }

    pub(super) fn complete(self, composition: &mut Composition, heading: Option<&Task>) {
        let found = self.task.as_ref().or(self.number.as_ref().filter(|_| heading.is_none()));
        if let Some(found) = found.filter(|found| found.has_words_after) {
            let words = excerpt(&found.others.join(" "));
            composition.ignored.push(format!(
                "{words}, beside the stipulation, was taken for a title and not for a condition"
            ));
        }
        let stated =
            self.task.map(|found| found.task).or(heading.cloned()).or(self.number.map(|found| found.task));
        composition.task = composition.task.take().or(stated);
        let mut words = self.texts.iter().flat_map(|text| text.split_whitespace());
        let is_condition = |word: &&str| CONDITIONS.iter().any(|part| word.to_lowercase().contains(part));
        if let Some(rejection) = self.rejection.or_else(|| words.find(is_condition).map(condition)) {
            composition.reject(rejection);
        }
        self.options.iter().for_each(|option| composition.add_option(option));
        for (name, value) in &self.tags {
            composition.add_tag(name, value);
        }
        for text in &self.texts {
            match (&mut composition.task, Addition::read(text)) {
                (Some(task), Some(Addition::Side(side))) => task.side = task.side.or(Some(side)),
                (Some(task), Some(Addition::Duplex)) => task.is_duplex = true,
                (_, Some(Addition::Intended(intended))) => composition.intended = intended,
                _ => composition.add_tag("title", text),
            }
        }
        for text in &self.twins {
            let language = composition.language;
            match split_twins(text) {
                ("", _) => composition.add_twins(Twinning::all_in(text, language)),
                _ => composition.add_twins(std::iter::once(Twinning::of_text(None, text, language))),
            }
        }
    }
}

/// A line of its own that adds to the stipulation.
enum Addition {
    Side(Color),
    Duplex,
    Intended(Intended),
}

impl Addition {
    fn read(text: &str) -> Option<Self> {
        let Found { task, others, .. } = Task::find(&format!("h#1 {text}"))?;
        match Wording::of(text).side {
            Some(side) => Some(Self::Side(side)),
            None if !others.is_empty() => None,
            None if task.is_duplex => Some(Self::Duplex),
            None => (task.intended != Intended::default()).then_some(Self::Intended(task.intended)),
        }
    }
}
