//! One position that a record asks to have solved, before any chess is checked.

use std::num::NonZeroU32;

use plymill_puzzles::Rejection;
use plymill_puzzles::layout::known_value;

use crate::Notation;

/// The diagram, a twin, or one half of a duplex. Each gets exactly one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Problem {
    /// The record's own identifier.
    pub id: Option<String>,
    /// Where the record stands, as `file:line`.
    pub source: String,
    /// What else the record says, in its order. Names are unique. Writers know `author`, `source`, `date`,
    /// `award` and `title`, and `duplex`, which marks the half of a duplex in which the other side begins.
    pub tags: Vec<(String, String)>,
    pub twin: Option<Twin>,
    /// In four to six fields, with the side that begins to move. Empty if the record has no position.
    pub fen: String,
    /// As `Stipulation` reads it, once `WhiteToPlay` has been applied. Otherwise as it was written.
    pub stipulation: String,
    /// How many keys or solutions its composer meant it to have, if that is said.
    pub intended: Option<NonZeroU32>,
    pub wanted: Wanted,
    /// What the reader has passed over, each as a sentence.
    pub ignored: Vec<String>,
    /// Set if the reader already knows that it is not to be solved.
    pub rejection: Option<Rejection>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Twin {
    /// `a`, `b` and so on.
    pub letter: String,
    /// Popeye's whole heading, such as `b) wKa1-->b2` or `+c) -bPh7`.
    pub heading: String,
}

/// Which phases are worked out beside the keys' own play, if play is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wanted {
    pub set_play: bool,
    /// The most refutations that a try may have. With 0 there are no tries.
    pub refutations: u8,
    /// Without threats, every defence is a variation.
    pub threats: bool,
}

impl Problem {
    pub(crate) fn is_duplex(&self) -> bool {
        known_value(&self.tags, "duplex").is_some()
    }

    /// Whether it is a later twin, or the second half of a duplex, of the problem before it, which has this source.
    pub fn continues(&self, source: &str) -> bool {
        self.source == source
            && (self.is_duplex() || self.twin.as_ref().is_some_and(|twin| twin.letter != "a"))
    }

    /// Which twin it is, and which half of a duplex.
    pub fn part(&self, notation: Notation) -> Option<String> {
        let twin = self.twin.as_ref().map(|twin| notation.twin(&twin.heading));
        let duplex = self.is_duplex().then(|| "duplex".to_owned());
        let parts = Vec::from_iter(twin.into_iter().chain(duplex));
        (!parts.is_empty()).then(|| parts.join(" "))
    }
}

impl Default for Wanted {
    fn default() -> Self {
        Self { set_play: true, refutations: 1, threats: true }
    }
}
