//! Reads the commands of one record in Popeye's language.

use plymill_chess::excerpt;
use plymill_puzzles::Rejection;
use shakmaty::{Board, Piece, Square};

use super::language::{Command, Language};
use super::men::{read_forsyth, read_list};
use super::words::Words;
use crate::read::composition::{Composition, MOST_TWINS, condition};
use crate::read::task::Task;
use crate::read::twin::Twinning;

pub(super) struct Record {
    composition: Composition,
    remarks: Vec<String>,
    /// It has more than remarks and options.
    has_content: bool,
}

impl Record {
    pub(super) fn new(language: Language) -> Self {
        Self {
            composition: Composition { language, ..Composition::default() },
            remarks: Vec::new(),
            has_content: false,
        }
    }

    /// Stops before the word that ends the record.
    pub(super) fn read(&mut self, words: &mut Words) {
        let language = self.composition.language;
        while let Some(word) = words.peek().map(str::to_owned) {
            let line = words.line_number();
            let command = match self.composition.twins[..] {
                [] => language.command(&word),
                _ => language.command_after_twin(&word),
            };
            let outcome = match command {
                Some(Command::Next | Command::End) => return,
                None if word.len() > 6 && Language::opened_by(&word).is_some() => return,
                Some(command) => {
                    words.next();
                    self.obey(command, words)
                }
                None => Err(Rejection::Invalid(format!("{} {}", excerpt(&word), language.complaint(&word)))),
            };
            if let Err(rejection) = outcome {
                self.has_content = true;
                self.composition.reject(match rejection {
                    Rejection::Invalid(cause) => Rejection::Invalid(format!("line {line}: {cause}")),
                    skipped => skipped,
                });
                if command.is_none() {
                    words.next();
                }
                words.pass_to_command(language);
            }
            if words.has_failed() {
                *self = Self::new(language);
            }
        }
    }

    fn obey(&mut self, command: Command, words: &mut Words) -> Result<(), Rejection> {
        let composition = &mut self.composition;
        let language = composition.language;
        let is_note =
            matches!(command, Command::Tag(_) | Command::Protocol | Command::Latex | Command::LatexPieces);
        self.has_content |= !is_note && command != Command::Option;
        if !composition.twins.is_empty() && !is_note && command != Command::Twin {
            return Err(Rejection::Invalid(
                "only twins may follow a twin; is NextProblem missing?".to_owned(),
            ));
        }
        match command {
            Command::Tag(name) => {
                let text = words.rest_of_line();
                composition.add_tag(name, &text);
                if name == "remark" && !text.is_empty() {
                    self.remarks.push(text);
                }
            }
            Command::Protocol => drop(words.rest_of_line()),
            // The names of fairy pieces may follow, a line each.
            Command::Latex | Command::LatexPieces => {
                words.rest_of_line();
                while words
                    .peek()
                    .is_some_and(|word| word.len() <= 2 && language.clear_command(word).is_none())
                {
                    words.rest_of_line();
                }
            }
            Command::Pieces => self.place(read_list(words, language)?)?,
            Command::Forsyth => self.place(read_forsyth(&words.next().unwrap_or_default(), language)?)?,
            Command::GameArray => composition.board = Board::new(),
            Command::Stipulation if composition.task.is_some() => {
                return Err(Rejection::Invalid(
                    "there is a second stipulation; is NextProblem missing?".to_owned(),
                ));
            }
            Command::Stipulation => composition.task = Some(Task::of_words(words, language)?),
            Command::StructuredStipulation => return Err(words.structured_stipulation(language)),
            Command::Condition => return Err(words.condition()),
            Command::Option => composition.options.read(words, language)?,
            Command::Twin | Command::ZeroPosition => {
                composition.has_zero_position |= command == Command::ZeroPosition;
                let twinning = Twinning::of_words(words, language);
                if composition.twins.len() <= MOST_TWINS {
                    composition.twins.push(twinning);
                }
            }
            Command::Next | Command::End => {}
        }
        Ok(())
    }

    fn place(&mut self, men: Vec<(Square, Piece)>) -> Result<(), Rejection> {
        men.into_iter().try_for_each(|(square, piece)| self.composition.place(square, piece))
    }

    /// With its remarks. `None` if the record is empty.
    pub(super) fn finish(self) -> Option<(Composition, Vec<String>)> {
        self.has_content.then_some((self.composition, self.remarks))
    }
}

impl Words {
    /// Passes over words that are not understood.
    pub(crate) fn pass_to_command(&mut self, language: Language) {
        while self.take_if(|word| language.clear_command(word).is_none().then_some(())).is_some() {}
    }

    /// Why a record is skipped whose fairy condition is the next word.
    pub(crate) fn condition(&mut self) -> Rejection {
        condition(&self.next().unwrap_or_default())
    }

    pub(crate) fn structured_stipulation(&mut self, language: Language) -> Rejection {
        // In German, its side would pass for NextProblem.
        self.take_if(|word| language.owner(word));
        Rejection::Skipped("it has a structured stipulation".to_owned())
    }
}
