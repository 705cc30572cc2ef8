//! Side A's score, in words and as fields.

use plymill_pawnwars::Score;
use plymill_proto::v1::match_summary::Outcomes;
use plymill_proto::v1::{self, MatchSummary, job::Summary};
use serde_json::{Value, json};

use crate::summary::counts;

/// `None` until a pair of games has been scored, or if the job is no match.
pub(crate) fn of_job(job: &v1::Job) -> Option<Score> {
    if let Some(Summary::MatchPlay(summary)) = &job.summary { summary.score() } else { None }
}

/// Such as "75.0%, +191 Elo (95%: +120 to +250)".
pub(crate) fn describe(Score { share, elo, elo_low, elo_high }: Score) -> String {
    let [elo, low, high] = [elo, elo_low, elo_high].map(|elo| elo.round() as i64);
    format!("{:.1}%, {elo:+} Elo (95%: {low:+} to {high:+})", 100.0 * share)
}

/// The parts of a job's line.
pub(crate) fn groups(summary: &MatchSummary) -> Vec<String> {
    let Outcomes { wins, draws, losses } = both_colours(summary);
    let score = |score| format!("A won {wins}, drew {draws} and lost {losses}: {}", describe(score));
    vec![summary.score().map(score).unwrap_or_default(), counts([("failed", summary.failures.len() as u64)])]
}

pub(crate) fn fields(summary: &MatchSummary) -> Value {
    let outcomes =
        |Outcomes { wins, draws, losses }| json!({ "wins": wins, "draws": draws, "losses": losses });
    let rounded =
        |scale: f64, of: fn(Score) -> f64| summary.score().map(|score| (of(score) * scale).round() / scale);
    let failure = |(game, cause)| json!({ "game": game, "cause": cause });
    let (Outcomes { wins, draws, losses }, sums) =
        (both_colours(summary), summary.sums.clone().unwrap_or_default());
    json!({
        "games": wins + draws + losses, "wins": wins, "draws": draws, "losses": losses,
        "share": rounded(1e4, |score| score.share), "elo": rounded(10.0, |score| score.elo),
        "elo_low": rounded(10.0, |score| score.elo_low), "elo_high": rounded(10.0, |score| score.elo_high),
        "as_white": outcomes(summary.as_white.unwrap_or_default()),
        "as_black": outcomes(summary.as_black.unwrap_or_default()),
        "pairs": <[u64; 5]>::try_from(summary.pairs.as_slice()).unwrap_or_default(),
        "endings": sums.endings, "plies": sums.plies, "simulations": sums.simulations,
        "failures": summary.failures.iter().map(failure).collect::<Value>(),
    })
}

fn both_colours(summary: &MatchSummary) -> Outcomes {
    let [white, black] = [summary.as_white, summary.as_black].map(Option::unwrap_or_default);
    Outcomes {
        wins: white.wins + black.wins,
        draws: white.draws + black.draws,
        losses: white.losses + black.losses,
    }
}
