//! Adds up the games of self-play jobs, and puts the sums in words.

use indicatif::HumanCount;
use plymill_proto::v1::{self, SelfPlaySummary, job::Summary};

use super::{Part, job};
use crate::cluster::Client;
use crate::exit::Exit;
use crate::summary::{counts, join};

pub(crate) fn of_job(job: &v1::Job) -> SelfPlaySummary {
    if let Some(Summary::SelfPlay(summary)) = &job.summary {
        summary.clone()
    } else {
        SelfPlaySummary::default()
    }
}

/// The sums over the games that each job gives to its run.
pub(crate) async fn of_run(
    client: &Client,
    parts: &[Part],
    jobs: &[v1::Job],
) -> Result<SelfPlaySummary, Exit> {
    let mut sums = SelfPlaySummary::default();
    for (part, job) in parts.iter().zip(jobs) {
        if job.done == part.games {
            sums.add(of_job(job));
            continue;
        }
        // A cancelled job has also counted games that its successor played again.
        let count = |game| {
            sums.count(&game);
            Ok(())
        };
        job::games(client, job.id, part.numbers(), count).await?;
    }
    Ok(sums)
}

/// Such as "6 won by White, 4 drawn; 6 promotion, 4 stalemate; 61.2 plies a game, 28.0% king moves".
pub(crate) fn describe(sums: &SelfPlaySummary) -> String {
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

pub(crate) fn pace(games: u64, simulations: u64, seconds: f64) -> String {
    let each_second = |count: u64| count as f64 / seconds.max(0.001);
    format!(
        "{:.1} games and {} simulations a second",
        each_second(games),
        HumanCount(each_second(simulations) as u64)
    )
}
