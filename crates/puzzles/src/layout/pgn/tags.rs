//! The tags of a game: the standard's seven, Plymill's own, and then the input's.

use super::date;
use crate::layout::token;
use crate::read::make_unique;

const RESULTS: [&str; 3] = ["1-0", "0-1", "1/2-1/2"];
/// The input's tags that this game has its own of, or makes untrue.
const OUTDATED: [&str; 4] = ["setup", "fen", "plycount", "stipulation"];
/// Lichess's. The input's own give way to ours.
const SETTINGS: [&str; 2] = ["StudyName", "Orientation"];
const DATES: [&str; 3] = ["Date", "EventDate", "UTCDate"];

/// `title` is the event, unless the input names one. A `result` that the moves show replaces the input's.
pub fn tags<'a>(
    title: &str,
    input: &[(String, String)],
    ours: impl IntoIterator<Item = (&'a str, Option<String>)>,
    result: Option<&str>,
) -> Vec<(String, String)> {
    let roster = [
        ("Event", title),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", "?"),
        ("White", "?"),
        ("Black", "?"),
        ("Result", "*"),
    ];
    let mut own = input.to_vec();
    let mut tags = Vec::from(roster.map(|(name, usual)| {
        let fits = |tag: &(String, String)| {
            tag.0.eq_ignore_ascii_case(name)
                && (name != "Result" || tag.1 == "*" || RESULTS.contains(&&*tag.1))
        };
        (name.to_owned(), own.iter().position(fits).map_or(usual.to_owned(), |at| own.remove(at).1))
    }));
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

/// A record's source without its folder, which is nobody else's business.
pub fn file_name(source: &str) -> &str {
    source.rsplit(['/', '\\']).next().unwrap_or_default()
}
