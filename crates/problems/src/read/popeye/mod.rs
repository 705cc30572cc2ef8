//! Reads Popeye's language: cuts an input into records, and finds its language.

pub(super) mod language;
pub(super) mod men;
pub(super) mod options;
mod record;
pub(super) mod words;

use std::io::Read;

use plymill_puzzles::for_problems::Lines;
use shakmaty::Board;

use super::composition::Composition;
use crate::{Problem, Wanted};
use language::{Command, Language};
use options::PopeyeOptions;
use record::Record;
use words::Words;

/// Within so many lines, an input shows its language.
const LINES_AHEAD: usize = 1000;

/// What stands between `BeginProblem`, `NextProblem` and `EndProblem`.
#[derive(Clone, Debug, PartialEq)]
pub struct PopeyeRecord {
    /// The diagram and the twins, each followed by its other half if it is a duplex. There is at least one.
    pub problems: Vec<Problem>,
    pub options: PopeyeOptions,
    pub language: Language,
    /// The men before any twin is made.
    pub diagram: Board,
    /// The first twin is made from a diagram that is not solved itself.
    pub has_zero_position: bool,
    /// Popeye prints them as it reads them.
    pub remarks: Vec<String>,
    /// The record as it was written, without the words around it. Empty if it passes a limit on size.
    pub text: String,
}

impl PopeyeRecord {
    /// The record alone, as an input for Popeye.
    pub fn framed(&self) -> String {
        let [begin, end] = self.language.frame();
        format!("{begin}\n{}\n{end}\n", self.text)
    }
}

/// Reads Popeye's input as Popeye does: only up to `EndProblem`, and with set play and tries only if its options ask.
///
/// Nothing fails. A faulty record, or a failure to read on, is a [`Problem`] with a rejection.
pub fn read_popeye(
    name: &str,
    input: impl Read + Send + 'static,
) -> impl Iterator<Item = PopeyeRecord> + Send + 'static {
    let name = name.to_owned();
    let mut records = PopeyeInput::new(Box::new(Lines::of_stream(input)));
    std::iter::from_fn(move || {
        let Cut { line, composition, remarks, text } = records.next_in_frame()?;
        let (options, has_zero_position) =
            (composition.options.popeye.clone(), composition.has_zero_position);
        let wanted = Wanted {
            set_play: options.set_play,
            refutations: options.refutations.unwrap_or(0),
            threats: options.variations && !options.no_threat,
        };
        let (language, diagram) = (composition.language, composition.board.clone());
        let problems = composition.into_problems(&format!("{name}:{line}"));
        let problems = problems.into_iter().map(|problem| Problem { wanted, ..problem }).collect();
        Some(PopeyeRecord { problems, options, language, diagram, has_zero_position, remarks, text })
    })
}

pub(super) struct PopeyeInput {
    words: Words,
    language: Language,
    /// `EndProblem` has been read.
    has_ended: bool,
}

pub(super) struct Cut {
    pub line: u64,
    pub composition: Composition,
    remarks: Vec<String>,
    text: String,
}

impl PopeyeInput {
    /// Passes over a title above the first keyword.
    pub(super) fn new(mut lines: Box<Lines>) -> Self {
        let mut ahead = Vec::new();
        let mut opened = None;
        let mut votes = [0; 3];
        let mut has_men = false;
        while opened.is_none()
            && ahead.len() < LINES_AHEAD
            && let Some(line) = lines.next_unless(|_| false)
        {
            let mut words = words::split(&line.text);
            opened = words.next().and_then(|first| opening(first, words.next())).filter(|_| !has_men);
            for (language, votes) in Language::ALL.into_iter().zip(&mut votes) {
                for word in words::split(&line.text).filter(|word| word.len() > 1) {
                    let command = language.command(word);
                    *votes += usize::from(command.is_some() || language.owner(word).is_some());
                    has_men |= matches!(command, Some(Command::Pieces | Command::Forsyth))
                        && line.text.trim_start().starts_with(word);
                    if matches!(command, Some(Command::Tag(_))) {
                        break;
                    }
                }
            }
            drop(words);
            ahead.push(line);
        }
        let likeliest = Language::ALL.into_iter().rev().max_by_key(|&language| votes[language as usize]);
        let language = opened.or(likeliest).unwrap_or_default();
        let is_keyword = |word| language.command(word).is_some();
        let first = match opened {
            Some(_) => ahead.len() - 1,
            None => ahead
                .iter()
                .position(|line| words::split(&line.text).next().is_some_and(is_keyword))
                .unwrap_or(0),
        };
        ahead.drain(first..).rev().for_each(|line| lines.put_back(Ok(line)));
        let mut words = Words::of_lines(lines);
        if opened.is_some() {
            words.next();
        }
        Self { words, language, has_ended: false }
    }

    /// The next record. Text after `EndProblem` is passed over, up to another `BeginProblem`.
    pub(super) fn next(&mut self) -> Option<Cut> {
        loop {
            if let Some(cut) = self.next_in_frame() {
                return Some(cut);
            }
            loop {
                let first = self.words.next()?;
                let second = self.words.peek_on_line().map(str::to_owned);
                if let Some(language) = opening(&first, second.as_deref()).filter(|_| first.len() > 2) {
                    (self.language, self.has_ended) = (language, false);
                    break;
                }
                self.words.rest_of_line();
                drop(self.words.cut());
            }
        }
    }

    fn next_in_frame(&mut self) -> Option<Cut> {
        while !self.has_ended {
            drop(self.words.cut());
            self.words.peek();
            let line = self.words.line_number();
            let mut record = Record::new(self.language);
            record.read(&mut self.words);
            let text = self.words.cut();
            let language = self.language;
            self.has_ended =
                self.words.take_if(|word| language.command_after_twin(word)) != Some(Command::Next);
            match text {
                Err(cause) => {
                    return Some(Cut {
                        line,
                        composition: Composition::invalid(cause),
                        remarks: Vec::new(),
                        text: String::new(),
                    });
                }
                Ok(text) => {
                    let Some((composition, remarks)) = record.finish() else { continue };
                    if composition.is_sound() {
                        self.words.note_record();
                    }
                    return Some(Cut { line, composition, remarks, text: text.trim().to_owned() });
                }
            }
        }
        None
    }
}

/// The language, if a line that starts with these words opens an input.
fn opening(first: &str, second: Option<&str>) -> Option<Language> {
    Language::opened_by(first)
        .filter(|language| first.len() > 6 || second.is_none_or(|word| language.command(word).is_some()))
}
