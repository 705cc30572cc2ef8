//! The pattern network's inputs: how pawns and kings stand to each other, which one hidden layer is slow to work out.
//!
//! `docs/networks.md` lists them. A trained network depends on every detail, so none may change.

use arrayvec::ArrayVec;

use crate::evaluation::PLANES;

/// Where each group starts among one side's inputs.
const PAWNS: u32 = 0;
const KING: u32 = PAWNS + 48;
const NEIGHBOURS: u32 = KING + 64;
const PASSERS: u32 = NEIGHBOURS + 7 * 36;
const NEAR_KING: u32 = PASSERS + 2 * 384;
const PER_SIDE: u32 = NEAR_KING + 2 * 49;
/// The groups for both sides together follow.
const OPPONENTS: u32 = 2 * PER_SIDE;
const KINGS: u32 = OPPONENTS + 24 * 15;
const RACE: u32 = KINGS + 15 * 15;
const TEMPI: u32 = RACE + 6 * 6;
const RAIDS: u32 = TEMPI + 8 * 8;
const MATERIAL: u32 = RAIDS + 8 * 8;
pub(crate) const PATTERN_INPUTS: usize = MATERIAL as usize + 9 * 9;

const FILE_A: u64 = 0x0101_0101_0101_0101;
const PAWN_RANKS: u64 = 0x00ff_ffff_ffff_ff00;

/// Eight pawns a side give fewer. Planes that are no position may give more, and lose the rest.
pub(super) type Active = ArrayVec<u16, 192>;

/// One side's men and its enemy's, seen with its pawns advancing to lower bits.
#[derive(Clone, Copy)]
struct View {
    pawns: u64,
    king: u32,
    enemies: u64,
    enemy_king: u32,
}

/// Also says whether the files were mirrored, which they are if the mover's king is on the right half.
#[inline(always)]
pub(super) fn patterns(planes: &[u64; PLANES], active: &mut Active) -> bool {
    let is_mirrored = planes[1].trailing_zeros() % 8 >= 4;
    let plane = |at: usize| if is_mirrored { planes[at].reverse_bits().swap_bytes() } else { planes[at] };
    let mover = View {
        pawns: plane(0) & PAWN_RANKS,
        king: plane(1).trailing_zeros() % 64,
        enemies: plane(2) & PAWN_RANKS,
        enemy_king: plane(3).trailing_zeros() % 64,
    };
    let waiter = mover.turned();
    let mut add = |input: u32| _ = active.try_push(input as u16);

    mover.own_inputs(&mut add);
    waiter.own_inputs(&mut |input| add(PER_SIDE + input));
    for pawn in squares(mover.pawns) {
        let (file, row) = (pawn % 8, pawn / 8 - 1);
        let ahead = spread(FILE_A << file) & ((1 << (pawn & !7)) - 1);
        for enemy in squares(mover.enemies & ahead) {
            add(OPPONENTS + 15 * (2 * file + enemy % 8 + 1) + row * (row - 1) / 2 + enemy / 8 - 1);
        }
    }
    add(KINGS + 15 * (7 + mover.enemy_king / 8 - mover.king / 8) + 7 + mover.enemy_king % 8 - mover.king % 8);
    add(RACE + 6 * mover.race(0) + waiter.race(1));
    add(TEMPI + 8 * mover.tempi() + waiter.tempi());
    add(RAIDS + 8 * mover.raid() + waiter.raid());
    add(MATERIAL + 9 * mover.pawns.count_ones().min(8) + waiter.pawns.count_ones().min(8));
    is_mirrored
}

impl View {
    #[inline(always)]
    fn turned(self) -> Self {
        Self {
            pawns: self.enemies.swap_bytes(),
            king: self.enemy_king ^ 56,
            enemies: self.pawns.swap_bytes(),
            enemy_king: self.king ^ 56,
        }
    }

    #[inline(always)]
    fn own_inputs(self, add: &mut impl FnMut(u32)) {
        add(KING + self.king);
        for pawn in squares(self.pawns) {
            add(PAWNS + pawn - 8);
            for neighbour in squares(self.pawns & east(FILE_A << (pawn % 8))) {
                add(NEIGHBOURS + 36 * (pawn % 8) + 6 * (pawn / 8 - 1) + neighbour / 8 - 1);
            }
        }
        for pawn in squares(self.passers()) {
            for (first, king) in [(PASSERS, self.enemy_king), (PASSERS + 384, self.king)] {
                add(first + 64 * (pawn / 8 - 1) + 8 * (king / 8) + (pawn % 8).abs_diff(king % 8));
            }
        }
        let within_three = around(around(around(1 << self.king)));
        for pawn in squares((self.pawns | self.enemies) & within_three) {
            let first = NEAR_KING + 49 * (self.enemies >> pawn & 1) as u32;
            add(first + 7 * (3 + pawn / 8 - self.king / 8) + 3 + pawn % 8 - self.king % 8);
        }
    }

    #[inline(always)]
    fn passers(self) -> u64 {
        let mut guarded = spread(self.enemies) << 8;
        for rows in [1, 2, 4] {
            guarded |= guarded << (8 * rows);
        }
        self.pawns & !guarded
    }

    #[inline(always)]
    fn attacked(self) -> u64 {
        (east(self.enemies) | west(self.enemies)) << 8
    }

    /// One less than the steps of the nearest passed pawn that the enemy king cannot catch, or 5 without one.
    #[inline(always)]
    fn race(self, delay: u32) -> u32 {
        let steps = squares(self.passers()).map(|pawn| {
            let steps = (pawn / 8).min(5);
            let king_steps = (self.enemy_king / 8).max((self.enemy_king % 8).abs_diff(pawn % 8));
            if king_steps > steps + delay { steps } else { 6 }
        });
        steps.fold(6, u32::min) - 1
    }

    /// The single pushes, up to three for a pawn, to squares that no enemy pawn attacks. At most 7.
    #[inline(always)]
    fn tempi(self) -> u32 {
        let free = !(self.pawns | self.enemies | 1 << self.king | 1 << self.enemy_king | self.attacked());
        let mut pawns = self.pawns;
        let mut tempi = 0;
        for _ in 0..3 {
            pawns = pawns >> 8 & free;
            tempi += pawns.count_ones();
        }
        tempi.min(7)
    }

    /// The king's steps to a pawn that it can take, if nothing else moved. 0 if that is more than 7.
    #[inline(always)]
    fn raid(self) -> u32 {
        let open = !(self.pawns | self.attacked() | around(1 << self.enemy_king));
        let mut reached = 1 << self.king;
        let mut steps = 1;
        for _ in 0..7 {
            reached |= around(reached) & open;
            steps += u32::from(reached & self.enemies == 0);
        }
        steps % 8
    }
}

#[inline(always)]
fn east(squares: u64) -> u64 {
    squares << 1 & !FILE_A
}

#[inline(always)]
fn west(squares: u64) -> u64 {
    (squares & !FILE_A) >> 1
}

/// With the squares to either side.
#[inline(always)]
fn spread(squares: u64) -> u64 {
    squares | east(squares) | west(squares)
}

/// With the squares a king's step away.
#[inline(always)]
pub(super) fn around(squares: u64) -> u64 {
    let three = spread(squares);
    three | three << 8 | three >> 8
}

#[inline(always)]
fn squares(mut set: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let square = (set != 0).then(|| set.trailing_zeros());
        set &= set.wrapping_sub(1);
        square
    })
}
