//! How a match's games add up to side A's score, and how that is shown.

use plymill_job_api::fields::round;
use plymill_job_api::words::counts;
use plymill_job_api::{Job, JobFailure, Summary};
use plymill_pawnwars::{Hypothesis, Score, colour_of_a};
use plymill_proto::v1::{MatchSpec, MatchSummary, match_summary::Outcomes};
use serde_json::{Value, json};

use super::spec::sprt;
use crate::bulk::{PlayedGame, Tally};

/// A match is given up after this many failed games, since an engine that hangs makes each of them slow.
const MOST_FAILED_GAMES: usize = 3;

/// In `MatchSummary::unscored`, beside the half points.
const FAILED: u8 = 3;
const UNFINISHED: u8 = 4;

pub(super) fn blank(spec: &MatchSpec) -> MatchSummary {
    MatchSummary { sprt: spec.sprt, ..MatchSummary::default() }
}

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

    fn is_settled(&self) -> bool {
        accepted(self).is_some()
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
    let mut taken = 0;
    while let Some(&[white, black]) = summary.unscored[taken..].first_chunk()
        && white.max(black) != UNFINISHED
        && accepted(summary).is_none()
    {
        taken += 2;
        if white.max(black) == FAILED {
            continue;
        }
        summary.pairs.resize(5, 0);
        summary.pairs[usize::from(white + black)] += 1;
        for (outcomes, half_points) in [(&mut summary.as_white, white), (&mut summary.as_black, black)] {
            let outcomes = outcomes.get_or_insert_default();
            *[&mut outcomes.losses, &mut outcomes.draws, &mut outcomes.wins][usize::from(half_points)] += 1;
        }
    }
    summary.unscored.drain(..taken);
    summary.scored += taken as u64;
}

/// How many pairs have given 0, ½, 1, 1½ and 2 points.
fn pairs(summary: &MatchSummary) -> [u64; 5] {
    summary.pairs.as_slice().try_into().unwrap_or_default()
}

fn accepted(summary: &MatchSummary) -> Option<Hypothesis> {
    sprt(summary.sprt?).accepted(pairs(summary))
}

fn summary_of(job: &Job) -> Option<&MatchSummary> {
    MatchSummary::in_summary(job.summary.as_ref()?)
}

/// `None` until a pair of games has been scored, or if the job is no match.
pub fn score_of(job: &Job) -> Option<Score> {
    score(summary_of(job)?)
}

/// The game that decided the match's sequential test. Later ones do not count.
pub fn decided_by(job: &Job) -> Option<u64> {
    summary_of(job).filter(|summary| summary.is_settled()).map(|summary| summary.scored)
}

fn score(summary: &MatchSummary) -> Option<Score> {
    Score::of_pairs(pairs(summary))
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

/// To the digits that listings show.
pub fn rounded(Score { share, elo, elo_low, elo_high }: Score) -> Score {
    let [elo, elo_low, elo_high] = [elo, elo_low, elo_high].map(|elo| round(elo, 1));
    Score { share: round(share, 4), elo, elo_low, elo_high }
}

pub(super) fn phrases(summary: &MatchSummary) -> Vec<String> {
    let Outcomes { wins, draws, losses } = both_colours(summary);
    let phrase = |score| format!("A won {wins}, drew {draws} and lost {losses}: {}", describe(score));
    let failed = counts([("failed", summary.failures.len() as u64)]);
    vec![score(summary).map(phrase).unwrap_or_default(), test_phrase(summary).unwrap_or_default(), failed]
}

fn test_phrase(summary: &MatchSummary) -> Option<String> {
    let test = sprt(summary.sprt?);
    let verdict = match accepted(summary) {
        Some(Hypothesis::H0) => format!("H0 accepted, so A is less than {:+} Elo stronger", test.elo1),
        Some(Hypothesis::H1) => format!("H1 accepted, so A is more than {:+} Elo stronger", test.elo0),
        None => "the test is undecided".into(),
    };
    let [lower, upper] = test.bounds();
    Some(format!("{verdict} (LLR {:.2}, bounds {lower:.2} and {upper:.2})", test.llr(pairs(summary))))
}

fn test_fields(summary: &MatchSummary) -> Option<Value> {
    let test = sprt(summary.sprt?);
    let [lower, upper] = test.bounds();
    let [llr, lower, upper] = [test.llr(pairs(summary)), lower, upper].map(|ratio| round(ratio, 3));
    Some(json!({
        "elo0": test.elo0, "elo1": test.elo1, "alpha": test.alpha, "beta": test.beta,
        "llr": llr, "lower": lower, "upper": upper,
        "accepted": accepted(summary).map(|hypothesis| format!("{hypothesis:?}")),
    }))
}

pub(super) fn fields(summary: &MatchSummary) -> Value {
    let outcomes =
        |Outcomes { wins, draws, losses }| json!({ "wins": wins, "draws": draws, "losses": losses });
    let part = |of: fn(Score) -> f64| score(summary).map(rounded).map(of);
    let failure = |(game, cause)| json!({ "game": game, "cause": cause });
    let Outcomes { wins, draws, losses } = both_colours(summary);
    let sums = summary.sums.clone().unwrap_or_default();
    json!({
        "games": wins + draws + losses, "wins": wins, "draws": draws, "losses": losses,
        "share": part(|score| score.share), "elo": part(|score| score.elo),
        "elo_low": part(|score| score.elo_low), "elo_high": part(|score| score.elo_high),
        "as_white": outcomes(summary.as_white.unwrap_or_default()),
        "as_black": outcomes(summary.as_black.unwrap_or_default()),
        "pairs": pairs(summary), "sprt": test_fields(summary),
        "endings": sums.endings, "plies": sums.plies, "simulations": sums.simulations,
        "failures": summary.failures.iter().map(failure).collect::<Value>(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sequential_test_stops_at_the_same_pair_in_any_order() {
        let sprt = Some(plymill_proto::v1::Sprt { elo0: 0.0, elo1: 100.0, alpha: 0.05, beta: 0.05 });
        let [forwards, backwards] =
            [Vec::from_iter(1..=100), Vec::from_iter((1..=100).rev())].map(|numbers| {
                let mut summary = MatchSummary { sprt, ..MatchSummary::default() };
                numbers
                    .into_iter()
                    .for_each(|number| enter(&mut summary, number, if number < 50 { 2 } else { 0 }));
                summary
            });
        assert_eq!((accepted(&forwards), forwards.scored), (Some(Hypothesis::H1), 24));
        assert_eq!(forwards, backwards);
    }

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
