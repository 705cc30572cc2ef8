//! Tells an input's format from its first lines, reading no further than it must.

use plymill_chess::excerpt;

use super::lines::{Lines, NumberedLine};
use super::popeye::{self, Cue, Cues};
use super::prose::{self, Prose};
use super::table::{Head, Table};
use super::{InputFormat, ReadOptions, Unreadable, epd, fen, olive, pgn};

/// How many lines of other text, besides comments and empty lines, may precede the first record.
const LONGEST_PREAMBLE: usize = 1000;

pub(super) enum Layout {
    /// Every line is a record or a comment.
    Epd,
    Prose(Box<Prose>),
    Table(Box<Table>),
    Pgn,
    Olive,
    /// Only among composed problems.
    Popeye,
}

/// Leaves in `lines` every line that may belong to a record.
pub(super) fn layout(
    lines: &mut Lines,
    options: &ReadOptions,
    starts_position: fn(&str) -> bool,
) -> Result<Layout, Unreadable> {
    if options.format == Some(InputFormat::Epd) {
        return Ok(Layout::Epd);
    }
    let mut scan = Scan {
        options,
        starts_position,
        cues: Cues::default(),
        above: Vec::new(),
        heads: Head::all(options),
    };
    let layout = scan.run(lines)?;
    scan.above.into_iter().rev().for_each(|line| lines.put_back(Ok(line)));
    Ok(layout)
}

struct Scan<'a> {
    options: &'a ReadOptions,
    starts_position: fn(&str) -> bool,
    cues: Cues,
    above: Vec<NumberedLine>,
    heads: Vec<Head<'a>>,
}

impl Scan<'_> {
    fn run(&mut self, lines: &mut Lines) -> Result<Layout, Unreadable> {
        let mut text_lines = 0;
        while text_lines <= LONGEST_PREAMBLE {
            let Some(line) = lines.next().transpose()? else { break };
            let is_blank = |line: &NumberedLine| line.text.trim().is_empty() && !line.too_long;
            if is_blank(&line) && self.above.last().is_none_or(is_blank) {
                continue;
            }
            let has_position = prose::find_position(&line.text).is_some();
            if let Some(layout) = self.layout_of(&line, has_position, lines)? {
                self.above.push(line);
                return Ok(layout);
            }
            let may_be_task =
                line.text.len() < 6 || self.options.as_problems && line.text.trim_start().starts_with('#');
            if has_position || line.too_long || epd::holds_record(&line.text) || may_be_task {
                text_lines += 1;
                self.above.push(line);
            }
        }
        self.without_position(lines)
    }

    /// `None` if the line does not show it.
    fn layout_of(
        &mut self,
        line: &NumberedLine,
        has_position: bool,
        lines: &Lines,
    ) -> Result<Option<Layout>, Unreadable> {
        let format = self.options.format;
        let may_be = |wanted| format.is_none_or(|chosen| chosen == wanted);
        let has_pieces = line.text.get(..10).is_some_and(|start| start.eq_ignore_ascii_case("algebraic:"));
        if self.is_popeye(&line.text) {
            return if self.options.as_problems { Ok(Some(Layout::Popeye)) } else { Err(Unreadable::Popeye) };
        } else if may_be(InputFormat::Pgn) && pgn::leading_tag(&line.text).is_some() {
            return Ok(Some(Layout::Pgn));
        } else if may_be(InputFormat::Olive)
            && (has_pieces || format.is_some() && olive::starts_document(&line.text))
        {
            return Ok(Some(Layout::Olive));
        } else if may_be(InputFormat::Text) && (self.starts_position)(&line.text) {
            return Ok(Some(Layout::Prose(Box::default())));
        } else if !has_position && !fen::has_board(&line.text) {
            self.heads.iter_mut().for_each(|head| head.note(line));
            return Ok(None);
        }
        for head in &mut self.heads {
            if let Some(table) = head.table(line, &mut self.above, lines)? {
                return Ok(Some(Layout::Table(Box::new(table))));
            }
        }
        // A table may have a single column.
        let may_be_prose = may_be(InputFormat::Text) || !self.heads.is_empty();
        Ok((has_position && may_be_prose).then(|| Layout::Prose(Box::default())))
    }

    /// Among puzzles, a FEN that can be solved outranks all but Popeye's frame.
    fn is_popeye(&mut self, line: &str) -> bool {
        if self.options.format.is_none() {
            self.cues.watch(line);
        }
        let has_board_alone =
            || fen::board_start(line).is_some_and(|at| fen::split_fields(&line[at..]).0.len() == 1);
        self.cues.seen().is_some_and(|cue| {
            cue == Cue::Frame || self.options.as_problems || self.options.mate.is_none() && has_board_alone()
        })
    }

    fn without_position(&mut self, lines: &Lines) -> Result<Layout, Unreadable> {
        for head in &mut self.heads {
            if let Some(table) = head.empty_table(&mut self.above, lines)? {
                return Ok(Layout::Table(Box::new(table)));
            }
        }
        match self.above.iter().find(|line| epd::holds_record(&line.text)) {
            _ if lines.has_had_nul => Err(Unreadable::Binary),
            _ if self.cues.seen().is_some() => Err(Unreadable::Popeye),
            _ if self.above.iter().any(|line| popeye::lists_pieces(&line.text))
                && !self.options.as_problems =>
            {
                Err(Unreadable::PieceList)
            }
            Some(first) if !self.above.iter().any(|line| line.too_long) => {
                Err(Unreadable::NoPositions(first.number, excerpt(&first.text)))
            }
            _ => Ok(Layout::Epd),
        }
    }
}
