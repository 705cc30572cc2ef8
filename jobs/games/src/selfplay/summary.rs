//! The sums over games, and how they are shown.

use plymill_job_api::words::{counts, join, with_commas};
use plymill_job_api::{Job, Summary};
use plymill_pawnwars::Game;
use plymill_proto::v1::SelfPlaySummary;
use serde_json::{Value, json};

use crate::bulk::{PlayedGame, Tally};

impl Tally for SelfPlaySummary {
    fn in_summary(summary: &Summary) -> Option<&Self> {
        if let Summary::SelfPlay(sums) = summary { Some(sums) } else { None }
    }

    fn summary(&self) -> Summary {
        Summary::SelfPlay(self.clone())
    }

    fn count(&mut self, _: u64, game: &PlayedGame) {
        match game {
            PlayedGame::Finished(game) => count(self, game),
            PlayedGame::Failed(_) => self.failed += 1,
        }
    }
}

pub fn sums_of(job: &Job) -> SelfPlaySummary {
    job.summary.as_ref().and_then(SelfPlaySummary::in_summary).cloned().unwrap_or_default()
}

pub fn count(sums: &mut SelfPlaySummary, game: &Game) {
    *match game.winner() {
        Some(winner) => winner.fold_wb(&mut sums.white_wins, &mut sums.black_wins),
        None => &mut sums.draws,
    } += 1;
    *sums.endings.entry(game.ending().name().into()).or_default() += 1;
    sums.plies += game.ply_count() as u64;
    sums.king_moves += game.king_moves() as u64;
    sums.simulations = sums.simulations.saturating_add(game.simulations());
}

pub fn add(sums: &mut SelfPlaySummary, more: SelfPlaySummary) {
    sums.white_wins += more.white_wins;
    sums.black_wins += more.black_wins;
    sums.draws += more.draws;
    sums.failed += more.failed;
    for (ending, games) in more.endings {
        *sums.endings.entry(ending).or_default() += games;
    }
    sums.plies += more.plies;
    sums.king_moves += more.king_moves;
    sums.simulations = sums.simulations.saturating_add(more.simulations);
}

pub(super) fn fields(sums: &SelfPlaySummary) -> Value {
    let SelfPlaySummary { white_wins, black_wins, draws, failed, endings, plies, king_moves, simulations } =
        sums;
    json!({
        "white_wins": white_wins, "black_wins": black_wins, "draws": draws, "failed": failed,
        "endings": endings, "plies": plies, "king_moves": king_moves, "simulations": simulations,
    })
}

/// Such as "6 won by White, 4 drawn; 6 promotion, 4 stalemate; 61.2 plies a game, 28.0% king moves".
pub fn describe(sums: &SelfPlaySummary) -> String {
    let &SelfPlaySummary { white_wins, black_wins, draws, failed, plies, king_moves, .. } = sums;
    let length = plies as f64 / (white_wins + black_wins + draws) as f64;
    let share = 100.0 * king_moves as f64 / plies as f64;
    join([
        counts([
            ("won by White", white_wins),
            ("won by Black", black_wins),
            ("drawn", draws),
            ("failed", failed),
        ]),
        counts(sums.endings.iter().map(|(ending, games)| (ending.as_str(), *games))),
        if plies == 0 { String::new() } else { format!("{length:.1} plies a game, {share:.1}% king moves") },
    ])
}

pub fn pace(games: u64, simulations: u64, seconds: f64) -> String {
    let each_second = |count: u64| count as f64 / seconds.max(0.001);
    format!(
        "{:.1} games and {} simulations a second",
        each_second(games),
        with_commas(each_second(simulations) as u64)
    )
}
