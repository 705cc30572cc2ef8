//! Popeye's input as a stream of words, which also knows where its lines end.

use std::ops::Range;

use plymill_puzzles::for_problems::{LARGEST_RECORD, Lines, too_large, unreadable_from_here};

#[derive(Default)]
pub(crate) struct Words {
    lines: Option<Box<Lines>>,
    line: String,
    /// How much of the line has been read.
    at: usize,
    number: u64,
    /// What has been read of the present record.
    written: String,
    /// Why the present record cannot be read whole.
    fault: Option<String>,
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';')
}

pub(super) fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|word| !word.is_empty())
}

impl Words {
    pub(crate) fn of_text(text: &str) -> Self {
        Self { line: text.to_owned(), ..Self::default() }
    }

    pub(super) fn of_lines(lines: Box<Lines>) -> Self {
        Self { lines: Some(lines), ..Self::default() }
    }

    /// The line of the word that was last seen.
    pub(super) fn line_number(&self) -> u64 {
        self.number
    }

    pub(crate) fn peek(&mut self) -> Option<&str> {
        let span = self.span()?;
        Some(&self.line[span])
    }

    /// The word after the next, if it stands on the same line.
    pub(crate) fn peek_second(&mut self) -> Option<&str> {
        let span = self.span()?;
        split(&self.line[span.end..]).next()
    }

    /// The next word, unless it stands on a later line.
    pub(super) fn peek_on_line(&self) -> Option<&str> {
        split(&self.line[self.at..]).next()
    }

    /// Takes the next word if it means something to `read`.
    pub(crate) fn take_if<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let span = self.span()?;
        let meaning = read(&self.line[span.clone()])?;
        self.advance(span.end);
        Some(meaning)
    }

    pub(crate) fn rest_of_line(&mut self) -> String {
        let rest =
            self.line[self.at..].trim_start_matches(|c| is_separator(c) || c == '.').trim_end().to_owned();
        self.advance(self.line.len());
        rest
    }

    /// The present place in the record.
    pub(crate) fn mark(&self) -> usize {
        self.written.len()
    }

    pub(crate) fn since(&self, mark: usize) -> &str {
        &self.written[mark..]
    }

    /// Ends a record. It gives its text, or why that could not be read.
    pub(super) fn cut(&mut self) -> Result<String, String> {
        let written = std::mem::take(&mut self.written);
        self.fault.take().map_or(Ok(written), Err)
    }

    /// Whether the present record has passed its limit on size, or cannot be read on.
    pub(crate) fn has_failed(&self) -> bool {
        self.fault.is_some()
    }

    pub(super) fn note_record(&self) {
        self.lines.iter().for_each(|lines| lines.note_record());
    }

    fn advance(&mut self, to: usize) {
        if self.written.len() > LARGEST_RECORD {
            self.fault.get_or_insert_with(|| too_large("problem"));
        } else {
            self.written += &self.line[self.at..to];
        }
        self.at = to;
    }

    fn span(&mut self) -> Option<Range<usize>> {
        loop {
            if let Some(start) = self.line[self.at..].find(|c| !is_separator(c)) {
                self.advance(self.at + start);
                let length = self.line[self.at..].find(is_separator);
                return Some(self.at..length.map_or(self.line.len(), |length| self.at + length));
            }
            self.advance(self.line.len());
            match self.lines.as_mut()?.next()? {
                Ok(line) => {
                    if line.too_long {
                        self.fault.get_or_insert_with(|| too_large("problem"));
                    }
                    (self.line, self.at, self.number) = (line.text + "\n", 0, line.number);
                }
                Err(error) => self.fault = Some(unreadable_from_here(&error)),
            }
        }
    }
}

impl Iterator for Words {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        self.take_if(|word| Some(word.to_owned()))
    }
}
