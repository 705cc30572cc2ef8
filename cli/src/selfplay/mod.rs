//! The client's side of self-play: settings, jobs, the folder of a run, and exports.

mod export;
pub(crate) mod flags;
pub(crate) mod job;
mod openings;
mod record;
mod run;
pub(crate) mod tally;

use plymill_proto::v1;
use serde_json::{Value, json};

pub(crate) use self::export::{Exporter, Format};
pub(crate) use self::flags::{GameFlags, SettingsFlags};
pub(crate) use self::openings::Openings;
pub(crate) use self::record::{Part, Record};
pub(crate) use self::run::Run;
use crate::run_folder;

/// Stands for the plain evaluator, wherever a network is named.
pub(crate) const NO_NETWORK: &str = "none";

pub(crate) fn network_name(spec: &v1::SelfPlaySpec) -> &str {
    if spec.network.is_empty() { NO_NETWORK } else { &spec.network }
}

pub(crate) fn spec_fields(spec: &v1::SelfPlaySpec) -> Value {
    let mut fields = spec.checked_settings().map_or(Value::Null, |settings| run_folder::fields(&settings));
    fields["first_game"] = json!(spec.first_game);
    fields["network"] = json!(network_name(spec));
    fields["openings"] = json!(spec.openings);
    fields
}
