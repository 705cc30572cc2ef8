//! How the men are named for people. JSON and PGN always have standard SAN.

use shakmaty::{Color, Piece, Role, Square};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// With N for the knight, as players write it.
    #[default]
    English,
    /// With S for the knight, as problemists write it.
    S,
    German,
    Figurine,
}

impl Notation {
    pub const ALL: [Self; 4] = [Self::English, Self::S, Self::German, Self::Figurine];

    /// The name used on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::English => "english",
            Self::S => "s",
            Self::German => "german",
            Self::Figurine => "figurine",
        }
    }

    fn letter(self, role: Role) -> char {
        let letters = match self {
            Self::English => ['P', 'N', 'B', 'R', 'Q', 'K'],
            Self::S => ['P', 'S', 'B', 'R', 'Q', 'K'],
            Self::German => ['B', 'S', 'L', 'T', 'D', 'K'],
            Self::Figurine => ['♙', '♘', '♗', '♖', '♕', '♔'],
        };
        letters[role as usize - 1]
    }

    /// As a diagram shows it. A black man is a small letter.
    pub(crate) fn man(self, piece: Piece) -> char {
        match (piece.color, self) {
            (Color::White, _) => self.letter(piece.role),
            (Color::Black, Self::Figurine) => ['♟', '♞', '♝', '♜', '♛', '♚'][piece.role as usize - 1],
            (Color::Black, _) => self.letter(piece.role).to_ascii_lowercase(),
        }
    }

    /// Respells text of our own, in which every capital is part of a move in SAN.
    pub(crate) fn moves(self, text: &str) -> String {
        let respell = |c: char| match Role::from_char(c) {
            Some(role) if c.is_ascii_uppercase() => self.letter(role),
            _ if c == 'O' && self != Self::English => '0',
            _ => c,
        };
        text.chars().map(respell).collect()
    }

    /// Respells Popeye's heading of a twin, such as `b) wSa1-->b2`.
    pub(crate) fn twin(self, heading: &str) -> String {
        let heading = heading.replace("<-->", "↔").replace("-->", "→").replace("==>", "⇒");
        let word = |word: &str| {
            role(word.as_bytes()).map_or_else(|| self.men(word), |role| self.letter(role).into())
        };
        Vec::from_iter(heading.split_whitespace().map(word)).join(" ")
    }

    /// Respells each man that is written like `wSa1`.
    fn men(self, word: &str) -> String {
        let mut respelt = String::new();
        let mut chars = word.chars();
        loop {
            let piece = man_at(chars.as_str());
            let Some(first) = chars.next() else { return respelt };
            let Some(piece) = piece else {
                respelt.push(first);
                continue;
            };
            chars.next();
            match self {
                Self::Figurine => respelt.push(self.man(piece)),
                Self::German => respelt.extend([piece.color.fold_wb('w', 's'), self.letter(piece.role)]),
                Self::English | Self::S => respelt.extend([first, self.letter(piece.role)]),
            }
        }
    }
}

/// By Popeye's English letter.
fn role(letter: &[u8]) -> Option<Role> {
    match *letter {
        [b'S'] => Some(Role::Knight),
        [letter @ (b'K' | b'Q' | b'R' | b'B' | b'P')] => Role::from_char(letter.into()),
        _ => None,
    }
}

fn man_at(text: &str) -> Option<Piece> {
    let &[color, letter, file, rank] = text.as_bytes().first_chunk()?;
    Square::from_ascii(&[file, rank]).ok()?;
    Some(role(&[letter])?.of(Color::from_char(color.into())?))
}

#[cfg(test)]
mod tests {
    use super::Notation;

    #[test]
    fn moves_and_twins_are_respelt() {
        let moves = Notation::ALL.map(|notation| notation.moves("1.Nbxb8 O-O-O 2.bxa8=B+ Qe1 3.Rb1 Kb2"));
        let expected = [
            "1.Nbxb8 O-O-O 2.bxa8=B+ Qe1 3.Rb1 Kb2",
            "1.Sbxb8 0-0-0 2.bxa8=B+ Qe1 3.Rb1 Kb2",
            "1.Sbxb8 0-0-0 2.bxa8=L+ De1 3.Tb1 Kb2",
            "1.♘bxb8 0-0-0 2.bxa8=♗+ ♕e1 3.♖b1 ♔b2",
        ];
        assert_eq!(moves, expected);
        let twins = Notation::ALL.map(|notation| notation.twin("+c) wSa1<-->bBb2  -bPh7 R ==> Q PolishType"));
        let expected = [
            "+c) wNa1↔bBb2 -bPh7 R ⇒ Q PolishType",
            "+c) wSa1↔bBb2 -bPh7 R ⇒ Q PolishType",
            "+c) wSa1↔sLb2 -sBh7 T ⇒ D PolishType",
            "+c) ♘a1↔♝b2 -♟h7 ♖ ⇒ ♕ PolishType",
        ];
        assert_eq!(twins, expected);
    }
}
