//! How likely each attack is to be the one that mates: a linear model of what can be seen after one move.

use shakmaty::{Chess, Rank, Role, attacks};

use super::weights::WEIGHTS;
use crate::board::{Board, Move};

/// Each trait of an attack, and how many values it has. An attack gets one weight for each.
pub const TRAITS: [(&str, usize); 9] = [
    ("replies: 1, 2, 3, 4-5, 6-8, 9-14, 15-24, more; for a quiet move, a threat and a check", 24),
    ("flights: 0 to 4; for a quiet move, a threat and a check", 15),
    ("flights gained: -2 to 2", 5),
    ("the man that moves: safe, attacked but guarded, loose; for a move without check, and with", 36),
    ("the man taken, or none; on a safe square, and not", 12),
    ("distance from the king: 1 to 4; nearer, as near, farther", 12),
    ("no promotion, a step before it, and to knight, bishop, rook, queen", 6),
    ("the king's neighbours that the man attacks: 0 to 3; for a quiet move, a threat and a check", 12),
    ("the defender's checks: 0 to 2; for a quiet move, a threat and a check", 9),
];

/// The model's input for one attack.
pub(super) struct AttackTraits {
    pub replies: usize,
    /// Of its weights.
    indices: [usize; TRAITS.len()],
}

/// What the attacks of one position share.
pub(super) struct TraitExtractor<'a> {
    board: &'a Board,
    flights: usize,
}

impl<'a> TraitExtractor<'a> {
    pub(super) fn new(board: &'a Board) -> Self {
        Self { board, flights: board.pass().flights().count() }
    }

    #[inline(always)]
    pub(super) fn extract(&self, m: Move, next: &Board) -> AttackTraits {
        let board = self.board;
        let king = self.board.their_king();
        let is_check = next.in_check();
        let replies = next.mobility(m.to);
        let force = if is_check { 2 } else { usize::from(next.pass().mate_in_one().is_some()) };
        let flights = replies.flights;
        let risk = if replies.can_take { 2 - usize::from(next.is_guarded(m.to)) } else { 0 };
        let taken = if board.them().contains(m.to) { board.role_at(m.to) as usize } else { 0 };
        let distance = m.to.distance(king) as usize;
        let approach = (distance.cmp(&(m.from.distance(king) as usize)) as isize + 1) as usize;
        let is_near_promotion = m.role == Role::Pawn && matches!(m.to.rank(), Rank::Second | Rank::Seventh);
        let promotion = if m.becomes == m.role { usize::from(is_near_promotion) } else { m.becomes as usize };
        let pressure = (next.reach_of(m.becomes, m.to) & attacks::king_attacks(king)).count();
        let values = [
            8 * force + [1, 2, 3, 5, 8, 14, 24].iter().filter(|&&most| replies.moves > most).count(),
            5 * force + flights.min(4),
            (flights + 2).saturating_sub(self.flights).min(4),
            18 * usize::from(is_check) + 6 * risk + m.role as usize - 1,
            6 * usize::from(risk > 0) + taken,
            4 * approach + distance.min(4) - 1,
            promotion,
            4 * force + pressure.min(3),
            3 * force + replies.checks.min(2),
        ];
        let mut first = 0;
        let indices = std::array::from_fn(|index| {
            first += TRAITS[index].1;
            first - TRAITS[index].1 + values[index]
        });
        AttackTraits { replies: replies.moves, indices }
    }
}

impl AttackTraits {
    /// The logarithm of the attack's odds, but for a constant.
    pub(super) fn logit(&self) -> f32 {
        self.indices.iter().map(|&index| f32::from(WEIGHTS[index])).sum::<f32>() / 100.0
    }
}

/// For fitting the weights: each legal move, and the indices of its weights.
pub fn traits_of_attacks(position: &Chess) -> Vec<(shakmaty::Move, [usize; TRAITS.len()])> {
    let board = Board::new(position);
    let extractor = TraitExtractor::new(&board);
    board
        .legal_moves()
        .moves()
        .map(|m| (board.export(m), extractor.extract(m, &board.play(m)).indices))
        .collect()
}
