//! Sets aside first moves that cannot mate in two, because a known reply refutes them.
//!
//! Let the defender play the reply now, out of turn. A first move that neither stops the reply nor is
//! changed by it only shifts one attacking man in that position. Any mate that follows is one of:
//!
//! 1. a second move of the same man;
//! 2. a check that the shifted man gives from behind another that steps aside;
//! 3. a check by the other men, which is there already or which only the shifted man obstructs. Then
//!    the shift must spoil every escape from that check, so also the one or two that are examined.
//!
//! The sieve keeps every move that might lead to one of these, and every move too unusual to reason
//! about. Keeping a move is always sound, and so is ignoring whether the mating move is legal.

use shakmaty::{Bitboard, File, Rank, Role, Square, attacks};

use super::shifts::Shifts;
use super::{Board, Move, MoveSet, MoveSets, Targets, geometry};

/// The attacker mates in the position after the reply, so the reply refutes nothing for certain.
struct Unparried;

struct Sieve<'a> {
    /// The position after the reply, with the attacker to move.
    board: Board,
    sets: &'a [MoveSet],
    /// The moves kept so far, whichever man makes them.
    kept: Shifts,
    /// Further targets kept for each of `sets`.
    kept_by_set: [Bitboard; MoveSets::MAX_MEN],
    /// Where a mating man other than the king must land.
    landing: Bitboard,
    /// By role, the squares from which only the attacker's own men could obstruct a check.
    sights: Targets,
}

impl Board {
    /// Removes from `sets`, legal moves that give no direct or discovered check, some that `reply` refutes.
    /// We are not in check, and `reply` is legal in `passed`, this position with the other side to move.
    #[inline(never)]
    pub(crate) fn sieve(&self, passed: &Board, reply: Move, sets: &mut MoveSets) {
        // A double step could be taken en passant, and castling depends on more than the king's safety.
        if reply.is_double_step() || reply.is_castling() {
            return;
        }
        let board = passed.peek(reply);
        if board.may_check_by_castling() {
            return;
        }
        let mut sieve = Sieve::new(board, reply, sets);
        if sieve.keep_helpers().is_err() {
            return;
        }
        sieve.keep_second_moves();
        let Sieve { kept, kept_by_set, .. } = sieve;
        sets.narrow(|index, set| kept_by_set[index] | kept.targets(set) | self.unusual_targets(set));
    }

    /// Promotions, the steps before them, en passant and castling, which do more than shift a man.
    #[inline(always)]
    pub(super) fn unusual_targets(&self, set: &MoveSet) -> Bitboard {
        match set.role {
            Role::Pawn => {
                Bitboard::BACKRANKS
                    | self.turn.relative_rank(Rank::Seventh)
                    | self.en_passant.map_or(Bitboard::EMPTY, Bitboard::from)
            }
            Role::King => !attacks::king_attacks(set.from),
            _ => Bitboard::EMPTY,
        }
    }

    /// Castling checks only along the back rank or the rook's new file.
    fn may_check_by_castling(&self) -> bool {
        let lines = Bitboard::from(self.turn.backrank()) | File::D | File::F;
        (self.castling & self.us).any() && lines.contains(self.their_king)
    }
}

impl<'a> Sieve<'a> {
    /// Starts with the moves that interfere with the reply or build a battery.
    #[inline(always)]
    fn new(board: Board, reply: Move, sets: &'a [MoveSet]) -> Sieve<'a> {
        let king = board.their_king;
        // Seen through our own men, these squares include those that make the reply illegal.
        let sights = geometry::origins(board.turn, king, board.them);
        let mut kept = Shifts { men: reply.to.into(), onto: sights };
        kept.add_squares(geometry::between(reply.from, reply.to).with(reply.from).with(reply.to));

        let mut landing = Bitboard::FULL;
        if board.in_check() {
            // Unless the first move undoes the reply's check, the mating move must.
            landing = board.landing_squares();
            kept.men.add(board.our_king);
            for checker in board.checkers {
                kept.add_squares(geometry::between(board.our_king, checker).with(checker));
            }
        }
        Sieve { board, sets, kept, kept_by_set: [Bitboard::EMPTY; _], landing, sights }
    }

    /// Keeps the moves that might turn a check by another man into mate.
    #[inline(always)]
    fn keep_helpers(&mut self) -> Result<(), Unparried> {
        let board = self.board;
        let king = board.their_king;
        let mut discoverers = Bitboard::EMPTY;
        for sniper in board.snipers(king, board.us) {
            let screens = geometry::between(king, sniper) & board.occupied();
            if (screens & board.them).is_empty() {
                // With two screens, either may step aside for the other to uncover the check.
                self.kept.men |= screens;
                if !screens.more_than_one() {
                    discoverers |= screens;
                }
            }
        }

        let pawns = board.us & board.pawns;
        let promoting = pawns & board.turn.relative_rank(Rank::Seventh);
        let pawn_checks = self.sights[Role::Pawn] & self.landing;
        let behind = geometry::ahead(!board.turn, pawn_checks);
        let near = behind
            | geometry::ahead(!board.turn, behind)
            | geometry::pawn_attacks(!board.turn, pawn_checks & board.them);
        for from in board.us.without(board.our_king) & !pawns | pawns & near | promoting | discoverers {
            let role = board.role_at(from);
            let targets = match role {
                Role::Pawn => {
                    (board.pushes(from.into(), board.them)
                        | attacks::pawn_attacks(board.turn, from) & board.them)
                        & self.landing
                }
                Role::King => attacks::king_attacks(from) & !attacks::king_attacks(king),
                _ => geometry::reach(board.turn, role, from, board.them) & self.landing,
            };
            let uncovers = discoverers.contains(from);
            if promoting.contains(from) {
                // A queen mates wherever a rook or a bishop would.
                self.examine_checks(MoveSet::new(role, from, targets), Role::Queen, uncovers)?;
                self.examine_checks(MoveSet::new(role, from, targets), Role::Knight, uncovers)?;
            } else {
                self.examine_checks(MoveSet::new(role, from, targets), role, uncovers)?;
            }
        }
        Ok(())
    }

    /// Examines the moves of `set` that check if at most one of our men gets out of the way.
    #[inline(always)]
    fn examine_checks(&mut self, set: MoveSet, becomes: Role, uncovers: bool) -> Result<(), Unparried> {
        let MoveSet { from, role, targets, .. } = set;
        for to in if uncovers { targets } else { targets & self.sights[becomes] } {
            let line = if uncovers { Bitboard::EMPTY } else { geometry::between(to, self.board.their_king) };
            let obstacles = (geometry::between(from, to).with(to) | line) & self.board.us.without(from);
            if !obstacles.more_than_one() {
                self.examine_check(Move { from, to, role, becomes }, obstacles.first())?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn examine_check(&mut self, check: Move, obstacle: Option<Square>) -> Result<(), Unparried> {
        let Some(obstacle) = obstacle else {
            self.kept.add(&spoilers(&self.board.peek(check)).ok_or(Unparried)?);
            return Ok(());
        };
        let Some(index) = self.sets.iter().position(|set| set.from == obstacle) else { return Ok(()) };
        let set = &self.sets[index];
        if (set.targets & !self.kept_by_set[index] & !self.kept.targets(set)).is_empty() {
            return Ok(());
        }
        if set.role == Role::King {
            // A board cannot do without its king.
            self.kept_by_set[index] = Bitboard::FULL;
            return Ok(());
        }
        let mut cleared = self.board;
        cleared.remove(cleared.turn, set.role, obstacle);
        self.kept_by_set[index] |=
            spoilers(&cleared.peek(check)).map_or(Bitboard::FULL, |shifts| shifts.targets(set));
        Ok(())
    }

    /// Keeps the moves after which the same man might mate.
    ///
    /// Men that could uncover a check are kept already, so after a quiet first move the check is direct,
    /// and the position is the same by whichever square the man came.
    #[inline(always)]
    fn keep_second_moves(&mut self) {
        let board = &self.board;
        let king = board.their_king;
        let occupied = board.occupied();
        let direct = geometry::origins(board.turn, king, occupied);
        let mut lines = Bitboard::EMPTY;
        for sniper in board.snipers(king, board.us) {
            lines |= geometry::between(king, sniper);
        }
        // Capturing on such a line and moving on may uncover a check.
        self.kept.add_squares(lines & board.them);

        // A man off those lines cannot be pinned, so it takes whatever checks within its reach.
        let unanswered = !board.reach_of_theirs(board.them & !lines);
        let flights = board.pass().flights();
        let covering = Shifts::covering(board, flights);
        for (set, kept) in self.sets.iter().zip(&mut self.kept_by_set) {
            let MoveSet { from, role, .. } = *set;
            let open = set.targets & !*kept & !self.kept.targets(set);
            let checking = direct[role] & self.landing & !board.us.without(from);
            if role == Role::King || open.is_empty() {
                continue;
            }
            let onward = |square: Square, color| match role {
                Role::Pawn => geometry::ahead(color, square.into()) | attacks::pawn_attacks(color, square),
                _ => geometry::reach(color, role, square, occupied.without(from)),
            };
            // After a capture the position differs by the man taken.
            for taken in open & board.them {
                if (onward(taken, board.turn) & checking).any() {
                    kept.add(taken);
                }
            }
            for to in checking & unanswered & covering.targets(set) {
                let via = open & !*kept & onward(to, !board.turn);
                let leap = Move::plain(role, from, to);
                if via.any()
                    && board.may_cover(leap, flights)
                    && board.traps_king(leap)
                    && board.leap(leap).is_checkmate()
                {
                    *kept |= via;
                }
            }
        }
    }
}

/// The shifts of an attacking man that might leave no escape from the check; `None` if there is none now.
#[inline(always)]
fn spoilers(checked: &Board) -> Option<Shifts> {
    let attacker = !checked.turn;
    let flights = checked.flights();
    if let (Some(first), Some(last)) = (flights.first(), flights.last()) {
        let occupied = checked.occupied().without(checked.our_king);
        let mut shifts = Shifts::attacking(checked, first, checked.them, occupied, attacker);
        if last != first {
            shifts.narrow(&Shifts::attacking(checked, last, checked.them, occupied, attacker));
        }
        return Some(shifts);
    }
    let escape = checked.parry()?;
    let escaped = checked.peek(escape);
    let mut shifts =
        Shifts::attacking(&escaped, escaped.their_king, escaped.us, escaped.occupied(), attacker);
    shifts.add_squares(geometry::between(escape.from, escape.to).with(escape.from));
    Some(shifts)
}
