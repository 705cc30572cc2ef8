//! How a match's games add up to side A's score, and how that is shown.

use plymill_job_api::words::counts;
use plymill_job_api::{Job, JobFailure, Summary};
use plymill_pawnwars::{Score, colour_of_a};
use plymill_proto::v1::{MatchSummary, match_summary::Outcomes};
use serde_json::{Value, json};

use crate::bulk::{PlayedGame, Tally};

/// A match is given up after this many failed games, since an engine that hangs makes each of them slow.
const MOST_FAILED_GAMES: usize = 3;

/// In `MatchSummary::unscored`, beside the half points.
const FAILED: u8 = 3;
const UNFINISHED: u8 = 4;

impl Tally for MatchSummary {
    fn in_summary(summary: &Summary) -> Option<&Self> {
        if let Summary::MatchPlay(summary) = summary { Some(summary) } else { None }
    }

    fn summary(&self) -> Summary {
        Summary::MatchPlay(self.clone())
    }

    fn count(&mut self, number: u64, game: &PlayedGame) {
        self.sums.get_or_insert_default().count(number, game);
        let mark = match game {
            PlayedGame::Finished(game) => {
                game.winner().map_or(1, |winner| if winner == colour_of_a(number) { 2 } else { 0 })
            }
            PlayedGame::Failed(cause) => {
                self.failures.insert(number, cause.into());
                FAILED
            }
        };
        enter(self, number, mark);
    }

    fn failure(&self) -> Option<JobFailure> {
        let causes = self.failures.iter().map(|(number, cause)| format!("game {number}: {cause}"));
        let causes: Vec<_> = causes.take(MOST_FAILED_GAMES).collect();
        (!causes.is_empty())
            .then(|| JobFailure { cause: causes.join("; "), ends_job: causes.len() == MOST_FAILED_GAMES })
    }
}

fn enter(summary: &mut MatchSummary, number: u64, mark: u8) {
    let Some(at) = number.checked_sub(summary.scored + 1).map(|at| at as usize) else { return };
    summary.unscored.resize(summary.unscored.len().max(at + 1), UNFINISHED);
    summary.unscored[at] = mark;
    let finished = summary.unscored.iter().take_while(|&&mark| mark != UNFINISHED).count();
    let ready: Vec<u8> = summary.unscored.drain(..finished - finished % 2).collect();
    summary.scored += ready.len() as u64;
    for &[white, black] in ready.as_chunks().0.iter().filter(|[white, black]| *white.max(black) < FAILED) {
        summary.pairs.resize(5, 0);
        summary.pairs[usize::from(white + black)] += 1;
        for (outcomes, half_points) in [(&mut summary.as_white, white), (&mut summary.as_black, black)] {
            let outcomes = outcomes.get_or_insert_default();
            *[&mut outcomes.losses, &mut outcomes.draws, &mut outcomes.wins][usize::from(half_points)] += 1;
        }
    }
}

/// `None` until a pair of games has been scored, or if the job is no match.
pub fn score_of(job: &Job) -> Option<Score> {
    score(MatchSummary::in_summary(job.summary.as_ref()?)?)
}

fn score(summary: &MatchSummary) -> Option<Score> {
    Score::of_pairs(summary.pairs.as_slice().try_into().ok()?)
}

fn both_colours(summary: &MatchSummary) -> Outcomes {
    let [white, black] = [summary.as_white, summary.as_black].map(Option::unwrap_or_default);
    Outcomes {
        wins: white.wins + black.wins,
        draws: white.draws + black.draws,
        losses: white.losses + black.losses,
    }
}

/// Such as "75.0%, +191 Elo (95%: +120 to +250)".
pub fn describe(Score { share, elo, elo_low, elo_high }: Score) -> String {
    let [elo, low, high] = [elo, elo_low, elo_high].map(|elo| elo.round() as i64);
    format!("{:.1}%, {elo:+} Elo (95%: {low:+} to {high:+})", 100.0 * share)
}

pub(super) fn phrases(summary: &MatchSummary) -> Vec<String> {
    let Outcomes { wins, draws, losses } = both_colours(summary);
    let phrase = |score| format!("A won {wins}, drew {draws} and lost {losses}: {}", describe(score));
    vec![score(summary).map(phrase).unwrap_or_default(), counts([("failed", summary.failures.len() as u64)])]
}

pub(super) fn fields(summary: &MatchSummary) -> Value {
    let outcomes =
        |Outcomes { wins, draws, losses }| json!({ "wins": wins, "draws": draws, "losses": losses });
    let rounded =
        |scale: f64, of: fn(Score) -> f64| score(summary).map(|score| (of(score) * scale).round() / scale);
    let failure = |(game, cause)| json!({ "game": game, "cause": cause });
    let Outcomes { wins, draws, losses } = both_colours(summary);
    let sums = summary.sums.clone().unwrap_or_default();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quick_games_wait_for_the_games_before_them() {
        let mut summary = MatchSummary::default();
        for (number, mark) in [(3, 2), (4, 2), (6, 2), (2, 1), (7, 2)] {
            enter(&mut summary, number, mark);
            assert_eq!(score(&summary), None);
        }
        enter(&mut summary, 1, 0);
        assert_eq!((summary.scored, &summary.pairs[..]), (4, &[0, 1, 0, 0, 1][..]));
        enter(&mut summary, 5, FAILED);
        assert_eq!((summary.scored, &summary.unscored[..]), (6, &[2][..]));
        assert_eq!(score(&summary).unwrap().share, 2.5 / 4.0);
        let (white, black) = (summary.as_white.unwrap(), summary.as_black.unwrap());
        assert_eq!([white.wins, white.draws, white.losses], [1, 0, 1]);
        assert_eq!([black.wins, black.draws, black.losses], [1, 1, 0]);
    }
}
