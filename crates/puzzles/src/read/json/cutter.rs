//! Cuts JSON into records for serde_json, so that a faulty one costs only itself and a file of any size streams.
//!
//! A record is the innermost element of a list that has a position, or else a value that stands alone.

use std::io::{self, Read};

use crate::original::BYTE_ORDER_MARK;
use crate::read::text::{Idle, LEAST_IDLE_BYTES, Text};
use crate::read::{LARGEST_RECORD, LONGEST_LINE, fen};
use crate::{Original, Syntax};

const DEEPEST_NESTING: usize = 64;

pub(super) struct Piece {
    pub line: u64,
    pub has_position: bool,
    /// `None` if it is too large.
    pub original: Option<Original>,
}

/// Where a value starts.
#[derive(Clone, Copy)]
struct Mark {
    offset: u64,
    line: u64,
}

#[derive(Clone, Copy)]
struct Bracket {
    closer: u8,
    start: Mark,
    holds_records: bool,
}

pub(super) struct Cutter {
    bytes: io::Bytes<Text>,
    idle: Idle,
    /// The bytes since the last record, or the last of them.
    kept: Vec<u8>,
    offset: u64,
    line: u64,
    open: Vec<Bracket>,
    /// How many brackets stand around the open record, once its position has shown it to be one.
    record_depth: Option<usize>,
    last_depth: Option<usize>,
    /// What stands before the first record of a list.
    header: Option<Vec<u8>>,
    peeked: Option<u8>,
    ended: bool,
}

impl Cutter {
    pub(super) fn new(text: Text, idle: Idle) -> Self {
        Self {
            bytes: text.bytes(),
            idle,
            kept: Vec::new(),
            offset: 0,
            line: 1,
            open: Vec::new(),
            record_depth: None,
            last_depth: None,
            header: None,
            peeked: None,
            ended: false,
        }
    }

    pub(super) fn line(&self) -> u64 {
        self.line
    }

    /// An error is the last item.
    pub(super) fn next(&mut self) -> Option<io::Result<Piece>> {
        let piece = if self.ended { None } else { self.piece().transpose() };
        self.ended = !matches!(piece, Some(Ok(_)));
        piece
    }

    fn piece(&mut self) -> io::Result<Option<Piece>> {
        self.idle.add(LEAST_IDLE_BYTES)?;
        while let Some(byte) = self.peek()? {
            if byte == b'{' && self.kept.ends_with(b"\n") && self.is_cut_off() {
                return Ok(self.close(0));
            }
            let start = Mark { offset: self.offset, line: self.line };
            self.take(byte)?;
            let piece = match byte {
                b'{' | b'[' if self.open.len() == DEEPEST_NESTING => {
                    return Err(io::Error::other(format!("it is nested more than {DEEPEST_NESTING} deep")));
                }
                b'{' | b'[' => {
                    let closer = if byte == b'{' { b'}' } else { b']' };
                    self.open.push(Bracket { closer, start, holds_records: false });
                    None
                }
                // The last three are a byte order mark.
                b',' | b' ' | b'\t' | b'\r' | b'\n' | 0 | 0x1a | 0xef | 0xbb | 0xbf => None,
                _ if self.open.is_empty() => self.stray_line(byte, start)?,
                b'}' | b']' => {
                    // A record keeps its line's ending.
                    self.peek()?;
                    self.close(self.open.len() - 1)
                }
                b'"' => self.string(start)?,
                _ => None,
            };
            if piece.is_some() {
                return Ok(piece);
            }
        }
        match self.open.first() {
            Some(outermost) if outermost.holds_records => Err(io::Error::other("the JSON is cut off")),
            Some(_) => Ok(self.close(0)),
            None => Ok(None),
        }
    }

    /// Whether an object that starts a line now is the next of JSON Lines, after one that lacks its end.
    fn is_cut_off(&self) -> bool {
        let is_alone = self.open.first().is_some_and(|first| first.closer == b'}' && !first.holds_records);
        is_alone && (self.record_depth == Some(0) || !self.is_in_list(self.open.len()))
    }

    fn is_in_list(&self, depth: usize) -> bool {
        depth > 0 && self.open[depth - 1].closer == b']'
    }

    /// An object without a position is a faulty record, if it stands where records do.
    fn close(&mut self, depth: usize) -> Option<Piece> {
        let Bracket { closer, start, holds_records } = self.open[depth];
        let has_position = self.record_depth.take_if(|record| *record >= depth).is_some();
        let is_in_place = depth == 0
            || self.is_in_list(depth) && depth == self.last_depth.unwrap_or(1) && self.record_depth.is_none();
        self.open.truncate(depth);
        (has_position || closer == b'}' && is_in_place && !holds_records)
            .then(|| self.cut(start, has_position))
    }

    fn string(&mut self, start: Mark) -> io::Result<Option<Piece>> {
        let mut is_escaped = false;
        while let Some(byte) = self.peek()?.filter(|&byte| byte != b'\n') {
            self.take(byte)?;
            if byte == b'"' && !is_escaped {
                break;
            }
            is_escaped = byte == b'\\' && !is_escaped;
        }
        if self.record_depth.is_some() {
            return Ok(None);
        }
        let is_fen_key = self.since(start).is_some_and(|text| text.eq_ignore_ascii_case(b"\"fen\""))
            && self.peek()? == Some(b':');
        let depth = self.open.len();
        if !is_fen_key && !self.has_position(start) {
            return Ok(None);
        } else if self.is_in_list(depth) && !self.is_in_list(depth - 1) {
            return Ok(Some(self.cut(start, true)));
        }
        self.record_depth = (0..depth).rfind(|&depth| depth == 0 || self.is_in_list(depth));
        Ok(None)
    }

    /// Text outside any bracket is a faulty record, unless it is a title or a comment.
    fn stray_line(&mut self, first: u8, start: Mark) -> io::Result<Option<Piece>> {
        while let Some(byte) = self.peek()?.filter(|byte| !b"\r\n".contains(byte)) {
            self.take(byte)?;
        }
        let has_position = self.has_position(start);
        let is_record = !b"#/`".contains(&first) && (has_position || self.last_depth.is_some());
        Ok(is_record.then(|| self.cut(start, has_position)))
    }

    fn cut(&mut self, start: Mark, has_position: bool) -> Piece {
        self.open.iter_mut().for_each(|bracket| bracket.holds_records = true);
        self.last_depth = Some(self.open.len());
        let text = self.since(start).filter(|text| text.len() <= LARGEST_RECORD).map(<[u8]>::to_vec);
        let original = text.map(|text| {
            self.kept.truncate(self.kept.len() - text.len());
            self.original(text)
        });
        self.kept.clear();
        Piece { line: start.line, has_position, original }
    }

    /// What is kept stood before it.
    fn original(&mut self, text: Vec<u8>) -> Original {
        if self.open.is_empty() {
            let ending: &[u8] = if self.peeked == Some(b'\r') { b"\r\n" } else { b"\n" };
            let has_mark = self.kept.starts_with(BYTE_ORDER_MARK);
            let line = Original::new(Syntax::JsonLines, [text.trim_ascii_end(), ending].concat());
            return Original { header: if has_mark { BYTE_ORDER_MARK.into() } else { Vec::new() }, ..line };
        }
        let between = std::mem::take(&mut self.kept);
        let between = if between.len() > LONGEST_LINE { Vec::new() } else { between };
        let starts_list = self.header.is_some() && between.contains(&b'[');
        let before = if starts_list { between.clone() } else { Vec::new() };
        let header = self.header.get_or_insert(between).clone();
        let original = Original { header, before, ..Original::new(Syntax::Json, text) };
        let closers = self.open.iter().rev().map(|bracket| vec![bracket.closer]);
        let lines = Vec::from_iter([Vec::new()].into_iter().chain(closers).chain([Vec::new()]));
        Original { footer: lines.join(original.line_ending()), ..original }
    }

    fn has_position(&self, start: Mark) -> bool {
        self.since(start).filter(|text| text.contains(&b'/')).is_some_and(|text| {
            // Some programs escape every slash.
            let text = String::from_utf8_lossy(text).replace('\\', "");
            fen::board_start(&text).is_some() || text.contains("/analysis/") || text.contains("/editor/")
        })
    }

    fn since(&self, start: Mark) -> Option<&[u8]> {
        self.kept.get(self.kept.len().checked_sub(usize::try_from(self.offset - start.offset).ok()?)?..)
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        if self.peeked.is_none() {
            self.peeked = self.bytes.next().transpose()?;
        }
        Ok(self.peeked)
    }

    /// Passes the byte that was peeked at.
    fn take(&mut self, byte: u8) -> io::Result<()> {
        self.peeked = None;
        if self.kept.len() == 2 * LARGEST_RECORD {
            self.kept.drain(..LARGEST_RECORD);
        }
        self.kept.push(byte);
        self.offset += 1;
        self.line += u64::from(byte == b'\n');
        self.idle.add(1)
    }
}
