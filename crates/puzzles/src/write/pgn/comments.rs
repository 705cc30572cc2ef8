//! Puts each of the input's comments back after its move.

use shakmaty::Chess;

use crate::layout::pgn::{SanPlay, THREAT, kept_comment};
use crate::read::movetext_of;
use crate::text::{move_number, plies_before};
use crate::write::solution::line_in_san;
use crate::{Puzzle, StoredLine, Syntax};

const MOST_MOVES_NAMED: usize = 6;

/// Gives each of the input's comments to its move, and returns those that come before any.
/// One about a move that is not among the `plays` goes to the last that is, and names the moves that follow.
pub(super) fn restore(puzzle: &Puzzle, position: Option<&Chess>, plays: &mut [SanPlay]) -> String {
    let Some(original) = puzzle.original.as_ref().filter(|original| original.syntax == Syntax::Pgn) else {
        return String::new();
    };
    let movetext = movetext_of(&original.text);
    let early = usize::from(puzzle.first_move.is_some());
    let written = Vec::from_iter(
        movetext.lines.iter().map(|line| line.moves.get(early..).unwrap_or_default().to_vec()),
    );
    let lines = position.map_or_else(Vec::new, |position| {
        let in_san = |line: StoredLine| line_in_san(&line.in_uci(), position);
        StoredLine::replay_all(position, &written).into_iter().map(in_san).collect()
    });
    let first_ply = position.map_or(0, plies_before);
    let is_ours = puzzle.tags.iter().any(|tag| tag.0 == "PlymillStatus");
    let mut introduction = String::new();
    for comment in movetext.comments.iter().skip(is_ours.into()) {
        let text = comment.text.trim();
        if text.is_empty() || is_ours && text.starts_with(THREAT) {
            continue;
        }
        let plies = comment.plies.saturating_sub(early);
        let (mut level, mut target, mut found) = (&mut *plays, &mut introduction, 0);
        for san in lines.get(comment.line).into_iter().flatten().take(plies) {
            let Some(at) = level.iter().position(|play| play.san == *san) else { break };
            let SanPlay { next, comments, .. } = &mut level[at];
            (level, target, found) = (next, comments, found + 1);
        }
        *target += &match &written[comment.line][found..plies] {
            [] => kept_comment(text),
            [.., last] if plies - found > MOST_MOVES_NAMED => {
                kept_comment(&format!("After {}{last}: {text}", move_number(first_ply + plies - 1)))
            }
            moves => {
                kept_comment(&format!("After {}{}: {text}", move_number(first_ply + found), moves.join(" ")))
            }
        };
    }
    introduction
}
