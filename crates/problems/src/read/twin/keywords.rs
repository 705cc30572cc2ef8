//! Reads a twin that is written with Popeye's keywords.

use plymill_chess::excerpt;
use plymill_puzzles::Rejection;
use shakmaty::{Role, Square};

use super::{Change, MOST_CHANGES, REFLECTIONS, ROTATIONS, Turn, Twinning};
use crate::read::popeye::language::{Command, Keywords, Language};
use crate::read::popeye::men::{fairy_piece, read_list, role_named};
use crate::read::popeye::options::square_list;
use crate::read::popeye::words::Words;
use crate::read::task::Task;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keyword {
    Continued,
    Move,
    Exchange,
    Remove,
    Add,
    Substitute,
    Rotate,
    Mirror,
    Shift,
    Polish,
    Stipulation,
    StructuredStipulation,
    Condition,
}

// Headings have them in this letter case.
pub(super) const ROTATE: [&str; 3] = ["rotate", "Drehung", "rotation"];
pub(super) const MIRROR: [&str; 3] = ["mirror", "Spiegelung", "miroir"];
pub(super) const SHIFT: [&str; 3] = ["shift", "Verschiebung", "translation"];
pub(super) const POLISH: [&str; 3] = ["PolishType", "Farbwechsel", "CouleurEchange"];

pub(super) const KEYWORDS: &Keywords<Keyword> = &[
    (Keyword::Continued, ["Continued", "Ferner", "EnPlus"]),
    (Keyword::Move, ["Move", "Versetze", "Deplacement"]),
    (Keyword::Exchange, ["Exchange", "Tausche", "Echange"]),
    (Keyword::Remove, ["Remove", "Entferne", "Ote"]),
    (Keyword::Add, ["Add", "Hinzufuegen", "Ajoute"]),
    (Keyword::Substitute, ["Substitute", "Ersetze", "Remplace"]),
    (Keyword::Rotate, ROTATE),
    (Keyword::Mirror, MIRROR),
    (Keyword::Shift, SHIFT),
    (Keyword::Polish, POLISH),
    (Keyword::Stipulation, ["Stipulation", "Forderung", "Enonce"]),
    (Keyword::StructuredStipulation, ["SStipulation", "SForderung", "SEnonce"]),
    (Keyword::Condition, ["Condition", "Bedingung", "Condition"]),
];

impl Twinning {
    /// Reads up to the next command of a Popeye input, even if the twin is faulty.
    pub(crate) fn of_words(words: &mut Words, language: Language) -> Self {
        let start = words.mark();
        let mut is_continued = false;
        let mut changes = Ok(Vec::new());
        while let Some(word) = words.peek().map(str::to_owned) {
            let keyword = language.find(KEYWORDS, &word).filter(|_| changes.is_ok() || word.len() > 2);
            let command = if changes.is_ok() {
                language.command_after_twin(&word)
            } else {
                language.clear_command(&word)
            };
            if keyword.is_none() && command.is_some_and(|command| command != Command::Condition) {
                break;
            }
            words.next();
            let more = match keyword {
                Some(Keyword::Continued) if changes.as_ref().is_ok_and(Vec::is_empty) => {
                    is_continued = true;
                    continue;
                }
                Some(keyword) => keyword.read(words, language),
                None => Err(Rejection::Invalid(format!("{} is not one way to make a twin", excerpt(&word)))),
            };
            changes = joined(changes, more);
        }
        Self::new(is_continued, changes, words.since(start))
    }

    pub(super) fn new(is_continued: bool, changes: Result<Vec<Change>, Rejection>, written: &str) -> Self {
        let written = Vec::from_iter(written.split_whitespace().take(40)).join(" ");
        let changes = match changes {
            Ok(changes) if changes.is_empty() => Err(Rejection::Invalid("it changes nothing".to_owned())),
            other => other,
        };
        let changes = changes.map_err(|rejection| match rejection {
            Rejection::Invalid(cause) => {
                Rejection::Invalid(format!("the twin {} cannot be read: {cause}", excerpt(&written)))
            }
            skipped => skipped,
        });
        Self { letter: None, is_continued, changes, written: format!("{written:.80}") }
    }
}

/// The first rejection stands.
pub(super) fn joined(
    changes: Result<Vec<Change>, Rejection>,
    more: Result<Vec<Change>, Rejection>,
) -> Result<Vec<Change>, Rejection> {
    let mut changes = changes?;
    changes.extend(more?);
    if changes.len() > MOST_CHANGES {
        return Err(Rejection::Invalid(format!("it has more than {MOST_CHANGES} changes")));
    }
    Ok(changes)
}

impl Keyword {
    /// Reads what follows it.
    pub(super) fn read(self, words: &mut Words, language: Language) -> Result<Vec<Change>, Rejection> {
        let lacks = |what: &str| Rejection::Invalid(format!("it lacks {what}"));
        let mut two_squares = || {
            let squares = square_list(words).and_then(|squares| <[Square; 2]>::try_from(squares).ok());
            squares.ok_or_else(|| lacks("two squares"))
        };
        let change = match self {
            Self::Continued => return Err(Rejection::Invalid("Continued must come first".to_owned())),
            Self::Move => two_squares().map(|[from, to]| Change::Move(from, to))?,
            Self::Exchange => two_squares().map(|[one, other]| Change::Exchange(one, other))?,
            Self::Shift => two_squares().map(|[from, to]| Change::Shift(from, to))?,
            Self::Remove => {
                return Ok(square_list(words)
                    .ok_or_else(|| lacks("a square"))?
                    .into_iter()
                    .map(Change::Remove)
                    .collect());
            }
            Self::Add => {
                return Ok(read_list(words, language)?
                    .into_iter()
                    .map(|(square, piece)| Change::Add(square, piece))
                    .collect());
            }
            Self::Substitute => {
                let [old, new] = [(); 2].map(|()| role(words, language));
                Change::Substitute(old?, new?)
            }
            Self::Rotate => turn(words, &ROTATIONS).ok_or_else(|| lacks("90, 180 or 270"))?,
            Self::Mirror => {
                turn(words, &REFLECTIONS).ok_or_else(|| lacks("a1<-->h1, a1<-->a8, a1<-->h8 or a8<-->h1"))?
            }
            Self::Polish => Change::SwapColors,
            Self::Stipulation => Change::Stipulation(Task::of_words(words, language)?),
            Self::StructuredStipulation => return Err(words.structured_stipulation(language)),
            Self::Condition => return Err(words.condition()),
        };
        Ok(vec![change])
    }
}

fn role(words: &mut Words, language: Language) -> Result<Role, Rejection> {
    let name = words.take_if(|word| (word.len() <= 2 || word.contains('/')).then(|| word.to_owned()));
    let name = name.ok_or_else(|| Rejection::Invalid("it lacks two piece letters".to_owned()))?;
    role_named(&name, language).ok_or_else(|| fairy_piece(&name))
}

/// The name of a reflection may be abbreviated too, and its arrow may be shorter.
fn turn(words: &mut Words, turns: &[Turn]) -> Option<Change> {
    words.take_if(|word| {
        let word = word.to_ascii_lowercase().replace("<->", "<-->");
        let is_meant = |turn: &&Turn| {
            turn.name == word.trim_end_matches('°') || word.starts_with('a') && turn.name.starts_with(&word)
        };
        let mut meant = turns.iter().filter(is_meant);
        meant.next().filter(|_| meant.next().is_none()).copied().map(Change::Turn)
    })
}
