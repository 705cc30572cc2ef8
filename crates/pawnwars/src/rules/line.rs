//! How a game ends, which can depend on the positions that it went through.

use shakmaty::Color;

use super::{Move, Position};

/// The plies that the fifty-move rule allows.
pub(crate) const CLOCK_LIMIT: u8 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Promotion,
    Checkmate,
    Stalemate,
    BareKings,
    Repetition,
    FiftyMoves,
    /// No rule has ended the game, but the tablebase has given its result.
    Solved {
        winner: Option<Color>,
    },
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
            Self::Solved { .. } => "solved",
        }
    }

    /// Whether the side that moved last has won by the rules.
    pub(crate) fn is_decisive(self) -> bool {
        matches!(self, Self::Promotion | Self::Checkmate)
    }

    /// `end` is the game's last position.
    pub fn winner(self, end: &Position) -> Option<Color> {
        match self {
            Self::Solved { winner } => winner,
            _ => self.is_decisive().then(|| !end.turn),
        }
    }
}

impl Position {
    /// Any ending but repetition.
    #[inline(always)]
    pub fn ending(&self) -> Option<Ending> {
        if self.enemy_has_promoted() {
            Some(Ending::Promotion)
        } else if self.move_sets().is_empty() {
            Some(if self.checkers() == 0 { Ending::Stalemate } else { Ending::Checkmate })
        } else if self.pawns | self.enemy_pawns == 0 {
            Some(Ending::BareKings)
        } else {
            (self.halfmoves >= CLOCK_LIMIT).then_some(Ending::FiftyMoves)
        }
    }

    /// Tells apart the positions that have the same pawns.
    #[inline(always)]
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

    #[inline(always)]
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// `played` must be one of the position's moves.
    #[inline(always)]
    pub fn play(&mut self, played: Move) {
        self.earlier.push(self.position.repetition_key());
        self.position = self.position.play(played);
    }

    /// Takes back `plies` moves, which were played from `position`.
    #[inline(always)]
    pub(crate) fn take_back(&mut self, plies: usize, position: Position) {
        self.earlier.truncate(self.earlier.len() - plies);
        self.position = position;
    }

    #[inline(always)]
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

    /// The positions, this one included, into which a move would be a third repetition.
    pub(crate) fn stood_twice(&self) -> impl Iterator<Item = Position> {
        let newest_first = std::iter::once(self.position).chain(self.repeatable());
        let keys = self.same_pawns();
        let stood_before = move |(age, position): &(usize, Position)| {
            keys[..keys.len() - age].contains(&position.repetition_key())
        };
        newest_first.enumerate().filter(stood_before).map(|(_, position)| position)
    }

    /// Whether some move to come could be a third repetition, without repeating another move to come.
    pub(crate) fn has_repeated(&self) -> bool {
        let keys = self.same_pawns();
        self.repetitions() > 0 || (1..keys.len()).any(|at| keys[..at].contains(&keys[at]))
    }

    /// How often the position has stood before.
    #[inline(always)]
    pub(crate) fn repetitions(&self) -> usize {
        let key = self.position.repetition_key();
        self.same_pawns().iter().filter(|&&earlier| earlier == key).count()
    }

    pub fn ending(&self) -> Option<Ending> {
        self.position.ending().or_else(|| (self.repetitions() >= 2).then_some(Ending::Repetition))
    }
}
