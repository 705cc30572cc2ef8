//! A mine job's settings, and their limits.

use plymill_job_api::BadSettings;
use plymill_mate::Mining;
use plymill_proto::v1::MineSpec;
use serde_json::{Value, json};

pub const DEFAULT_MATE: u8 = 3;
pub const DEFAULT_HUNT: u8 = 8;
/// A slice ends only between two positions, and one move more could take minutes in each.
pub const LONGEST_MATE: u8 = 5;
pub const LONGEST_HUNT: u8 = 30;

pub(crate) fn mining(spec: &MineSpec) -> Result<Mining, BadSettings> {
    let within = |name: &str, given: Option<u32>, usual: u8, least: u8, most: u8| {
        let moves = given.map_or(Ok(usual), u8::try_from).ok().filter(|moves| (least..=most).contains(moves));
        moves.ok_or_else(|| BadSettings::new(format!("{name} must be from {least} to {most}")))
    };
    Ok(Mining {
        mate: within("mate", spec.mate, DEFAULT_MATE, 1, LONGEST_MATE)?,
        hunt: within("hunt", spec.hunt, DEFAULT_HUNT, 0, LONGEST_HUNT)?,
        all: spec.all,
    })
}

pub(crate) fn fields(spec: &MineSpec) -> Value {
    json!({
        "mate": spec.mate.unwrap_or(DEFAULT_MATE.into()), "hunt": spec.hunt.unwrap_or(DEFAULT_HUNT.into()),
        "all": spec.all, "missed": spec.missed, "player": spec.player,
    })
}
