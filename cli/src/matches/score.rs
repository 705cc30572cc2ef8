//! Side A's score, in words.

use plymill_pawnwars::Score;
use plymill_proto::v1::match_summary::Outcomes;
use plymill_proto::v1::{self, MatchSummary, job::Summary};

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
    let Outcomes { wins, draws, losses } = summary.both_colours();
    let score = |score| format!("A won {wins}, drew {draws} and lost {losses}: {}", describe(score));
    vec![summary.score().map(score).unwrap_or_default(), counts([("failed", summary.failures.len() as u64)])]
}
