//! The client's side of self-play: settings, jobs, the folder of a run, and exports.

mod config;
mod export;
pub(crate) mod flags;
pub(crate) mod job;
mod openings;
mod record;
mod run;
pub(crate) mod tally;

use plymill_pawnwars::Settings;
use plymill_proto::v1;
use serde_json::{Value, json};

pub(crate) use self::export::{Exporter, Format};
pub(crate) use self::flags::SettingsFlags;
pub(crate) use self::openings::Openings;
pub(crate) use self::record::{Part, Record};
pub(crate) use self::run::Run;

/// Stands for the plain evaluator, wherever a network is named.
pub(crate) const NO_NETWORK: &str = "none";

pub(crate) fn network_name(spec: &v1::SelfPlaySpec) -> &str {
    if spec.network.is_empty() { NO_NETWORK } else { &spec.network }
}

pub(crate) fn spec_fields(spec: &v1::SelfPlaySpec) -> Value {
    let mut fields = spec.checked_settings().map_or(Value::Null, |settings| settings_fields(&settings));
    fields["first_game"] = json!(spec.first_game);
    fields["network"] = json!(network_name(spec));
    fields["openings"] = json!(spec.openings);
    fields
}

/// By way of text, where an `f32` such as 0.3 does not grow digits.
fn settings_fields(settings: &Settings) -> Value {
    serde_json::to_string(settings).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}
