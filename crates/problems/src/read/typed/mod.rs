//! Reads positions among other text: FENs, EPD, Forsyth's notation and lists of pieces.
//!
//! The lines around a position give its stipulation, its twins and its title.

mod caption;
pub(super) mod forsyth;
mod list;
mod word;

use plymill_puzzles::for_problems::{Lines, NumberedLine, PositionInLine, too_large, unreadable_from_here};

use super::composition::Composition;
use super::puzzle;
use super::task::Task;
use caption::{Caption, Note};
use list::List;
pub(super) use word::starts_list;

/// Of the text above a position, of a list of pieces, and of the text below.
const MOST_LINES: usize = 250;

pub(super) struct Typed {
    lines: Box<Lines>,
    /// The paragraph before the next position, and a stipulation further up that no position has had yet.
    above: Vec<Note>,
    /// A stipulation that stood alone above an earlier position. It holds for those that state none.
    heading: Option<Task>,
    /// The last stipulation stood above its position.
    states_above: bool,
}

fn has_position(line: &str) -> bool {
    PositionInLine::find(line).is_some() || starts_list(line)
}

impl Typed {
    pub(super) fn new(lines: Box<Lines>) -> Self {
        Self { lines, above: Vec::new(), heading: None, states_above: false }
    }

    /// With the number of its line.
    pub(super) fn next(&mut self) -> Option<(u64, Composition)> {
        let mut is_after_gap = false;
        loop {
            let number = self.lines.next_number();
            let line = match self.lines.next()? {
                Ok(line) if line.too_long => {
                    return Some((number, Composition::invalid(too_large("problem"))));
                }
                Ok(line) => line,
                Err(error) => return Some((number, Composition::invalid(unreadable_from_here(&error)))),
            };
            if let Some(composition) = self.record(&line) {
                if composition.is_sound() {
                    self.lines.note_record();
                }
                return Some((number, composition));
            }
            match Note::read(&line.text) {
                Note::Blank => is_after_gap = true,
                Note::Twins(_) => {
                    return Some((number, Composition::invalid("this twin follows no position".to_owned())));
                }
                note => {
                    if std::mem::take(&mut is_after_gap) || self.above.len() > MOST_LINES {
                        let stated = self.above.drain(..).rfind(Note::states_task);
                        self.above.extend(stated);
                    }
                    self.above.push(note);
                }
            }
        }
    }

    /// `None` for a line without a position.
    fn record(&mut self, line: &NumberedLine) -> Option<Composition> {
        let (mut composition, beside, is_whole) = match PositionInLine::find(&line.text) {
            Some(PositionInLine { puzzle, is_bare, before, after }) => {
                let composition = puzzle::composition(puzzle);
                let is_whole = !is_bare && composition.task.is_some();
                (composition, vec![before, after], is_whole)
            }
            None if starts_list(&line.text) => {
                let (composition, beside) = self.list(&line.text);
                (composition, beside, false)
            }
            None => return None,
        };
        let above = std::mem::take(&mut self.above);
        let mut caption = Caption::default();
        beside.iter().for_each(|text| caption.take(Note::beside_position(text)));
        // EPD has all on its line. Waiting for the next would hold up those that come through a pipe one at a time.
        if !is_whole {
            let stated_above = above.iter().rev().find_map(Note::task);
            let below = self.below(caption.task.is_some(), stated_above.is_some());
            below.into_iter().for_each(|note| caption.take(note));
            match (&caption.task, stated_above) {
                (Some(_), _) => self.states_above = false,
                (None, Some(found)) => {
                    self.states_above = true;
                    self.heading = found.others.is_empty().then(|| found.task.clone());
                }
                (None, None) => {}
            }
            caption.take_above(above);
        }
        caption.complete(&mut composition, self.heading.as_ref());
        Some(composition)
    }

    /// The men, and the text on their lines.
    fn list(&mut self, first: &str) -> (Composition, Vec<String>) {
        let mut list = List::default();
        let mut beside = Vec::from(list.add(first));
        for _ in 0..MOST_LINES {
            let is_gap = |line: &NumberedLine| line.text.trim().is_empty() && !list.has_both_sides();
            let ends = |line: &NumberedLine| line.too_long || !is_gap(line) && !list.goes_on_in(&line.text);
            let Some(line) = self.lines.next_unless(ends) else { break };
            beside.extend(list.add(&line.text));
        }
        (list.into_composition(), beside)
    }

    /// The lines that belong to the position above them. The others are left for the next.
    fn below(&mut self, is_stated: bool, is_stated_above: bool) -> Vec<Note> {
        let ends = |line: &NumberedLine| line.too_long || has_position(&line.text);
        let mut lines: Vec<_> =
            std::iter::from_fn(|| self.lines.next_unless(ends)).take(MOST_LINES).collect();
        let mut notes = Vec::from_iter(lines.iter().map(|line| Note::read(&line.text)));
        let is_blank = |note: &Note| matches!(note, Note::Blank);
        let is_last = self.lines.is_at_end();
        let paragraph = notes.iter().position(is_blank).or(is_last.then_some(notes.len()));
        let task = notes.iter().position(Note::states_task).filter(|&at| {
            let is_near_next = !is_last && !notes[at..].iter().any(is_blank);
            let is_near = paragraph.is_none_or(|end| at < end);
            let is_due =
                !is_stated && !is_stated_above && (is_last || !self.states_above || self.heading.is_none());
            if is_near == is_near_next { is_due } else { is_near && !is_stated }
        });
        let twins = notes.iter().rposition(|note| matches!(note, Note::Twins(_)));
        let last = task.max(twins).map_or(0, |at| at + 1);
        let mut own = last.max(paragraph.unwrap_or(0));
        if task.is_none()
            && let Some(other) = notes[last..own].iter().position(Note::states_task)
        {
            own = last + other;
        }
        lines.drain(own..).rev().for_each(|line| self.lines.put_back(Ok(line)));
        notes.truncate(own);
        notes
    }
}

/// A position that is given alone, as on the command line.
pub(super) fn only_position(text: &str) -> Composition {
    let mut typed = Typed::new(Box::new(Lines::of_stream(std::io::Cursor::new(text.to_owned()))));
    match (typed.next(), typed.next()) {
        (Some((_, composition)), None) => composition,
        (Some(_), Some(_)) => {
            Composition::invalid("there is more than one position; put them in a file".to_owned())
        }
        (None, _) => Composition::invalid(format!(
            "{} is neither a FEN nor a list of pieces",
            plymill_chess::excerpt(text)
        )),
    }
}
