//! Writes a row as a PGN game, with its solution as variations.

mod comments;
mod date;
mod tags;

use plymill_chess::{Mover, after_line};
use plymill_tree::Play;
use shakmaty::{Chess, Position};

use super::solution::{self, SanPlay};
use crate::text::{move_number, plies_before, quoted};
use crate::{Row, Status};

const LINE_WIDTH: usize = 79;

/// Pupils see the comments, so what is wrong with a puzzle stands only in the tags.
pub(super) fn record(row: &Row, title: Option<&str>) -> String {
    let position = solution::position_of(&row.verdict);
    let tags = tags::of(row, title, position.as_ref());
    let result = tags.iter().find(|tag| tag.0 == "Result").map_or("*", |tag| &tag.1);
    let task = position
        .as_ref()
        .filter(|_| row.verdict.status != Status::Skipped)
        .map(|position| solution::task(row, position.turn()));
    let mut plays = position.as_ref().map(|position| variations(row, position)).unwrap_or_default();
    let mut remarks = Vec::from_iter(task);
    if position.as_ref().is_some_and(|position| lacks_defences(&row.verdict.study, position)) {
        remarks.push(
            "To keep within the limit on its length, only the defences that parry a threat are shown".into(),
        );
    }
    let mut movetext = comments::own(&remarks.join(". "));
    movetext += &comments::restore(&row.puzzle, position.as_ref(), &mut plays);
    write_moves(&mut movetext, &plays, position.as_ref().map_or(0, plies_before), true);
    let header: String = tags.iter().map(|(name, value)| format!("[{name} {}]\n", quoted(value))).collect();
    let lines = textwrap::Options::new(LINE_WIDTH)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    format!("{header}\n{}\n\n", textwrap::fill(&(movetext + result), lines).replace(comments::GLUE, " "))
}

/// `None` unless the main line ends the game.
fn result(row: &Row, start: &Chess) -> Option<&'static str> {
    let end = after_line(start, &row.verdict.line)?;
    let winner = end.turn().fold_wb("0-1", "1-0");
    end.legal_moves().is_empty().then_some(if end.is_check() { winner } else { "1/2-1/2" })
}

/// Whether some threat stands for the defences that do not parry it.
fn lacks_defences(plays: &[Play], position: &Chess) -> bool {
    plays.iter().filter(|play| !play.is_pass() && !play.next.iter().any(|reply| reply.refutes)).any(|play| {
        play.after(position).is_some_and(|next| {
            let has_threat = play.next.iter().any(Play::is_pass);
            has_threat && play.next.len() <= next.legal_moves().len() || lacks_defences(&play.next, &next)
        })
    })
}

/// The keys or the defences, with the row's line as the first at each step.
fn variations(row: &Row, position: &Chess) -> Vec<SanPlay> {
    let mut plays = SanPlay::all(&row.verdict.study, position);
    if row.verdict.mate_in.is_none_or(|mate| mate.mover == Mover::Attacks) {
        plays.retain(|play| !play.is_pass() && !play.is_try());
    }
    let new = |san: &str| SanPlay { san: san.to_owned(), ..SanPlay::default() };
    if plays.is_empty() {
        plays.extend(row.verdict.keys.iter().map(|key| new(&key.san)));
    }
    let mut level = &mut plays;
    for san in solution::line_in_san(&row.verdict.line, position) {
        let play =
            level.iter().position(|play| play.san == san).map_or_else(|| new(&san), |at| level.remove(at));
        level.insert(0, play);
        level = &mut level[0].next;
    }
    plays
}

fn write_moves(text: &mut String, plays: &[SanPlay], ply: usize, needs_number: bool) {
    let mut plays = plays.iter().filter(|play| !play.is_pass());
    let Some(main) = plays.next() else { return };
    let mut is_interrupted = write_move(text, main, ply, needs_number);
    for other in plays {
        text.push('(');
        let has_comment = write_move(text, other, ply, true);
        write_moves(text, &other.next, ply + 1, has_comment);
        text.pop();
        *text += ") ";
        is_interrupted = true;
    }
    write_moves(text, &main.next, ply + 1, is_interrupted);
}

/// Says whether a comment follows the move.
fn write_move(text: &mut String, play: &SanPlay, ply: usize, needs_number: bool) -> bool {
    if needs_number || ply.is_multiple_of(2) {
        *text += &format!("{} ", move_number(ply));
    }
    *text += &format!("{} ", play.san);
    let threat = play.next.iter().find(|reply| reply.is_pass());
    let threats =
        threat.map(|threat| Vec::from_iter(threat.next.iter().map(|attack| attack.san.as_str())).join(", "));
    text.extend(threats.iter().map(|threats| comments::own(&format!("{} {threats}", comments::THREAT))));
    *text += &play.comments;
    threats.is_some() || !play.comments.is_empty()
}
