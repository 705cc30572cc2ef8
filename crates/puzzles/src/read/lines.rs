//! Splits an input into numbered lines of bounded length.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::Bytes;

/// The most bytes of UTF-8 that a line may hold, without its ending.
pub const LONGEST_LINE: usize = 64 * 1024;

pub(super) struct Line {
    pub(super) number: u64,
    /// Only the start, if the line is too long.
    pub(super) text: String,
    pub(super) too_long: bool,
}

/// Lines that end in LF, CRLF or CR. An error is the last item.
pub(super) struct Lines {
    input: BufReader<DecodeReaderBytes<Bytes, Vec<u8>>>,
    put_back: VecDeque<io::Result<Line>>,
    count: u64,
    /// The LF of a CRLF is dropped later, so that a line never waits for the next byte.
    after_cr: bool,
    /// The rest of a line that is too long has yet to be passed over.
    in_long_line: bool,
    ended: bool,
}

impl Lines {
    pub(super) fn new(bytes: Bytes) -> Lines {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(bytes);
        Lines {
            input: BufReader::new(text),
            put_back: VecDeque::new(),
            count: 0,
            after_cr: false,
            in_long_line: false,
            ended: false,
        }
    }

    /// The number of the first line not yet read from the input.
    pub(super) fn next_number(&self) -> u64 {
        self.count + 1
    }

    /// Makes `item` the next one again.
    pub(super) fn put_back(&mut self, item: io::Result<Line>) {
        self.put_back.push_front(item);
    }

    fn read_line(&mut self) -> io::Result<Option<Line>> {
        let mut bytes = Vec::new();
        loop {
            let chunk = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                chunk => chunk?,
            };
            if chunk.is_empty() {
                self.ended = true;
                return Ok((!bytes.is_empty()).then(|| self.line(bytes)));
            }
            if std::mem::take(&mut self.after_cr) && chunk[0] == b'\n' {
                self.input.consume(1);
                continue;
            }
            let ending = chunk.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = ending.unwrap_or(chunk.len());
            if !self.in_long_line {
                bytes.extend_from_slice(&chunk[..length]);
            }
            self.after_cr = chunk.get(length) == Some(&b'\r');
            self.input.consume(length + usize::from(ending.is_some()));

            if self.in_long_line {
                self.in_long_line = ending.is_none();
            } else if ending.is_some() || bytes.len() > LONGEST_LINE {
                self.in_long_line = ending.is_none();
                return Ok(Some(self.line(bytes)));
            }
        }
    }

    fn line(&mut self, bytes: Vec<u8>) -> Line {
        self.count += 1;
        let too_long = bytes.len() > LONGEST_LINE;
        // Only a line that was cut short can end inside a character.
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|cut| String::from_utf8_lossy(cut.as_bytes()).into_owned());
        Line { number: self.count, text: tidy(text), too_long }
    }
}

impl Iterator for Lines {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<io::Result<Line>> {
        if self.ended || !self.put_back.is_empty() {
            return self.put_back.pop_front();
        }
        self.read_line().inspect_err(|_| self.ended = true).transpose()
    }
}

/// Removes the invisible characters that pasting and joining files leave behind.
pub(super) fn tidy(mut text: String) -> String {
    // DOS tools end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\x1a').len());
    if text.is_ascii() {
        return text;
    }
    text.replace(['\u{feff}', '\u{200b}'], "").replace(['\u{a0}', '\u{2007}', '\u{202f}'], " ")
}
