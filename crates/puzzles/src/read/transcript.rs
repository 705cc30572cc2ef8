//! Keeps the bytes of the lines that have been read, until their record is known.

use std::collections::VecDeque;
use std::ops::Range;

use super::{LARGEST_RECORD, LONGEST_LINE};
use crate::original::BYTE_ORDER_MARK;
use crate::{Original, Syntax};

/// Room for the largest record, and for the lines that are read ahead of it.
const MOST_BYTES: usize = 8 << 20;
/// What keeping a line costs, besides its bytes.
const LINE_BYTES: usize = 32;

#[derive(Default)]
pub(super) struct Transcript {
    /// Each with its ending. `None` for one that is too long.
    lines: VecDeque<Option<Vec<u8>>>,
    /// How many lines came before those.
    passed: u64,
    bytes: usize,
    has_byte_order_mark: bool,
}

impl Transcript {
    pub(super) fn push(&mut self, mut line: Option<Vec<u8>>) {
        // Files that were joined have one in the middle.
        if let Some(line) = line.as_mut().filter(|line| line.starts_with(BYTE_ORDER_MARK)) {
            self.has_byte_order_mark |= self.passed == 0 && self.lines.is_empty();
            line.drain(..BYTE_ORDER_MARK.len());
        }
        self.bytes += cost(&line);
        self.lines.push_back(line);
        while self.bytes > MOST_BYTES {
            self.pop();
        }
    }

    pub(super) fn line(&self, number: u64) -> Option<&[u8]> {
        self.lines.get(number.checked_sub(self.passed + 1)? as usize)?.as_deref()
    }

    /// The record on these lines, unless it is too large. They are forgotten, with all before them.
    pub(super) fn take(&mut self, syntax: Syntax, lines: Range<u64>) -> Option<Original> {
        let mut before = Vec::new();
        while self.passed + 1 < lines.start {
            let line = self.pop().unwrap_or_default();
            if before.len() + line.len() > LONGEST_LINE {
                before.clear();
            }
            before.extend(line);
        }
        let mut text = (self.passed + 1 == lines.start).then(Vec::new);
        while self.passed + 1 < lines.end {
            text = text.zip(self.pop()).map(|(mut text, line)| {
                text.extend(line);
                text
            });
        }
        // The limit on a record leaves out its line endings.
        let text = text.filter(|text| text.len() <= LARGEST_RECORD + LARGEST_RECORD / 4)?;
        let header = if self.has_byte_order_mark { BYTE_ORDER_MARK.into() } else { Vec::new() };
        Some(Original { header, before, ..Original::new(syntax, text) })
    }

    fn pop(&mut self) -> Option<Vec<u8>> {
        self.passed += 1;
        let line = self.lines.pop_front()?;
        self.bytes -= cost(&line);
        line
    }
}

fn cost(line: &Option<Vec<u8>>) -> usize {
    LINE_BYTES + line.as_ref().map_or(0, Vec::len)
}
