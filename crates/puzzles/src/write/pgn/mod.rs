//! Writes a row as a PGN game, with its solution as variations.

mod comments;
mod tags;

use plymill_chess::{Mover, after_line};
use plymill_tree::Play;
use shakmaty::{Chess, Position};

use super::solution;
use crate::layout::pgn::{SanPlay, game, own_comment};
use crate::text::plies_before;
use crate::{Row, Status};

/// Pupils see the comments, so what is wrong with a puzzle stands only in the tags.
pub(super) fn record(row: &Row, title: Option<&str>) -> String {
    let position = solution::position_of(&row.verdict);
    let tags = tags::of(row, title, position.as_ref());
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
    let mut comments = own_comment(&remarks.join(". "));
    comments += &comments::restore(&row.puzzle, position.as_ref(), &mut plays);
    game(&tags, comments, &plays, position.as_ref().map_or(0, plies_before))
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
