//! Draws every picture in which help or series play could end, and counts the moves to each.
//!
//! A picture gives some men a duty, mostly a square to stand on. It is drawn by mending: start with every man at
//! home and the king on its last square, find one flaw such as a flight, and try each way to remove that flaw.
//!
//! No solution is missed. Take its final position, and a sketch whose decisions all hold there. The sketch's flaw is
//! not in that position, so one of the remedies holds there too, and each remedy decides something new. So the
//! mending ends with a picture whose duties that solution does. Flaws that are overlooked only add pictures.

mod cast;
mod costs;
mod distance;
mod flaws;
mod gallery;
mod last_move;
mod remedies;
mod sketch;
mod stalemate;

use arrayvec::ArrayVec;
use indexmap::IndexSet;
use plymill_chess::Aim;
use rustc_hash::FxBuildHasher;
use shakmaty::{Bitboard, Color, Role, Square, attacks};

pub(super) use cast::Cast;
use cast::{MOST_MEN, Man, Way};
use distance::Duty;
pub(super) use gallery::{Gallery, Prospects};
use sketch::Sketch;

/// A picture must be looked at in position after position, so it counts as this many sketches.
const PICTURE_WORK: u64 = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Picture {
    /// By the men's places in the cast.
    duties: [Duty; MOST_MEN],
    /// The last move is no part of the duties: they lead up to a battery, which it fires.
    fires: bool,
}

/// The pictures take more work than was allowed.
pub(super) struct TooMany;

type Drawn = Result<(), TooMany>;

#[derive(Clone, Copy)]
struct Placement<'a> {
    man: &'a Man,
    way: &'a Way,
    square: Square,
}

pub(super) struct Painter<'a> {
    cast: &'a Cast,
    finisher: Color,
    /// Where the other side's king ends.
    king: Square,
    /// That king, then in a mate the man that checks it, and then the others whose squares are decided.
    placed: ArrayVec<Placement<'a>, MOST_MEN>,
    pictures: IndexSet<Picture, FxBuildHasher>,
    /// In sketches.
    work: u64,
    most_work: u64,
}

impl<'a> Painter<'a> {
    pub(super) fn new(cast: &'a Cast) -> Self {
        let (placed, pictures) = Default::default();
        let finisher = cast.finisher;
        Self { cast, finisher, king: cast.kings[!finisher], placed, pictures, work: 0, most_work: 0 }
    }

    pub(super) fn work(&self) -> u64 {
        self.work
    }

    /// Adds the pictures with the king on one of its [ends](Cast::ends_among), or none if the work in all would
    /// pass `most_work`.
    pub(super) fn paint(&mut self, king: Square, most_work: u64) -> Drawn {
        (self.king, self.most_work) = (king, most_work);
        let before = self.pictures.len();
        let man = self.cast.man(self.cast.kings[!self.finisher]);
        let mut sketch = Sketch::new(self.cast);
        sketch.send_away(attacks::king_attacks(king) & self.cast.kings[self.finisher]);
        sketch.place(man, &man.ways[0], king);
        self.placed.clear();
        self.placed.push(Placement { man, way: &man.ways[0], square: king });
        let drawn = match self.cast.aim {
            Aim::Mate => self.guard(&sketch, king),
            Aim::Stalemate => self.mend(&sketch),
        };
        drawn.inspect_err(|_| self.pictures.truncate(before))
    }

    pub(super) fn gallery(&self) -> Gallery<'a> {
        Gallery::new(self.cast, self.pictures.iter())
    }

    fn spend(&mut self, work: u64) -> Drawn {
        self.work += work;
        if self.work > self.most_work { Err(TooMany) } else { Ok(()) }
    }

    /// Takes a sketch that has no flaw.
    fn finish(&mut self, sketch: &Sketch) -> Drawn {
        let mut picture = Picture { duties: [Duty::NONE; _], fires: false };
        let mut assign = |home, duty| picture.duties[self.cast.place(home)] = duty;
        for &Placement { man, way, square } in &self.placed {
            assign(man.home, Duty::stand(way.role, square));
        }
        let leavers = self.leavers(sketch, Color::White) | self.leavers(sketch, Color::Black);
        leavers.for_each(|home| assign(home, Duty::LEAVE));
        sketch.fallen.for_each(|home| assign(home, Duty::FALL));
        match self.cast.aim {
            Aim::Mate => self.keep_with_last_moves(sketch, picture),
            Aim::Stalemate => self.keep(picture),
        }
    }

    fn keep(&mut self, picture: Picture) -> Drawn {
        if self.pictures.insert(picture) { self.spend(PICTURE_WORK) } else { Ok(()) }
    }

    /// Where a way could take a free man.
    #[inline(always)]
    fn squares_for(&self, sketch: &Sketch, man: &Man, way: &Way) -> Bitboard {
        let mut squares = way.within.at(sketch.spare[man.color]) & sketch.open();
        if way.role == man.role {
            squares &= !(sketch.away & man.home);
        }
        if way.role == Role::King {
            squares &= !attacks::king_attacks(self.king);
        }
        squares
    }

    /// Where a free man of a side could still be placed.
    #[inline(always)]
    fn fillable(&self, sketch: &Sketch, color: Color) -> Bitboard {
        let reach =
            self.cast.men_of(color, sketch.free()).map(|man| man.stands_within.at(sketch.spare[color]));
        reach.fold(Bitboard::EMPTY, |all, reach| all | reach) & sketch.open()
    }
}
