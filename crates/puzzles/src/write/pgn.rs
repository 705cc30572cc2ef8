//! Writes a row as a PGN game, with its solution as variations.

use plymill_chess::{Mover, printable};
use shakmaty::{Chess, Position};

use super::solution::{self, SanPlay};
use crate::read::make_unique;
use crate::text::{move_number, quoted};
use crate::{Row, Status};

const LINE_WIDTH: usize = 79;
const RESULTS: [&str; 3] = ["1-0", "0-1", "1/2-1/2"];
/// The input's tags that this game has its own of, or makes untrue.
const OUTDATED: [&str; 4] = ["setup", "fen", "plycount", "stipulation"];

pub(super) fn record(row: &Row) -> String {
    let position = solution::position_of(&row.verdict);
    let tags = tags(row);
    let result = tags.iter().find(|tag| tag.0 == "Result").map_or("*", |tag| &tag.1);
    let task = position
        .as_ref()
        .filter(|_| row.verdict.status != Status::Skipped)
        .map(|position| solution::task(row, position.turn()));
    let mut movetext = comment(&Vec::from_iter(task.into_iter().chain(solution::remarks(row))).join(". "));
    if let Some(position) = &position {
        let first = 2 * (position.fullmoves().get() as usize - 1) + usize::from(position.turn().is_black());
        write_moves(&mut movetext, &variations(row, position), first, true);
    }
    let header: String = tags.iter().map(|(name, value)| format!("[{name} {}]\n", quoted(value))).collect();
    let lines = textwrap::Options::new(LINE_WIDTH)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    format!("{header}\n{}\n\n", textwrap::fill(&(movetext + result), lines))
}

fn tags(Row { index, puzzle, verdict }: &Row) -> Vec<(String, String)> {
    let title = puzzle.id.clone().unwrap_or_else(|| format!("Puzzle {index}"));
    let roster = [
        ("Event", &*title),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", "?"),
        ("White", "?"),
        ("Black", "?"),
        ("Result", "*"),
    ];
    let mut own = puzzle.tags.clone();
    let mut tags = Vec::from(roster.map(|(name, usual)| {
        let fits = |tag: &(String, String)| {
            tag.0.eq_ignore_ascii_case(name)
                && (name != "Result" || tag.1 == "*" || RESULTS.contains(&&*tag.1))
        };
        (name.to_owned(), own.iter().position(fits).map_or(usual.to_owned(), |at| own.remove(at).1))
    }));
    let is_solved = !matches!(verdict.status, Status::Skipped | Status::Invalid);
    let stated = own.iter().find(|tag| tag.0.eq_ignore_ascii_case("stipulation") && !tag.1.starts_with('#'));
    let stipulation = if is_solved {
        puzzle.claimed.map(|claim| format!("#{claim}"))
    } else {
        Some(stated.map_or("none".into(), |tag| tag.1.clone()))
    };
    let kinds = Vec::from_iter(verdict.kinds().into_iter().map(|kind| kind.name())).join(" ");
    let ours = [
        ("SetUp", verdict.fen.as_ref().map(|_| "1".to_owned())),
        ("FEN", verdict.fen.clone()),
        ("Stipulation", stipulation),
        ("PuzzleId", puzzle.id.clone()),
        ("PlymillSource", Some(puzzle.source.clone())),
        ("PlymillStatus", Some(verdict.status.name().to_owned())),
        ("PlymillFindings", Some(kinds).filter(|kinds| !kinds.is_empty())),
    ];
    tags.extend(ours.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
    own.retain(|(name, _)| !name.starts_with("Plymill") && !OUTDATED.contains(&&*name.to_ascii_lowercase()));
    tags.extend(own.into_iter().map(|(name, value)| (super::token(&name), value)));
    make_unique(tags.iter_mut().map(|(name, _)| name));
    tags
}

/// No bracket or percent sign is left, since programs take those for commands and tags.
fn comment(text: &str) -> String {
    let text = text.chars().map(printable).collect::<String>();
    format!("{{ {} }} ", text.replace(['{', '['], "(").replace(['}', ']'], ")").replace('%', "％"))
}

/// The keys or the defences, with the row's line as the first at each step.
fn variations(row: &Row, position: &Chess) -> Vec<SanPlay> {
    let mut plays = SanPlay::all(&row.verdict.study, position);
    if row.verdict.mate_in.is_none_or(|mate| mate.mover == Mover::Attacks) {
        plays.retain(|play| !play.is_pass() && !play.is_try());
    }
    let new = |san: &str| SanPlay { san: san.to_owned(), refutes: false, next: Vec::new() };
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
    threats.inspect(|threats| *text += &comment(&format!("threat: {threats}"))).is_some()
}
