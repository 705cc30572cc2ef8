//! Writes a row as an EPD line with the standard's opcodes.

use plymill_chess::{MateIn, Mover, printable};
use shakmaty::Position;

use super::solution;
use crate::Row;
use crate::read::{is_comment_opcode, make_unique};
use crate::text::quoted;

/// The opcodes that give the result, or that other programs read as moves. The input's own get a prefix.
const RESERVED: [&str; 13] =
    ["acn", "acs", "am", "bm", "ce", "claim", "dm", "fmvn", "hmvc", "id", "pm", "pv", "sm"];

pub(super) fn record(row: &Row) -> String {
    let Row { puzzle, verdict, .. } = row;
    let remarks = solution::remarks(row).join("; ");
    let Some((position, fen)) = solution::position_of(verdict).zip(verdict.fen.as_ref()) else {
        let line = format!("# {}: {remarks}", puzzle.id.as_deref().unwrap_or(&puzzle.source));
        return line.chars().map(printable).chain(['\n']).collect();
    };
    let spaced = |moves: Vec<String>| (!moves.is_empty()).then(|| moves.join(" "));
    let fastest = verdict.keys.iter().map(|key| key.mate_in).min();
    let keys = |is_fastest| {
        let keys = verdict.keys.iter().filter(|key| (Some(key.mate_in) == fastest) == is_fastest);
        spaced(keys.map(|key| key.san.clone()).collect())
    };
    let results = [
        ("dm", verdict.mate_in.map(|mate| mate.to_string())),
        ("bm", keys(true)),
        ("pv", spaced(solution::line_in_san(&verdict.line, &position))),
        ("ce", verdict.mate_in.map(|mate| score(mate).to_string())),
        ("acn", Some(verdict.nodes.to_string())),
        ("hmvc", Some(position.halfmoves().to_string())),
        ("fmvn", Some(position.fullmoves().to_string())),
        ("id", puzzle.id.as_deref().map(quoted)),
        ("Claim", puzzle.claimed.map(|mate| mate.to_string())),
        ("SlowerKeys", keys(false).as_deref().map(quoted)),
        ("Status", Some(quoted(verdict.status.name()))),
        ("Themes", verdict.grade.as_ref().map(|grade| quoted(&solution::theme_names(grade)))),
        ("Difficulty", verdict.grade.as_ref().map(|grade| grade.difficulty.to_string())),
        ("Played", puzzle.played().map(|played| quoted(&played.uci))),
        ("Missed", puzzle.played().map(|played| quoted(&played.missed.to_string()))),
        ("Remarks", (!remarks.is_empty()).then(|| quoted(&remarks))),
    ];
    let mut operations = Vec::from_iter(
        results.into_iter().filter_map(|(opcode, operand)| Some((opcode.to_owned(), operand?))),
    );
    for (name, value) in &puzzle.tags {
        let lower = name.to_ascii_lowercase();
        let name = crate::layout::token(name);
        let is_reserved = RESERVED.contains(&&*lower) || lower.starts_with("dm");
        operations.push((if is_reserved { format!("Input_{name}") } else { name }, operand(&lower, value)));
    }
    make_unique(operations.iter_mut().map(|(opcode, _)| opcode));
    let operations: String = operations
        .iter()
        .map(|(opcode, operand)| format!(" {};", format!("{opcode} {operand}").trim_end()))
        .collect();
    format!("{}{operations}\n", Vec::from_iter(fen.split(' ').take(4)).join(" "))
}

/// A number is bare, unless the standard wants a string there, or reading it as a number would change it.
fn operand(opcode: &str, value: &str) -> String {
    let is_string = is_comment_opcode(opcode) || matches!(opcode, "eco" | "nic");
    let is_plain = |number: f64| number.is_finite() && number.to_string() == value;
    let is_number =
        value.parse().is_ok_and(is_plain) || value.parse().is_ok_and(|count: u64| count.to_string() == value);
    if !is_string && (is_number || value.is_empty()) { value.to_owned() } else { quoted(value) }
}

/// A mate scores 32767 less its plies, and the negative of that for the side that is mated.
fn score(mate: MateIn) -> i32 {
    let moves = mate.moves.get().min(1000) as i32;
    match mate.mover {
        Mover::Attacks => 32767 - (2 * moves - 1),
        Mover::GetsMated => -(32767 - 2 * moves),
    }
}
