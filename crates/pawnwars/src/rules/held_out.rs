//! Which positions a network may learn from, if it is to be tested on others.

use sha2::{Digest, Sha256};
use shakmaty::fen::Epd;

use super::Position;

impl Position {
    /// Whether the SHA-256 of its FEN's first four fields is even, or that of its twin with the colours swapped,
    /// which is the same position to a network.
    pub fn may_be_fitted(&self) -> bool {
        self.has_even_hash() || Self { turn: !self.turn, ..*self }.has_even_hash()
    }

    /// Whether neither it nor its mirror image may be fitted, as for one position in sixteen.
    pub fn is_held_out(&self) -> bool {
        !self.may_be_fitted() && !self.mirrored().may_be_fitted()
    }

    fn has_even_hash(&self) -> bool {
        let mut text = Vec::with_capacity(80);
        Epd::try_from_setup(self.setup()).expect("any position has an EPD").append_ascii_to(&mut text);
        Sha256::digest(text).last().is_some_and(|byte| byte.is_multiple_of(2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_that_of_the_first_four_fields() {
        let mut position = Position::default();
        for ply in 0..20 {
            position = position.play(position.moves()[ply % 5]);
            let fields = Vec::from_iter(position.to_string().split(' ').take(4).map(String::from)).join(" ");
            assert_eq!(position.has_even_hash(), Sha256::digest(fields)[31] % 2 == 0);
        }
    }
}
