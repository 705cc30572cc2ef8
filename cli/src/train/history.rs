//! How far a run has come, and by which way. It is saved inside each checkpoint.

use plymill_pawnwars::Score;
use plymill_proto::v1::SelfPlaySummary;
use plymill_train::Losses;
use serde::{Deserialize, Serialize};

/// Past this many rows every other one is dropped, so that no file grows without end.
const MOST_ROWS: usize = 4000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct History {
    pub generation: u64,
    /// The games up to this count have been learned from.
    pub games: u64,
    /// The games up to this count have left the window.
    pub forgotten: u64,
    pub positions: u64,
    pub seconds: f64,
    /// The best network so far, which later ones are measured against.
    pub best: Rating,
    pub generations: Vec<Generation>,
    pub ratings: Vec<Rating>,
}

/// A row of `generations.csv`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Generation {
    pub generation: u64,
    pub games: u64,
    pub positions: u64,
    pub seconds: f32,
    pub rate: f32,
    pub policy_loss: f32,
    pub value_loss: f32,
    pub plies_per_game: f32,
    pub king_move_share: f32,
    pub draw_share: f32,
}

/// A row of `elo.csv`. The first network stands at 0.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Rating {
    pub generation: u64,
    pub games: u64,
    /// The generation that it played.
    pub opponent: u64,
    pub score: f32,
    pub elo: f32,
    pub elo_low: f32,
    pub elo_high: f32,
}

impl History {
    /// For the generation that has just learned from `sums`.
    pub(super) fn add_generation(&mut self, sums: &SelfPlaySummary, rate: f32, losses: Losses) {
        let (played, plies) =
            ((sums.white_wins + sums.black_wins + sums.draws).max(1) as f32, sums.plies as f32);
        self.generation += 1;
        let row = Generation {
            generation: self.generation,
            games: self.games,
            positions: self.positions,
            seconds: self.seconds as f32,
            rate,
            policy_loss: losses.policy,
            value_loss: losses.value,
            plies_per_game: plies / played,
            king_move_share: sums.king_moves as f32 / plies.max(1.0),
            draw_share: sums.draws as f32 / played,
        };
        push_thinly(&mut self.generations, row);
    }

    /// For a match of the newest generation against the best. The errors of a chain of matches add in squares.
    pub(super) fn add_rating(&mut self, Score { share, elo, elo_low, elo_high }: Score) -> Rating {
        let [score, gain, low, high] = [share, elo, elo_low, elo_high].map(|number| number as f32);
        let (best, elo) = (self.best, self.best.elo + gain);
        let rating = Rating {
            generation: self.generation,
            games: self.games,
            opponent: best.generation,
            score,
            elo,
            elo_low: elo - (best.elo - best.elo_low).hypot(gain - low),
            elo_high: elo + (best.elo_high - best.elo).hypot(high - gain),
        };
        push_thinly(&mut self.ratings, rating);
        if score > 0.5 {
            self.best = rating;
        }
        rating
    }
}

fn push_thinly<T>(rows: &mut Vec<T>, row: T) {
    if rows.len() >= MOST_ROWS {
        let mut keep = false;
        rows.retain(|_| {
            keep = !keep;
            keep
        });
    }
    rows.push(row);
}
