//! Popeye's long notation, in each of its languages.

use plymill_chess::{Aim, after};
use shakmaty::{CastlingSide, Chess, Move, Position, Role};

use crate::Language;

/// The words that stand between moves, and those of the last line.
pub(super) struct Words {
    pub language: Language,
    pub threat: &'static str,
    pub zugzwang: &'static str,
    pub but: &'static str,
    pub finished: &'static str,
    pub partial: &'static str,
    pub time: &'static str,
}

impl Words {
    pub(super) fn of(language: Language) -> Self {
        Self {
            language,
            threat: language.pick(["threat:", "Drohung:", "menace:"]),
            zugzwang: language.pick(["zugzwang.", "Zugzwang.", "blocus."]),
            but: language.pick(["but", "Aber", "mais"]),
            finished: language.pick(["solution finished.", "Loesung beendet.", "solution terminee."]),
            partial: language.pick(["Partial solution", "Partielle Loesung", "solution partielle"]),
            time: language.pick(["Time", "Zeit", "Temps"]),
        }
    }

    /// Such as `Sf2-g4 +`. A mate is a mere check, and a stalemate has no sign, unless it is the aim.
    pub(super) fn long(&self, position: &Chess, played: Move, aim: Option<Aim>) -> String {
        let mut text = match (played.castling_side(), played.from()) {
            (Some(CastlingSide::QueenSide), _) => "0-0-0".to_owned(),
            (None, Some(from)) => {
                let man = String::from_iter(
                    (played.role() != Role::Pawn).then(|| self.language.letter(played.role())),
                );
                format!("{man}{from}{}{}", if played.is_capture() { '*' } else { '-' }, played.to())
            }
            _ => "0-0".to_owned(),
        };
        text.extend(played.promotion().into_iter().flat_map(|role| ['=', self.language.letter(role)]));
        text.extend(played.is_en_passant().then_some(" ep."));
        let next = after(position, played);
        text + match aim.filter(|aim| aim.is_reached(&next)) {
            Some(Aim::Mate) => " #",
            Some(Aim::Stalemate) => " =",
            None if next.is_check() => " +",
            None => "",
        }
    }
}
