//! Tells an input's format from its first lines, reading no further than it must.

use super::cells::{SEPARATORS, Splitter};
use super::lichess::{Columns, Table, plain_name};
use super::lines::{Line, Lines};
use super::{Unreadable, epd};
use crate::text::excerpt;

/// How many lines of other text, besides comments, may precede the first header or position.
const LONGEST_PREAMBLE: usize = 100;

pub(super) enum Layout {
    Epd,
    Lichess(Table),
}

/// Leaves in `lines` every line that may be a record.
pub(super) fn layout(lines: &mut Lines) -> Result<Layout, Unreadable> {
    let mut head = Vec::new();
    let layout = scan(lines, &mut head)?;
    for line in head.into_iter().rev() {
        lines.put_back(Ok(line));
    }
    Ok(layout)
}

fn scan(lines: &mut Lines, head: &mut Vec<Line>) -> Result<Layout, Unreadable> {
    let mut splitters = Vec::from(SEPARATORS.map(Splitter::new));
    let mut foreign_header = None;
    while head.len() <= LONGEST_PREAMBLE {
        let Some(line) = lines.next().transpose()? else { break };
        if line.text.trim().is_empty() && !line.too_long {
            continue;
        }
        let mut names_fen_column = false;
        for index in 0..splitters.len() {
            let cells = splitters[index].split(&line.text).unwrap_or_default();
            names_fen_column |= cells.len() > 1 && cells.iter().any(|cell| plain_name(cell) == "fen");
            let columns = if let Some(header) = Columns::from_header(&cells) {
                // What stands above a header is a title, unless it holds a position.
                head.retain(|above| above.too_long || epd::has_board(&above.text));
                header.map_err(|name| Unreadable::RepeatedColumn(line.number, name))?
            } else if foreign_header.is_none() && Columns::fit_standard(&cells) {
                // Without a header, only its few cells tell a title from a damaged row.
                let titles = head.iter().take_while(|above| is_title(above, &mut splitters[index])).count();
                head.drain(..titles);
                head.push(line);
                Columns::standard()
            } else {
                continue;
            };
            return Ok(Layout::Lichess(Table::new(splitters.swap_remove(index), columns)));
        }
        if !epd::holds_record(&line.text) && !line.too_long {
            continue;
        }
        if epd::has_board(&line.text) {
            if let Some(error) = foreign_header {
                return Err(error);
            }
            if epd::starts_with_board(&line.text) {
                head.push(line);
                return Ok(Layout::Epd);
            }
        }
        refuse_other_formats(&line.text)?;
        if names_fen_column {
            foreign_header = Some(unknown_columns(&line));
        }
        head.push(line);
    }
    foreign_header.map_or_else(|| without_sound_record(head), Err)
}

fn is_title(line: &Line, splitter: &mut Splitter) -> bool {
    let cells = splitter.split(&line.text).unwrap_or_default();
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    filled < 3 && !line.too_long && !epd::has_board(&line.text)
}

fn refuse_other_formats(text: &str) -> Result<(), Unreadable> {
    let text = text.trim();
    let pgn_tag = text.strip_prefix('[').and_then(|tag| tag.split_once(" \""));
    if text.contains('\0') {
        Err(Unreadable::Binary)
    } else if pgn_tag.is_some_and(|(name, _)| name.chars().all(char::is_alphanumeric)) && text.ends_with(']')
    {
        Err(Unreadable::Unsupported("PGN"))
    } else if text.starts_with("algebraic:") {
        Err(Unreadable::Unsupported("an Olive file"))
    } else {
        Ok(())
    }
}

/// Decides about an input whose head has neither a header nor a line that starts with a board.
fn without_sound_record(head: &[Line]) -> Result<Layout, Unreadable> {
    let is_damaged_record = |line: &Line| line.too_long || epd::starts_with_ranks(&line.text);
    if let Some(line) = head.iter().find(|line| epd::has_board(&line.text)) {
        Err(unknown_columns(line))
    } else if let Some(first) = head.first().filter(|_| !head.iter().any(is_damaged_record)) {
        Err(Unreadable::NoPositions(first.number, excerpt(&first.text)))
    } else {
        Ok(Layout::Epd)
    }
}

fn unknown_columns(line: &Line) -> Unreadable {
    Unreadable::UnknownColumns(line.number, excerpt(&line.text))
}
