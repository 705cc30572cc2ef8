//! Splits an input into numbered lines of bounded length.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};

use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::Bytes;

/// The most bytes of UTF-8 that a line may hold, without its ending.
pub const LONGEST_LINE: usize = 64 * 1024;

/// What may pass without a record, before the input is taken for a compression bomb. A line counts as
/// at least `LEAST_LINE` bytes, and the part of it past its limit for little, since that is only skipped.
const MOST_IDLE_BYTES: usize = 64 << 20;
const LEAST_LINE: usize = 64;
const SKIPPING_DISCOUNT: usize = 32;

pub(super) struct NumberedLine {
    pub(super) number: u64,
    /// Only the start, if the line is too long.
    pub(super) text: String,
    pub(super) too_long: bool,
}

/// Lines that end in LF, CRLF or CR. An error is the last item.
pub(super) struct Lines {
    input: BufReader<DecodeReaderBytes<Bytes, Vec<u8>>>,
    put_back: VecDeque<io::Result<NumberedLine>>,
    count: u64,
    /// The LF of a CRLF is dropped later, so that a line never waits for the next byte.
    after_cr: bool,
    /// The rest of a line that is too long has yet to be passed over.
    in_long_line: bool,
    ended: bool,
    idle_bytes: usize,
}

impl Lines {
    pub(super) fn new(bytes: Bytes, encoding: Option<&'static Encoding>) -> Lines {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding.unwrap_or(encoding_rs::UTF_8)))
            .bom_override(true)
            .build(bytes);
        Lines {
            input: BufReader::new(text),
            put_back: VecDeque::new(),
            count: 0,
            after_cr: false,
            in_long_line: false,
            ended: false,
            idle_bytes: 0,
        }
    }

    /// The number of the first line not yet read from the input.
    pub(super) fn next_number(&self) -> u64 {
        self.count + 1
    }

    /// Makes `item` the next one again.
    pub(super) fn put_back(&mut self, item: io::Result<NumberedLine>) {
        self.put_back.push_front(item);
    }

    /// The next line, unless it is an error or `ends` the record.
    pub(super) fn next_unless(&mut self, ends: impl Fn(&NumberedLine) -> bool) -> Option<NumberedLine> {
        match self.next()? {
            Ok(line) if !ends(&line) => Some(line),
            other => {
                self.put_back(other);
                None
            }
        }
    }

    /// Whether reading on is sure not to wait.
    pub(super) fn has_more_at_hand(&self) -> bool {
        !self.put_back.is_empty() || self.input.buffer().len() > usize::from(self.after_cr)
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.ended && self.put_back.is_empty()
    }

    pub(super) fn note_record(&mut self) {
        self.idle_bytes = 0;
    }

    fn read_line(&mut self) -> io::Result<Option<NumberedLine>> {
        let mut bytes = Vec::new();
        self.idle_bytes += LEAST_LINE;
        loop {
            if self.idle_bytes > MOST_IDLE_BYTES {
                return Err(io::Error::other("it goes on for too long without a record"));
            }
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
            let ending = memchr::memchr2(b'\n', b'\r', chunk);
            let length = ending.unwrap_or(chunk.len());
            self.idle_bytes += if self.in_long_line { length / SKIPPING_DISCOUNT } else { length };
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

    fn line(&mut self, bytes: Vec<u8>) -> NumberedLine {
        self.count += 1;
        let too_long = bytes.len() > LONGEST_LINE;
        // Only a line that was cut short can end inside a character.
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|cut| String::from_utf8_lossy(cut.as_bytes()).into_owned());
        NumberedLine { number: self.count, text: tidy(text), too_long }
    }
}

impl Iterator for Lines {
    type Item = io::Result<NumberedLine>;

    fn next(&mut self) -> Option<io::Result<NumberedLine>> {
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
