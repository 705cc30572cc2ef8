//! How a game ends, which can depend on the positions that it went through.

use shakmaty::Color;

use super::{Move, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Promotion,
    Checkmate,
    Stalemate,
    BareKings,
    Repetition,
    FiftyMoves,
}

impl Ending {
    pub fn name(self) -> &'static str {
        match self {
            Self::Promotion => "promotion",
            Self::Checkmate => "checkmate",
            Self::Stalemate => "stalemate",
            Self::BareKings => "bare_kings",
            Self::Repetition => "repetition",
            Self::FiftyMoves => "fifty_moves",
        }
    }

    /// Whether the side that moved last has won. Otherwise it is a draw.
    pub(crate) fn is_decisive(self) -> bool {
        matches!(self, Self::Promotion | Self::Checkmate)
    }

    pub(crate) fn winner(self, end: &Position) -> Option<Color> {
        self.is_decisive().then(|| !end.turn)
    }
}

impl Position {
    /// Any ending but repetition.
    #[inline]
    pub fn ending(&self) -> Option<Ending> {
        if self.enemy_has_promoted() {
            Some(Ending::Promotion)
        } else if self.options().is_empty() {
            Some(if self.checkers() == 0 { Ending::Stalemate } else { Ending::Checkmate })
        } else if self.pawns | self.enemy_pawns == 0 {
            Some(Ending::BareKings)
        } else {
            (self.halfmoves >= 100).then_some(Ending::FiftyMoves)
        }
    }

    /// Tells apart the positions that have the same pawns.
    #[inline]
    fn repetition_key(&self) -> u32 {
        u32::from_le_bytes([self.king, self.enemy_king, self.en_passant, self.turn as u8])
    }
}

/// A position, and what matters of the way to it.
#[derive(Clone, Default)]
pub(crate) struct Line {
    position: Position,
    earlier: Vec<u32>,
}

impl Line {
    pub(crate) fn new(position: Position) -> Self {
        Self { position, earlier: Vec::new() }
    }

    #[inline]
    pub(crate) fn position(&self) -> &Position {
        &self.position
    }

    #[inline]
    pub(crate) fn play(&mut self, played: Move) {
        self.earlier.push(self.position.repetition_key());
        self.position = self.position.play(played);
    }

    /// Takes back `plies` moves, which were played from `position`.
    #[inline]
    pub(crate) fn take_back(&mut self, plies: usize, position: Position) {
        self.earlier.truncate(self.earlier.len() - plies);
        self.position = position;
    }

    /// How often the position has stood before.
    #[inline]
    pub(crate) fn repetitions(&self) -> usize {
        let same_pawns = &self.earlier[self.earlier.len().saturating_sub(self.position.halfmoves.into())..];
        let key = self.position.repetition_key();
        same_pawns.iter().filter(|&&earlier| earlier == key).count()
    }

    pub(crate) fn ending(&self) -> Option<Ending> {
        self.position.ending().or_else(|| (self.repetitions() >= 2).then_some(Ending::Repetition))
    }
}
