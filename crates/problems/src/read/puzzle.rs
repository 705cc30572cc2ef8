//! Takes a record that the reader of puzzles has read: a line of EPD, a PGN game or a row of a table.

use plymill_puzzles::{Puzzle, Rejection};

use super::composition::{Composition, condition};
use super::task::{Intended, Task};
use super::twin::{Twinning, split_twins};

/// The name that writers know for a tag, if they know one.
pub(super) fn known_tag(name: &str) -> Option<&'static str> {
    Some(match &*name.trim().to_lowercase() {
        "author" | "authors" | "composer" | "autor" | "auteur" => "author",
        "source" | "origin" | "quelle" => "source",
        "date" | "year" => "date",
        "award" | "distinction" | "auszeichnung" | "prix" => "award",
        "title" | "titel" | "titre" => "title",
        _ => return None,
    })
}

/// Twins may have a tag of their own, or follow the stipulation in a title.
fn twins_in<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let (before, twins) = split_twins(value);
    (!twins.is_empty() && (name.eq_ignore_ascii_case("twins") || Task::find(before).is_some()))
        .then_some(twins)
}

/// A tag that states the stipulation comes before the one that the reader has added from any other claim.
pub(super) fn composition(puzzle: Puzzle) -> Composition {
    let mut composition =
        Composition { id: puzzle.id.clone(), rejection: puzzle.rejection.clone(), ..Composition::default() };
    match puzzle.first_move {
        None => composition.set_fen(&puzzle.fen),
        Some(_) => match puzzle.admit() {
            Ok(admitted) => composition.set_fen(&admitted.fen),
            Err(refused) => composition.reject(refused.rejection),
        },
    }
    if let Some(Rejection::Invalid(_)) = puzzle.rejection {
        composition.rejection = puzzle.rejection;
    }
    let twins = puzzle.tags.iter().find_map(|(name, value)| twins_in(name, value)).unwrap_or_default();
    composition.add_twins(Twinning::all_in(twins, composition.language));
    for (name, value) in puzzle.tags {
        match &*name.to_ascii_lowercase().replace(['-', '_', ' '], "") {
            "stip" | "stipulation" if composition.task.is_none() && value.trim() != "?" => {
                composition.set_stipulation(&value)
            }
            "stip" | "stipulation" => {}
            "intended" | "intendedsolutions" => composition.intended = Intended::read(&value),
            "condition" | "conditions" if !value.trim().is_empty() => {
                composition.reject(condition(&value));
            }
            _ => match known_tag(&name) {
                Some(_) if value.starts_with('?') => {}
                Some(known) => composition.add_tag(known, value.trim_end_matches(".??")),
                None => composition.tags.push((name, value)),
            },
        }
    }
    composition
}
