//! The settings of each kind of job.

use serde::Serialize;
use serde_json::{Value, json};

use crate::v1::{self, job_spec::Kind, match_side::Limit};

pub fn of_spec(job: &v1::Job) -> Value {
    let word = |name: &str| name.split_once('_').map(|(_, word)| word.to_lowercase());
    match job.kind() {
        Some(Kind::Solve(spec)) => json!({
            "mate": spec.mate, "slack": spec.slack, "study": word(spec.study().as_str_name()),
            "goal": word(spec.goal().as_str_name()), "time": spec.seconds,
            "nodes": spec.nodes, "split": word(spec.split().as_str_name()),
            "extent": spec.trees.and(word(spec.trees().as_str_name())), "quiet_moves": spec.quiet_moves,
        }),
        Some(Kind::SelfPlay(spec)) => of_self_play_spec(spec),
        Some(Kind::MatchPlay(spec)) => of_match_spec(spec),
        Some(Kind::BestMove(spec)) => json!({
            "fen": spec.fen, "moves": spec.moves, "network": spec.network,
            "simulations": spec.simulations, "milliseconds": spec.milliseconds,
        }),
        None => Value::Null,
    }
}

/// By way of text, where an `f32` such as 0.3 does not grow digits.
pub fn of_settings(settings: &impl Serialize) -> Value {
    serde_json::to_string(settings).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

fn of_self_play_spec(spec: &v1::SelfPlaySpec) -> Value {
    let mut fields = spec.checked_settings().map_or(Value::Null, |settings| of_settings(&settings));
    fields["first_game"] = json!(spec.first_game);
    fields["network"] = json!(spec.network_name());
    fields["openings"] = json!(spec.openings);
    fields
}

fn of_match_spec(spec: &v1::MatchSpec) -> Value {
    let side = |side: &v1::MatchSide| {
        let (nodes, milliseconds) = match side.limit {
            Some(Limit::Nodes(nodes)) => (Some(nodes), None),
            Some(Limit::Milliseconds(time)) => (None, Some(time)),
            None => (None, None),
        };
        json!({
            "name": side.name, "network": side.network(), "engine": side.engine(),
            "nodes": nodes, "milliseconds": milliseconds,
        })
    };
    json!({ "a": spec.a.as_ref().map(side), "b": spec.b.as_ref().map(side), "seed": spec.seed })
}
