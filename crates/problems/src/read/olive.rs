//! Reads one problem of an Olive or YACPDB file.

use plymill_puzzles::Puzzle;
use plymill_puzzles::for_problems::OliveDocument;

use super::composition::Composition;
use super::popeye::language::Language;

use super::task::Intended;
use super::twin::Twinning;

/// The fields of older and newer files that writers know under another name.
const RENAMED: [(&str, &str); 4] = [
    ("authors", "author"),
    ("source.name", "source"),
    ("distinction", "award"),
    ("award.distinction", "award"),
];

pub(super) fn composition(document: &OliveDocument) -> Composition {
    let first = |path| document.all(path).next();
    let mut men = Puzzle::default();
    let mut composition = Composition {
        id: first("id").map(str::to_owned),
        board: document.board(&mut men),
        rejection: men.rejection,
        tags: tags(document),
        intended: first("intended-solutions").map(Intended::read).unwrap_or_default(),
        ..Composition::default()
    };
    document.all("options").for_each(|option| composition.add_option(option));
    composition.add_twins(twins(document));
    composition.set_stipulation(first("stipulation").unwrap_or_default());
    if document.all("keywords").any(|keyword| keyword.eq_ignore_ascii_case("retro")) {
        composition.ignored.push("retro analysis was not applied to castling and en passant".to_owned());
    }
    composition
}

/// In the order of their letters. One that stands under no letter is read as if it had the next.
fn twins(document: &OliveDocument) -> impl Iterator<Item = Twinning> {
    let values = document.0.iter().filter(|value| value.0.split('.').next() == Some("twins"));
    let mut twins = Vec::from_iter(values.map(|(path, text)| {
        let letter = path.strip_prefix("twins.").and_then(|key| key.trim_end_matches(')').parse().ok());
        (letter.filter(char::is_ascii_lowercase), text)
    }));
    twins.sort_by_key(|twin| twin.0.unwrap_or(char::MAX));
    twins.into_iter().map(|(letter, text)| Twinning::of_text(letter, text, Language::English))
}

fn tags(document: &OliveDocument) -> Vec<(String, String)> {
    let mut tags = document.tags();
    tags.retain(|(name, _)| {
        name != "stipulation" && !name.starts_with("twins") && !name.starts_with("source.date.")
    });
    for (name, _) in &mut tags {
        if let Some((_, known)) = RENAMED.iter().find(|renamed| renamed.0 == name) {
            *name = (*known).to_owned();
        }
    }
    let parts =
        ["source.date.year", "source.date.month", "source.date.day"].map(|path| document.all(path).next());
    let date = Vec::from_iter(parts.into_iter().map_while(|part| Some(format!("{:0>2}", part?)))).join("-");
    tags.extend((!date.is_empty()).then(|| ("date".to_owned(), date)));
    tags
}
