//! Plymill's own tags in a row's game.

use shakmaty::{Chess, Position};

use crate::layout::pgn::{file_name, tags};
use crate::write::solution;
use crate::{Row, Status};

pub(super) fn of(row: &Row, study: Option<&str>, position: Option<&Chess>) -> Vec<(String, String)> {
    let Row { index, puzzle, verdict } = row;
    let result = position.and_then(|position| super::result(row, position));
    let title = puzzle.id.clone().unwrap_or_else(|| format!("Puzzle {index}"));
    let is_solved = !matches!(verdict.status, Status::Skipped | Status::Invalid);
    let stated =
        puzzle.tags.iter().find(|tag| tag.0.eq_ignore_ascii_case("stipulation") && !tag.1.starts_with('#'));
    let stipulation = if is_solved {
        puzzle.claimed.map(|claim| format!("#{claim}"))
    } else {
        Some(stated.map_or("none".into(), |tag| tag.1.clone()))
    };
    let kinds = Vec::from_iter(verdict.kinds().into_iter().map(|kind| kind.name())).join(" ");
    let remarks = solution::remarks(row).join(". ");
    let source = file_name(&puzzle.source);
    let ours = [
        ("SetUp", verdict.fen.as_ref().map(|_| "1".to_owned())),
        ("FEN", verdict.fen.clone()),
        ("Stipulation", stipulation),
        ("PuzzleId", puzzle.id.clone()),
        ("StudyName", study.map(str::to_owned)),
        (
            "Orientation",
            position.filter(|_| puzzle.occasion.is_some()).map(|position| position.turn().to_string()),
        ),
        ("PlymillSource", Some(source.to_owned())),
        ("PlymillStatus", Some(verdict.status.name().to_owned())),
        ("PlymillFindings", Some(kinds).filter(|kinds| !kinds.is_empty())),
        (
            "PlymillRemarks",
            Some(remarks.replace(&puzzle.source, source)).filter(|remarks| !remarks.is_empty()),
        ),
        ("PlymillThemes", verdict.grade.as_ref().map(solution::theme_names)),
        ("PlymillDifficulty", verdict.grade.as_ref().map(|grade| grade.difficulty.to_string())),
        ("PlymillPlayed", puzzle.played().map(|played| played.uci.clone())),
        ("PlymillMissed", puzzle.played().map(|played| played.missed.to_string())),
    ];
    tags(&title, &puzzle.tags, ours, result)
}
