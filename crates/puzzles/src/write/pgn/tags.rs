//! The tags of a row's game: the standard's seven, Plymill's own, and then the input's.

use shakmaty::{Chess, Position};

use super::date;
use crate::read::make_unique;
use crate::write::{solution, token};
use crate::{Row, Status};

const RESULTS: [&str; 3] = ["1-0", "0-1", "1/2-1/2"];
/// The input's tags that this game has its own of, or makes untrue.
const OUTDATED: [&str; 4] = ["setup", "fen", "plycount", "stipulation"];
/// Lichess's. The input's own give way to ours.
const SETTINGS: [&str; 2] = ["StudyName", "Orientation"];
const DATES: [&str; 3] = ["Date", "EventDate", "UTCDate"];

/// A result that the moves show replaces the input's.
pub(super) fn of(row: &Row, study: Option<&str>, position: Option<&Chess>) -> Vec<(String, String)> {
    let Row { index, puzzle, verdict } = row;
    let result = position.and_then(|position| super::result(row, position));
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
    let remarks = solution::remarks(row).join(". ");
    let source = puzzle.source.rsplit(['/', '\\']).next().unwrap_or_default();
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
    tags.extend(ours.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
    own.retain(|(name, _)| !(SETTINGS.contains(&&**name) && tags.iter().any(|tag| tag.0 == *name)));
    own.retain(|(name, _)| !name.starts_with("Plymill") && !OUTDATED.contains(&&*name.to_ascii_lowercase()));
    tags.extend(own.into_iter().map(|(name, value)| (token(&name), value)));
    let mut texts = Vec::new();
    for (name, value) in &mut tags {
        if name == "Result"
            && let Some(result) = result
        {
            *value = result.to_owned();
        } else if DATES.iter().any(|date| name.eq_ignore_ascii_case(date)) {
            let (date, is_whole) = date::standard(value);
            let text = std::mem::replace(value, date);
            texts.extend((!is_whole).then(|| (format!("{name}Text"), text)));
        }
    }
    tags.extend(texts);
    make_unique(tags.iter_mut().map(|(name, _)| name));
    tags
}
