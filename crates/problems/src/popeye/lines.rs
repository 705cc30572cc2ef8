//! The solutions of help and series play, one to a line.

use plymill_chess::{Unopposed, UnopposedPlay, pass};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess};

use super::notation::Words;
use super::tree::endings;

/// Shortest first, as Popeye has them.
pub(super) fn solutions<'a>(
    words: &Words,
    start: &Chess,
    play: UnopposedPlay,
    lines: impl Iterator<Item = &'a Vec<UciMove>>,
) -> String {
    numbered(words, start, play, lines, skipped_plies(play))
}

/// The solutions in which the side that begins does without its first move, or without its whole series.
pub(super) fn set_play(words: &Words, start: &Chess, play: UnopposedPlay, found: &[Vec<UciMove>]) -> String {
    let Some(passed) = pass(start) else { return String::new() };
    let (plies, lines) = match play.genre {
        Unopposed::Help => (play.plies - 1, found.to_vec()),
        Unopposed::Series => return String::new(),
        Unopposed::SeriesHelp => (
            1,
            endings(&passed, play.aim).map(|played| vec![played.to_uci(CastlingMode::Standard)]).collect(),
        ),
    };
    let rest = UnopposedPlay { genre: Unopposed::Help, plies, ..play };
    numbered(words, &passed, rest, lines.iter(), skipped_plies(play) + 1)
}

/// A helpmate of an odd length begins with the second half of a move.
fn skipped_plies(play: UnopposedPlay) -> usize {
    usize::from(play.genre == Unopposed::Help && play.starter_finishes())
}

fn numbered<'a>(
    words: &Words,
    start: &Chess,
    play: UnopposedPlay,
    lines: impl Iterator<Item = &'a Vec<UciMove>>,
    skipped: usize,
) -> String {
    let mut lines = Vec::from_iter(lines.filter_map(|line| play.replay_solution(start, line)));
    lines.sort_by_key(Vec::len);
    let mut text = String::new();
    for line in lines {
        text += ["", "  1...", "  1...  ..."][skipped];
        for (at, (position, played)) in line.iter().enumerate() {
            let is_last = at + 1 == line.len();
            let number = match play.genre {
                Unopposed::Help => Some(at + skipped).filter(|ply| ply.is_multiple_of(2)).map(|ply| ply / 2),
                Unopposed::SeriesHelp if is_last => None,
                Unopposed::Series | Unopposed::SeriesHelp => Some(at),
            };
            text.extend((at > 0).then_some(' '));
            text.extend(number.map(|number| format!("{:3}.", number + 1)));
            text += &words.long(position, *played, is_last.then_some(play.aim));
        }
        text.push('\n');
    }
    text
}
