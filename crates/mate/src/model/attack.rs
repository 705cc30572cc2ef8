//! What can be seen of an attack after it is played.

use shakmaty::{Bitboard, Chess, Rank, Role, attacks};

use super::{MOVES_LEFT, OTHER_FORCE, OWN_FORCE, Trait, bucket, rows, setting};
use crate::board::{Board, Move};

/// The traits of an attack. "By force" is for a quiet move, a threat of mate in one, and a check.
pub const TRAITS: [Trait; 26] = [
    ("replies: 1, 2, 3, 4-5, 6-8, 9-14, 15-24, more; by force", 24),
    ("replies other than the king's: 0 to 3; by force", 12),
    ("replies gained: -4 or fewer, -3 to -1, 0, 1, more; without check and with", 10),
    ("flights: 0 to 4; by force", 15),
    ("flights gained: -2 to 2", 5),
    ("the squares within two steps of the king, in seven classes; without check and with", 14),
    ("the man that moves: safe, attacked but guarded, loose; without check and with", 36),
    ("the man that moves: from a safe square, and not", 12),
    ("the man that moves: 1 to 5 steps from the king", 30),
    ("the man taken, or none; on a safe square, and not", 12),
    ("distance from the king: 1 to 4; nearer, as near, farther", 12),
    ("no promotion, a step before it, and to knight, bishop, rook, queen", 6),
    ("no pawn, or its rank from the third on; with many replies before the move, and with few", 13),
    ("the king's neighbours that the man attacks: 0 to 3; by force", 12),
    ("the defender's checks: 0 to 2; by force", 9),
    ("its safe checking squares: 0 to 2; by force", 9),
    ("the greatest other man that it can take, or none; without check and with", 12),
    ("the attacker's next checks: 0 to 5; by force", 18),
    ("its safe checking squares: 0 to 3; by force", 12),
    ("its next moves, in eight classes", 8),
    ("who can promote: nobody, the attacker, the defender, both; by force", 12),
    ("between the kings: 2 to 4 steps; the defender's on an edge, and not; another's move, and a king's", 12),
    ("moves left: up to 3, 4, 5, 7, 11, more; by force", 18),
    MOVES_LEFT,
    OWN_FORCE,
    OTHER_FORCE,
];

pub(crate) struct AttackTraits {
    pub replies: usize,
    pub rows: [usize; TRAITS.len()],
}

/// What the attacks of one position share.
pub(crate) struct AttackExtractor<'a> {
    board: &'a Board,
    /// The defender's, if it were to move now.
    flights: usize,
    replies: usize,
    danger: Bitboard,
    left: usize,
    setting: [usize; 3],
}

impl<'a> AttackExtractor<'a> {
    #[inline(always)]
    pub(crate) fn new(board: &'a Board, moves: u8) -> Self {
        let before = board.pass().outlook();
        Self {
            board,
            flights: before.flights,
            replies: before.moves,
            danger: board.danger(),
            left: bucket!(moves.into(), [3, 4, 5, 7, 11]),
            setting: setting(board, moves),
        }
    }

    #[inline(always)]
    pub(crate) fn extract(&self, m: Move, next: &Board) -> AttackTraits {
        let board = self.board;
        let king = board.their_king();
        let ring = attacks::king_attacks(king);
        let passed = next.pass();
        let (defender, attacker) = (next.outlook(), passed.outlook());
        let check = usize::from(next.in_check());
        let force = if next.in_check() { 2 } else { usize::from(passed.mate_in_one().is_some()) };
        let role = m.role as usize - 1;
        let risk = if defender.reached.contains(m.to) { 2 - usize::from(next.is_guarded(m.to)) } else { 0 };
        let distance = m.to.distance(king) as usize;
        let approach = (distance.cmp(&(m.from.distance(king) as usize)) as isize + 1) as usize;
        let advance = (board.turn().relative_rank(m.to.rank()) as usize).max(2) - 1;
        let kings = (next.their_king().distance(king) as usize).clamp(2, 4) - 2;
        let values = [
            8 * force + bucket!(defender.moves, [1, 2, 3, 5, 8, 14, 24]),
            4 * force + (defender.moves - defender.flights).min(3),
            5 * check + bucket!((defender.moves + 8).saturating_sub(self.replies), [4, 7, 8, 9]),
            5 * force + defender.flights.min(4),
            (defender.flights + 2).saturating_sub(self.flights).min(4),
            7 * check + room(next),
            18 * check + 6 * risk + role,
            6 * usize::from(self.danger.contains(m.from)) + role,
            5 * role + distance.min(5) - 1,
            6 * usize::from(risk > 0) + board.greatest_among(m.to.into()),
            4 * approach + distance.min(4) - 1,
            promotion(m),
            if m.role == Role::Pawn { 6 * usize::from(self.replies <= 4) + advance } else { 0 },
            4 * force + (next.reach_of(m.becomes, m.to) & ring).count().min(3),
            3 * force + defender.checks.min(2),
            3 * force + (defender.checking_squares & !attacker.reached).count().min(2),
            6 * check + next.greatest_among(defender.reached & next.them().without(m.to)),
            6 * force + attacker.checks.min(5),
            4 * force + (attacker.checking_squares & !defender.reached).count().min(3),
            bucket!(attacker.moves, [4, 8, 12, 17, 23, 30, 40]),
            4 * force + 2 * usize::from(defender.promotes) + usize::from(attacker.promotes),
            6 * usize::from(m.role == Role::King) + 3 * usize::from(ring.count() == 8) + kings,
            6 * force + self.left,
            self.setting[0],
            self.setting[1],
            self.setting[2],
        ];
        AttackTraits { replies: defender.moves, rows: rows(&TRAITS, values) }
    }
}

#[inline(always)]
pub(super) fn promotion(m: Move) -> usize {
    let is_near = m.role == Role::Pawn && matches!(m.to.rank(), Rank::Second | Rank::Seventh);
    if m.becomes == m.role { usize::from(is_near) } else { m.becomes as usize }
}

/// How free the king of the side to move is, in seven classes.
#[inline(always)]
pub(super) fn room(board: &Board) -> usize {
    bucket!(board.room(), [0, 1, 2, 4, 7, 11])
}

/// Each legal move of an attacker that has so many moves left, and the rows of its traits.
pub fn traits_of_attacks(position: &Chess, moves: u8) -> Vec<(shakmaty::Move, [usize; TRAITS.len()])> {
    let board = Board::new(position);
    let extractor = AttackExtractor::new(&board, moves);
    board
        .legal_moves()
        .moves()
        .map(|m| (board.export(m), extractor.extract(m, &board.play(m)).rows))
        .collect()
}
