//! What an engine says it can be set to, and what its operator has set.

use std::path::PathBuf;

const VARIANT_OPTION: &str = "UCI_Variant";
const PAWN_WARS: &str = "pawnwars";

/// An engine, as a worker's operator has given it.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub path: PathBuf,
    /// Names and values, to be set in this order.
    pub options: Vec<(String, String)>,
}

/// The options in an engine's answer to `uci`.
#[derive(Default)]
pub(super) struct Offered {
    names: Vec<String>,
    variants: Vec<String>,
}

pub(super) enum Variant<'a> {
    /// Like Stockfish, it has no variants.
    NoneOffered,
    Offered(&'a str),
    /// It would play chess without a word.
    Missing(&'a str),
}

impl Program {
    /// The variant is set last, since another option may be what defines it.
    pub(super) fn options_before_variant(&self) -> impl Iterator<Item = &(String, String)> {
        self.options.iter().filter(|(name, _)| !name.eq_ignore_ascii_case(VARIANT_OPTION))
    }
}

impl Offered {
    pub(super) fn see(&mut self, words: &[&str]) {
        let ["option", "name", rest @ ..] = words else { return };
        let name = Vec::from_iter(rest.iter().copied().take_while(|&word| word != "type")).join(" ");
        if name.eq_ignore_ascii_case(VARIANT_OPTION) {
            self.variants =
                rest.windows(2).filter(|pair| pair[0] == "var").map(|pair| pair[1].into()).collect();
        }
        self.names.push(name);
    }

    pub(super) fn has(&self, option: &str) -> bool {
        self.names.iter().any(|name| name.eq_ignore_ascii_case(option))
    }

    /// An operator may know Pawn Wars by another name.
    pub(super) fn variant<'a>(&self, program: &'a Program) -> Variant<'a> {
        let given = program.options.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(VARIANT_OPTION));
        let wanted = given.map_or(PAWN_WARS, |(_, value)| value);
        if self.variants.is_empty() {
            Variant::NoneOffered
        } else if self.variants.iter().any(|variant| variant == wanted) {
            Variant::Offered(wanted)
        } else {
            Variant::Missing(wanted)
        }
    }
}
