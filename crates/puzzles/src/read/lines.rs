//! Splits an input into numbered lines of bounded length.

use std::collections::VecDeque;
use std::io::{self, BufRead};

use super::text::{Idle, LEAST_IDLE_BYTES, Text, decode};
use super::transcript::Transcript;
use crate::{Original, Syntax};

/// The most bytes of UTF-8 that a line may hold, without its ending.
pub const LONGEST_LINE: usize = 64 * 1024;

/// The part of a line past its limit is only skipped, so it counts for little toward a compression bomb.
const SKIPPING_DISCOUNT: usize = 32;

const MOST_TRAILING_BYTES: usize = 32 << 10;
const INVISIBLE: [char; 2] = ['\u{feff}', '\u{200b}'];
const FIXED_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

pub struct NumberedLine {
    pub number: u64,
    /// Only the start, if the line is too long.
    pub text: String,
    pub too_long: bool,
}

/// Lines that end in LF, CRLF or CR. An error is the last item.
pub struct Lines {
    input: Text,
    put_back: VecDeque<io::Result<NumberedLine>>,
    /// The memory of a line that is done with.
    spare: Vec<u8>,
    count: u64,
    longest: usize,
    /// The rest of a line that is too long has yet to be passed over.
    in_long_line: bool,
    ended: bool,
    pub(super) has_had_nul: bool,
    idle: Idle,
    transcript: Option<Transcript>,
}

impl Lines {
    pub(super) fn new(input: Text, keeps_originals: bool, idle: Idle) -> Lines {
        Lines {
            input,
            put_back: VecDeque::new(),
            spare: Vec::new(),
            count: 0,
            longest: LONGEST_LINE,
            in_long_line: false,
            ended: false,
            has_had_nul: false,
            idle,
            transcript: keeps_originals.then(Transcript::default),
        }
    }

    /// The lines of a stream of text that is not packed.
    pub fn of_stream(stream: impl io::Read + Send + 'static) -> Lines {
        Lines::new(decode(Box::new(stream), None), false, Idle::default())
    }

    /// Says that a sound record has been read, so that the input is no compression bomb so far.
    pub fn note_record(&self) {
        self.idle.reset();
    }

    /// With another limit than [`LONGEST_LINE`].
    pub(super) fn up_to(self, longest: usize) -> Self {
        Self { longest, ..self }
    }

    /// The number of the line that comes next.
    pub fn next_number(&self) -> u64 {
        self.put_back.iter().flatten().next().map_or(self.count + 1, |line| line.number)
    }

    /// Makes `item` the next one again.
    pub fn put_back(&mut self, item: io::Result<NumberedLine>) {
        self.put_back.push_front(item);
    }

    /// Lets a later line have the memory of this one.
    pub(super) fn recycle(&mut self, line: NumberedLine) {
        self.spare = line.text.into_bytes();
        self.spare.clear();
    }

    /// The next line, unless it is an error or `ends` the record.
    pub fn next_unless(&mut self, ends: impl Fn(&NumberedLine) -> bool) -> Option<NumberedLine> {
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
        !self.put_back.is_empty() || !self.input.buffer().is_empty()
    }

    pub fn is_at_end(&self) -> bool {
        self.ended && self.put_back.is_empty()
    }

    /// A line since the last record, as it was written. Empty unless originals are kept.
    pub(super) fn written(&self, number: u64) -> Vec<u8> {
        self.transcript.as_ref().and_then(|transcript| transcript.line(number)).unwrap_or_default().into()
    }

    /// The record that starts on line `first` and ends before the next line, if originals are kept.
    pub(super) fn original(&mut self, syntax: Syntax, first: u64) -> Option<Original> {
        let end = self.next_number();
        self.transcript.as_mut()?.take(syntax, first..end)
    }

    /// All that is left as it was written, if that is little and `is_text`. It passes no line.
    pub(super) fn rest_if(&mut self, is_text: fn(&str) -> bool) -> Vec<u8> {
        let mut ahead = Vec::new();
        let mut rest = Vec::new();
        while rest.len() < MOST_TRAILING_BYTES
            && (self.has_more_at_hand() || !ahead.is_empty())
            && let Some(line) = self.next_unless(|line| line.too_long || !is_text(&line.text))
        {
            rest.extend(self.written(line.number));
            ahead.push(line);
        }
        let is_all = self.is_at_end();
        ahead.into_iter().rev().for_each(|line| self.put_back(Ok(line)));
        if is_all { rest } else { Vec::new() }
    }

    fn read_line(&mut self) -> io::Result<Option<NumberedLine>> {
        let mut bytes = std::mem::take(&mut self.spare);
        self.idle.add(LEAST_IDLE_BYTES)?;
        loop {
            let chunk = fill(&mut self.input)?;
            if chunk.is_empty() {
                self.ended = true;
                return Ok((!bytes.is_empty()).then(|| self.line(bytes, b"")));
            }
            let end = memchr::memchr2(b'\n', b'\r', chunk);
            let length = end.unwrap_or(chunk.len());
            self.idle.add(if self.in_long_line { length / SKIPPING_DISCOUNT } else { length })?;
            if !self.in_long_line {
                bytes.extend_from_slice(&chunk[..length]);
            }
            let is_cr = chunk.get(length) == Some(&b'\r');
            self.input.consume(length + usize::from(end.is_some()));
            let ending: &[u8] = match is_cr {
                true if fill(&mut self.input)?.starts_with(b"\n") => {
                    self.input.consume(1);
                    b"\r\n"
                }
                true => b"\r",
                false => b"\n",
            };

            if self.in_long_line {
                self.in_long_line = end.is_none();
            } else if end.is_some() || bytes.len() > self.longest {
                self.in_long_line = end.is_none();
                return Ok(Some(self.line(bytes, ending)));
            }
        }
    }

    fn line(&mut self, mut bytes: Vec<u8>, ending: &[u8]) -> NumberedLine {
        self.count += 1;
        let too_long = bytes.len() > self.longest;
        if let Some(transcript) = &mut self.transcript {
            transcript.push((!too_long).then(|| [&bytes, ending].concat()));
        }
        // Some programs pad their records with NULs.
        if memchr::memchr(0, &bytes).is_some() {
            self.has_had_nul = true;
            bytes.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
        }
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|stray| String::from_utf8_lossy(stray.as_bytes()).into_owned());
        NumberedLine { number: self.count, text: tidy(text), too_long }
    }
}

fn fill(input: &mut Text) -> io::Result<&[u8]> {
    loop {
        match input.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
            Ok(_) => return Ok(input.buffer()),
        }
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
    if text.is_ascii() || !text.contains(INVISIBLE) && !text.contains(FIXED_SPACES) {
        return text;
    }
    text.replace(INVISIBLE, "").replace(FIXED_SPACES, " ")
}
