//! How far a run has come, and by which way. It is saved inside each checkpoint.

use plymill_pawnwars::{Blunders, Score};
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
    /// Of that network's file. A checkpoint of version 1 has none.
    pub best_hash: Option<String>,
    pub generations: Vec<Generation>,
    pub ratings: Vec<Rating>,
    /// The first release made none.
    #[serde(default)]
    pub tests: Vec<EndingTest>,
}

/// A row of `endings.csv`: how often the first choice loses the value, with its 95% interval.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct EndingTest {
    pub generation: u64,
    pub games: u64,
    pub share: f32,
    pub share_low: f32,
    pub share_high: f32,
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
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Rating {
    pub generation: u64,
    pub games: u64,
    /// The generation that it played.
    pub opponent: u64,
    pub score: f32,
    pub elo: f32,
    pub elo_low: f32,
    pub elo_high: f32,
}

impl Rating {
    /// Such as "scored 61% against generation 4".
    pub fn result(&self) -> String {
        format!("scored {:.0}% against generation {}", 100.0 * self.score, self.opponent)
    }
}

impl History {
    /// For the generation that has just learned from `sums`.
    pub(super) fn add_generation(&mut self, sums: &SelfPlaySummary, rate: f32, losses: Losses) {
        let played = (sums.white_wins + sums.black_wins + sums.draws).max(1) as f32;
        let plies = sums.plies as f32;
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

    pub(super) fn add_test(&mut self, blunders: Blunders) {
        let [share_low, share_high] = blunders.interval().map(|share| share as f32);
        let share = blunders.share() as f32;
        push_thinly(
            &mut self.tests,
            EndingTest { generation: self.generation, games: self.games, share, share_low, share_high },
        );
    }

    /// For a match of the newest generation against the best. The errors of a chain of matches add in squares.
    pub(super) fn add_rating(&mut self, Score { share, elo, elo_low, elo_high }: Score) -> Rating {
        let [score, gain, low, high] = [share, elo, elo_low, elo_high].map(|number| number as f32);
        let best = self.best;
        let elo = self.best.elo + gain;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratings_build_on_the_best_network_and_their_errors_add_in_squares() {
        let mut history = History::default();
        let mut rate = |share, elo: f64, error: f64| {
            history.generation += 1;
            let rating =
                history.add_rating(Score { share, elo, elo_low: elo - error, elo_high: elo + error });
            (rating.opponent, rating.elo, rating.elo_high - rating.elo)
        };
        assert_eq!(rate(0.64, 100.0, 30.0), (0, 100.0, 30.0));
        assert_eq!(rate(0.43, -50.0, 40.0), (1, 50.0, 50.0));
        assert_eq!(rate(0.53, 20.0, 40.0), (1, 120.0, 50.0));
    }

    #[test]
    fn a_long_runs_rows_are_thinned_and_keep_the_first_and_the_last() {
        let mut rows = Vec::new();
        (0..3 * MOST_ROWS).for_each(|row| push_thinly(&mut rows, row));
        assert!(rows.len() <= MOST_ROWS);
        assert_eq!((rows[0], rows.last()), (0, Some(&(3 * MOST_ROWS - 1))));
    }
}
