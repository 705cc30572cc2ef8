//! Sets aside first moves that cannot selfmate in two, because a known reply refutes them.
//!
//! As in the sieve for directmates, the reply is played now, out of turn, and a quiet first move that does not touch
//! it only shifts one man in that position. [`Crossfire`] looks through such a shift, so it names the few squares on
//! which a last move has a chance. That move is one of:
//!
//! 1. a second move of the shifted man, which gives the same position by whichever square he came;
//! 2. a check that the shifted man gives from behind another that steps aside;
//! 3. a move of another man, which is there already or which only the shifted man obstructs. Then the shift must
//!    spoil every answer to it that does not mate, so also the few that are examined.

use shakmaty::{Bitboard, Role, Square, attacks};

use super::crossfire::Crossfire;
use super::shifts::Shifts;
use super::{Board, Move, MoveSet, MoveSets, Targets, geometry};

/// More of them seldom drop another move.
const ANSWERS_EXAMINED: usize = 3;

struct Sieve {
    /// The position after the reply, with the attacker to move.
    board: Board,
    /// The first moves that nothing has yet spoken for.
    refuted: MoveSets,
    /// By role, the squares from which only the attacker's own men could obstruct a check that a check might answer.
    checks: Targets,
    /// Where a quiet last move must land.
    zugzwang: Bitboard,
}

impl Board {
    /// Removes from `sets`, legal moves that give no direct or discovered check, some that `reply` refutes.
    /// We are not in check, and `reply` is legal in `passed`, this position with the other side to move.
    pub(crate) fn sieve_selfmates(&self, passed: &Board, reply: Move, sets: &mut MoveSets) {
        let board = passed.peek(reply);
        if board.in_check() || reply.is_double_step() || self.castling.any() {
            return;
        }
        let fire = Crossfire::new(&board, 2);
        let zugzwang = fire.zugzwang(&board, attacks::king_attacks(board.our_king));
        let Some(mut kept) = passed.spoilers_of(reply).filter(|_| zugzwang.onto != Bitboard::FULL) else {
            return;
        };
        // If our king uncovers the check, the answers to it are others.
        let answerable = fire.answerable(&board) | attacks::ray(board.their_king, board.our_king);
        let checks =
            geometry::origins(board.turn, board.their_king, board.them) & Targets::every_role(answerable);
        kept.men |= Bitboard::from(reply.to).with(self.our_king);
        kept.add_squares(self.them.with(reply.to) | zugzwang.spoiling);
        for role in [Role::Bishop, Role::Rook, Role::Queen] {
            kept.onto[role] |= checks[role];
        }
        let mut discoverers = Bitboard::EMPTY;
        for sniper in board.snipers(board.their_king, board.us & checks[Role::Queen]) {
            // With two screens, either may step aside for the other to uncover the check.
            let screens = geometry::between(board.their_king, sniper) & board.us;
            if screens.count() <= 2 {
                kept.men |= screens;
            }
            if !screens.more_than_one() {
                discoverers |= screens;
            }
        }

        let mut sieve = Sieve { board, refuted: sets.clone(), checks, zugzwang: zugzwang.onto };
        sieve.refuted.narrow(|_, set| !(kept.targets(set) | self.unusual_targets(set)));
        sieve.keep_helpers(discoverers, zugzwang.steps);
        sieve.keep_second_moves(fire.masks.contains(board.their_king));
        sets.remove(&sieve.refuted);
    }
}

impl Sieve {
    /// Keeps the moves that might make another man's last move work.
    #[inline(always)]
    fn keep_helpers(&mut self, discoverers: Bitboard, steps: Bitboard) {
        let board = self.board;
        let unusual = board.unusual_pawn_targets();
        for from in board.us {
            let role = board.role_at(from);
            let uncovers = discoverers.contains(from);
            // On these squares the move has a chance without a direct check.
            let mut anyhow = if uncovers { Bitboard::FULL } else { self.zugzwang };
            let mut checks = self.checks[role];
            let targets = match role {
                Role::King => {
                    (anyhow, checks) = (if uncovers { Bitboard::FULL } else { steps }, Bitboard::EMPTY);
                    attacks::king_attacks(from) & !attacks::king_attacks(board.their_king)
                }
                Role::Pawn => {
                    anyhow |= unusual;
                    checks |= (self.checks[Role::Queen] | self.checks[Role::Knight]) & Bitboard::BACKRANKS;
                    board.pushes(from.into(), board.them)
                        | attacks::pawn_attacks(board.turn, from) & board.them
                }
                _ => geometry::reach(board.turn, role, from, board.them),
            };
            for m in MoveSet::new(role, from, targets & (anyhow | checks)) {
                let mut way = m.path().with(m.to);
                if !anyhow.contains(m.to) {
                    if !self.checks[m.becomes].contains(m.to) {
                        continue;
                    }
                    way |= geometry::between(m.to, board.their_king);
                }
                let obstacles = way & board.us.without(from);
                if !obstacles.more_than_one() {
                    self.examine(m, obstacles.first());
                }
            }
        }
    }

    /// Keeps the moves that might let `last` work. If a man obstructs it, they are all his.
    #[inline(never)]
    fn examine(&mut self, last: Move, obstacle: Option<Square>) {
        let may_shift = |set: &MoveSet| obstacle.map_or(set.from != last.from, |man| set.from == man);
        let mut helpers = [Bitboard::EMPTY; MoveSets::MAX_MEN];
        let mut any = Bitboard::EMPTY;
        for (helpers, set) in helpers.iter_mut().zip(self.refuted.iter()).filter(|(_, set)| may_shift(set)) {
            *helpers = set.targets;
            any |= set.targets;
        }
        if any.is_empty() {
            return;
        }
        let mut board = self.board;
        board.clear(obstacle.into_iter().collect());
        let next = board.peek(last);
        let mut narrow = |shifts: Shifts| {
            let sets = helpers.iter_mut().zip(self.refuted.iter());
            sets.fold(false, |any, (helpers, set)| {
                *helpers &= shifts.targets(set);
                any | helpers.any()
            })
        };
        if let Some(checker) = next.attackers(next.their_king, next.turn, next.us, next.occupied()).first() {
            // The move is legal only if the shifted man shields his king.
            narrow(Shifts {
                men: Bitboard::EMPTY,
                onto: Targets::every_role(geometry::between(next.their_king, checker)),
            });
        } else {
            let answers = next.legal_moves();
            for shifts in answers.moves().filter_map(|m| next.spoilers_of(m)).take(ANSWERS_EXAMINED) {
                if !narrow(shifts) {
                    return;
                }
            }
        }
        self.refuted.narrow(|index, _| !helpers[index]);
    }

    /// Keeps the moves after which the same man might force mate. A flight refutes, unless the king may uncover a check.
    #[inline(always)]
    fn keep_second_moves(&mut self, is_king_a_mask: bool) {
        let board = &self.board;
        let direct = geometry::origins(board.turn, board.their_king, board.occupied());
        self.refuted.narrow(|_, &MoveSet { from, role, targets, .. }| {
            let occupied = board.occupied().without(from);
            let mut wanted =
                self.checks[role] & (direct[role] | attacks::ray(board.their_king, from)) | self.zugzwang;
            wanted &= !board.us.without(from);
            let mut refuted = targets;
            for to in wanted {
                let via = refuted
                    & match role {
                        Role::Pawn => board.pawn_origins(to.into()),
                        _ => geometry::reach(board.turn, role, to, occupied),
                    };
                let leap = Move::plain(role, from, to);
                if via.any() && (is_king_a_mask || board.traps_king(leap)) && board.leap(leap).must_mate() {
                    refuted &= !via;
                }
            }
            refuted
        });
    }
}
