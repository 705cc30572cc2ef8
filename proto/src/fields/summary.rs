//! What each kind of job has found so far.

use plymill_pawnwars::Score;
use serde_json::{Value, json};

use crate::v1::{self, MatchSummary, SelfPlaySummary, job::Summary, match_summary::Outcomes};

pub fn of_summary(job: &v1::Job) -> Value {
    match &job.summary {
        Some(Summary::Solve(summary)) => of_solve(summary),
        Some(Summary::SelfPlay(summary)) => of_self_play(summary),
        Some(Summary::MatchPlay(summary)) => of_match(summary),
        Some(Summary::BestMove(answer)) if !answer.uci.is_empty() => json!({
            "uci": answer.uci, "value": answer.value, "policy": answer.policy,
            "simulations": answer.simulations, "proven_plies": answer.proven_plies,
        }),
        Some(Summary::BestMove(_)) | None => Value::Null,
    }
}

fn of_solve(summary: &v1::SolveSummary) -> Value {
    let mut fields = Value::from_iter(summary.statuses());
    fields["limited"] = summary.limited.into();
    fields["findings"] = json!(summary.findings);
    fields["nodes"] = summary.nodes.into();
    fields["seconds"] = json!((summary.seconds * 1000.0).round() / 1000.0);
    let search = |open: &v1::OpenSearch| {
        json!({
            "index": open.index, "mate_in": open.mate_in, "no_mate_within": open.no_mate_within,
            "distance": open.distance, "percent_settled": (open.share_settled * 1000.0).floor() / 10.0,
            "units": open.units, "nodes": open.nodes, "seconds": (open.seconds * 10.0).round() / 10.0,
        })
    };
    fields["searching"] = summary.searching.iter().map(search).collect();
    fields
}

fn of_self_play(sums: &SelfPlaySummary) -> Value {
    let SelfPlaySummary { white_wins, black_wins, draws, failed, endings, plies, king_moves, simulations } =
        sums;
    json!({
        "white_wins": white_wins, "black_wins": black_wins, "draws": draws, "failed": failed,
        "endings": endings, "plies": plies, "king_moves": king_moves, "simulations": simulations,
    })
}

fn of_match(summary: &MatchSummary) -> Value {
    let outcomes =
        |Outcomes { wins, draws, losses }| json!({ "wins": wins, "draws": draws, "losses": losses });
    let rounded =
        |scale: f64, of: fn(Score) -> f64| summary.score().map(|score| (of(score) * scale).round() / scale);
    let failure = |(game, cause)| json!({ "game": game, "cause": cause });
    let (Outcomes { wins, draws, losses }, sums) =
        (summary.both_colours(), summary.sums.clone().unwrap_or_default());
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
