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

    /// `end` is the game's last position.
    pub fn winner(self, end: &Position) -> Option<Color> {
        self.is_decisive().then(|| !end.turn)
    }
}

impl Position {
    /// Any ending but repetition.
    #[inline]
    pub fn ending(&self) -> Option<Ending> {
        if self.enemy_has_promoted() {
            Some(Ending::Promotion)
        } else if self.move_sets().is_empty() {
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
pub struct Line {
    position: Position,
    earlier: Vec<u32>,
}

impl Line {
    pub fn new(position: Position) -> Self {
        Self { position, earlier: Vec::new() }
    }

    #[inline]
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// `played` must be one of the position's moves.
    #[inline]
    pub fn play(&mut self, played: Move) {
        self.earlier.push(self.position.repetition_key());
        self.position = self.position.play(played);
    }

    /// Takes back `plies` moves, which were played from `position`.
    #[inline]
    pub(crate) fn take_back(&mut self, plies: usize, position: Position) {
        self.earlier.truncate(self.earlier.len() - plies);
        self.position = position;
    }

    #[inline]
    fn same_pawns(&self) -> &[u32] {
        &self.earlier[self.earlier.len().saturating_sub(self.position.halfmoves.into())..]
    }

    /// The earlier positions that could stand again, newest first.
    pub(crate) fn repeatable(&self) -> impl Iterator<Item = Position> {
        self.same_pawns().iter().rev().scan(self.position, |position, key| {
            let [king, enemy_king, en_passant, _] = key.to_le_bytes();
            let halfmoves = position.halfmoves - 1;
            *position = Position { king, enemy_king, en_passant, halfmoves, ..position.turned() };
            Some(*position)
        })
    }

    /// Whether some move to come could be a third repetition, without repeating another move to come.
    pub(crate) fn has_repeated(&self) -> bool {
        let keys = self.same_pawns();
        self.repetitions() > 0 || (1..keys.len()).any(|at| keys[..at].contains(&keys[at]))
    }

    /// How often the position has stood before.
    #[inline]
    pub(crate) fn repetitions(&self) -> usize {
        let key = self.position.repetition_key();
        self.same_pawns().iter().filter(|&&earlier| earlier == key).count()
    }

    pub fn ending(&self) -> Option<Ending> {
        self.position.ending().or_else(|| (self.repetitions() >= 2).then_some(Ending::Repetition))
    }
}
