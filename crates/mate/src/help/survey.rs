//! Chooses how one fork is searched: with pictures, without them, or in parts.
//!
//! Pictures win by far on most problems, but a blocked position may have millions of pictures and few moves. So the
//! two take turns, with more work allowed each round. What the plain walk has disproved stays in the table.

use shakmaty::{Bitboard, Square};

use super::pictures::{Cast, Gallery, Painter};
use super::{Listing, Spot};
use crate::table::Table;
use crate::{Budget, Stopped};

/// The painting that is allowed by the end of each round. The last keeps all the rounds within a second.
const ROUNDS: [u64; 5] = [1 << 13, 1 << 15, 1 << 17, 1 << 19, 1 << 21];
/// With this much painted, the other squares of the king are left for later. A stopped walk must paint again.
const ENOUGH: u64 = 1 << 19;
/// The two sides' numbers of moves, multiplied, at which a plain walk gets as much work as the painter.
const EVEN_MOBILITY: u64 = 32;

enum Choice<'a> {
    /// The plain walk has ended, or has been stopped.
    Walked(Listing),
    /// For all but these squares of the king.
    Painted(Box<Gallery<'a>>, Vec<Square>),
    /// Even one square has too many pictures.
    Split,
}

impl Spot {
    /// Searches some or all of the spot's lines, or cuts it into smaller forks.
    pub(super) fn survey(&self, table: &Table, most: usize, budget: &mut Budget) -> Listing {
        let kings = self.kings;
        if self.left <= 3 {
            return self.walk(None, table, most, budget);
        }
        let parts = || Listing { rest: self.fork(kings).by_moves().collect(), ..Listing::default() };
        if self.board.has_en_passant() {
            return parts();
        }
        let cast =
            Cast::new(&self.board, self.rules.play.aim, self.rules.finisher, self.rules.moves_in(self.left));
        let choose = |budget: &mut Budget| self.choose(&cast, table, most, budget);
        budget.prepare_and_use(choose, |choice, budget| match choice {
            Choice::Walked(listing) => listing,
            Choice::Split => parts(),
            Choice::Painted(gallery, unpainted) => {
                let painted = kings & !Bitboard::from_iter(unpainted.iter().copied());
                let mut listing = self.walk(Some((*gallery, painted)), table, most, budget);
                listing.rest.extend(unpainted.into_iter().map(|king| self.fork(king.into())));
                listing
            }
        })
    }

    fn choose<'a>(&self, cast: &'a Cast, table: &Table, most: usize, budget: &mut Budget) -> Choice<'a> {
        let all = cast.ends_among(self.kings);
        let mut ends = &all[..];
        let mut painter = Painter::new(cast);
        for most_work in ROUNDS {
            if let Some(listing) = self.walk_briefly(self.nodes_beside(most_work), table, most, budget) {
                return Choice::Walked(listing);
            }
            let before = painter.work();
            while let [king, later @ ..] = ends
                && (painter.work() < ENOUGH || ends.len() == all.len())
                && painter.paint(*king, most_work).is_ok()
            {
                ends = later;
            }
            // The next walk will find that the budget is spent.
            let _ = budget.spend_many(painter.work() - before);
            if ends.is_empty() {
                break;
            }
        }
        if ends.len() == all.len() && !all.is_empty() {
            return Choice::Split;
        }
        Choice::Painted(Box::new(painter.gallery()), ends.to_vec())
    }

    /// The nodes for the plain walk of a round. Once painting has proved dear, they are more where moves are few.
    fn nodes_beside(&self, painting: u64) -> u64 {
        let least = painting / 8;
        if painting < ENOUGH || self.board.in_check() {
            return least;
        }
        let mobility = self.board.count_moves() * self.board.pass().count_moves().max(1);
        (painting * EVEN_MOBILITY / mobility as u64).clamp(least, 3 * painting)
    }

    /// `None` if only the lack of `nodes` has stopped it.
    fn walk_briefly(&self, nodes: u64, table: &Table, most: usize, budget: &mut Budget) -> Option<Listing> {
        let mut listing = Listing::default();
        let outcome = budget.portion(nodes, |budget| {
            listing = self.walk(None, table, most, budget);
            if listing.rest.is_empty() || listing.solutions.len() >= most { Ok(()) } else { Err(Stopped) }
        });
        (outcome != Ok(None)).then_some(listing)
    }
}
