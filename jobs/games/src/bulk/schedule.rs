//! Which games a job plays, and from where.

use plymill_job_api::BadSettings;
use plymill_pawnwars::{Game, Position, Settings};

/// The most games and openings of one job.
pub const MOST_GAMES: u64 = 1_000_000_000;
pub const MOST_OPENINGS: usize = 100_000;
/// Far beyond any run, and within what every JSON reader counts exactly.
const LAST_FIRST_GAME: u64 = 1 << 50;

pub(crate) struct Schedule {
    pub first_game: u64,
    pub games: u64,
    pub openings: u64,
    pub games_per_opening: u64,
    /// They say how a game's start departs from its opening, and where it stops.
    pub settings: Settings,
    pub is_repeatable: bool,
    pub has_engine: bool,
}

impl Schedule {
    pub(crate) fn checked(self) -> Result<Self, BadSettings> {
        if !(1..=MOST_GAMES).contains(&self.games)
            || !(1..=LAST_FIRST_GAME).contains(&self.first_game)
            || self.openings == 0
        {
            return Err(BadSettings::new(format!(
                "a job has an opening and 1 to {MOST_GAMES} games, numbered from 1 or later"
            )));
        }
        Ok(self)
    }

    pub(super) fn number(&self, item: u64) -> u64 {
        self.first_game + item - 1
    }

    /// Counted from 1.
    pub(super) fn opening(&self, item: u64) -> u64 {
        (self.number(item) - 1) / self.games_per_opening % self.openings + 1
    }

    /// Whether the game has this item's number and start, and stops where it should.
    pub(super) fn asks_for(&self, item: u64, opening: &Position, game: &Game) -> bool {
        let number = self.number(item);
        game.number() == number
            && game.start() == self.settings.start_of(number, opening)
            && game.stops_as_asked(self.settings.exact_endings)
    }
}
