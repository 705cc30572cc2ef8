//! Names the game or the composer that a puzzle comes from.

use crate::Puzzle;
use crate::read::known_value;

const COMPOSERS: [&str; 3] = ["authors", "author", "composer"];

/// Such as "Morphy, Paul" and "New York Clipper, 1856".
pub(super) struct Caption {
    /// The players or the composer, or else whatever names the record.
    pub who: String,
    pub occasion: String,
}

impl Caption {
    pub(super) fn of(puzzle: &Puzzle) -> Self {
        let tag = |name: &str| known_value(&puzzle.tags, name);
        let players = tag("White").zip(tag("Black")).map(|(white, black)| format!("{white} – {black}"));
        let title =
            ["title", "ChapterName"].into_iter().find_map(tag).or(puzzle.id.as_deref()).or(tag("White"));
        let who =
            COMPOSERS.into_iter().find_map(tag).map(str::to_owned).or(players).or(title.map(str::to_owned));
        let place = ["source.name", "source", "Event"].into_iter().find_map(tag);
        // Lichess ends the name of a tournament with its address.
        let place = place.and_then(|place| place.split(" https://").next());
        let date =
            ["source.date.year", "Date", "UTCDate", "year"].into_iter().filter_map(tag).find_map(year_in);
        let date = date.filter(|year| !place.is_some_and(|place| place.contains(year)));
        let occasion = Vec::from_iter(place.into_iter().chain(date)).join(", ");
        match who {
            Some(who) => Self { who, occasion },
            None => Self { who: occasion, occasion: String::new() },
        }
    }
}

impl Puzzle {
    /// What a list calls it: the words of its caption, or else its place in the input.
    pub fn title(&self) -> String {
        let Caption { who, occasion } = Caption::of(self);
        match (who.is_empty(), occasion.is_empty()) {
            (true, _) => self.source.clone(),
            (false, true) => who,
            (false, false) => format!("{who} ({occasion})"),
        }
    }
}

fn year_in(date: &str) -> Option<&str> {
    date.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 4)
}
