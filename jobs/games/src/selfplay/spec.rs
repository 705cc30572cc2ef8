//! Self-play settings, to and from their messages.

use plymill_job_api::{BadSettings, fields};
use plymill_pawnwars::{Incentives, KingIncentive, Root, SearchSettings, Settings, Starts};
use plymill_proto::v1::{self, self_play_settings};
use serde_json::{Value, json};

use crate::bulk::Schedule;
use crate::{NO_NETWORK, networks};

pub fn encode_settings(
    Settings { seed, exact_endings, search, incentives, starts }: &Settings,
) -> v1::SelfPlaySettings {
    let root = match search.root {
        Root::Gumbel => self_play_settings::Root::Gumbel,
        Root::Puct => self_play_settings::Root::Puct,
    };
    let incentive = |incentive: &KingIncentive| v1::KingIncentive {
        forward: Some(incentive.forward),
        sideways: Some(incentive.sideways),
        backward: Some(incentive.backward),
        by_pawns: incentive.by_pawns.into(),
        capture: incentive.capture,
    };
    v1::SelfPlaySettings {
        seed: *seed,
        exact_endings: *exact_endings,
        root: root.into(),
        simulations: Some(search.simulations),
        exploration: Some(search.exploration),
        first_play_reduction: Some(search.first_play_reduction),
        candidates: Some(search.candidates),
        value_scale: Some(search.value_scale),
        visit_offset: Some(search.visit_offset),
        dirichlet_alpha: Some(search.dirichlet_alpha),
        dirichlet_share: Some(search.dirichlet_share),
        temperature: Some(search.temperature),
        white_incentive: incentives.white.as_ref().map(incentive),
        black_incentive: incentives.black.as_ref().map(incentive),
        least_random_plies: starts.random_plies[0],
        most_random_plies: starts.random_plies[1],
        random_endings: starts.random_endings,
    }
}

/// With the defaults filled in.
pub fn decode_settings(message: &v1::SelfPlaySpec) -> Result<Settings, BadSettings> {
    let given = message.settings.clone().unwrap_or_default();
    let usual = SearchSettings::default();
    let root = match given.root.try_into().map_err(|_| BadSettings::new("the root search is unknown"))? {
        self_play_settings::Root::Gumbel => Root::Gumbel,
        self_play_settings::Root::Puct => Root::Puct,
    };
    let settings = Settings {
        seed: given.seed,
        exact_endings: given.exact_endings,
        search: SearchSettings {
            root,
            simulations: given.simulations.unwrap_or(usual.simulations),
            exploration: given.exploration.unwrap_or(usual.exploration),
            first_play_reduction: given.first_play_reduction.unwrap_or(usual.first_play_reduction),
            candidates: given.candidates.unwrap_or(usual.candidates),
            value_scale: given.value_scale.unwrap_or(usual.value_scale),
            visit_offset: given.visit_offset.unwrap_or(usual.visit_offset),
            dirichlet_alpha: given.dirichlet_alpha.unwrap_or(usual.dirichlet_alpha),
            dirichlet_share: given.dirichlet_share.unwrap_or(usual.dirichlet_share),
            temperature: given.temperature.unwrap_or(usual.temperature),
        },
        incentives: Incentives {
            white: given.white_incentive.map(incentive).transpose()?,
            black: given.black_incentive.map(incentive).transpose()?,
        },
        starts: Starts {
            random_plies: [given.least_random_plies, given.most_random_plies],
            random_endings: given.random_endings,
        },
    };
    settings.validate().map_err(BadSettings::new)?;
    Ok(settings)
}

pub(super) fn schedule(spec: &v1::SelfPlaySpec) -> Result<Schedule, BadSettings> {
    let schedule = Schedule {
        first_game: spec.first_game,
        games: spec.games,
        openings: spec.openings,
        games_per_opening: 1,
        settings: decode_settings(spec)?,
        is_repeatable: true,
        has_engine: false,
    };
    schedule.checked()
}

/// A hash, or [`NO_NETWORK`].
pub fn network_name(spec: &v1::SelfPlaySpec) -> &str {
    networks::named(&spec.network).unwrap_or(NO_NETWORK)
}

pub(super) fn fields(spec: &v1::SelfPlaySpec) -> Value {
    let mut fields = decode_settings(spec).map_or(Value::Null, |settings| fields::of_settings(&settings));
    fields["first_game"] = json!(spec.first_game);
    fields["network"] = json!(network_name(spec));
    fields["openings"] = json!(spec.openings);
    fields
}

fn incentive(given: v1::KingIncentive) -> Result<KingIncentive, BadSettings> {
    let usual = KingIncentive::default();
    let by_pawns = if given.by_pawns.is_empty() { Ok(usual.by_pawns) } else { given.by_pawns.try_into() };
    Ok(KingIncentive {
        forward: given.forward.unwrap_or(usual.forward),
        sideways: given.sideways.unwrap_or(usual.sideways),
        backward: given.backward.unwrap_or(usual.backward),
        by_pawns: by_pawns.map_err(|_| BadSettings::new("by_pawns needs 17 factors"))?,
        capture: given.capture,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_survive_the_protocol() {
        for preset in Settings::PRESETS {
            let settings = Settings { seed: u64::MAX, ..Settings::preset(preset).unwrap() };
            let spec = v1::SelfPlaySpec { settings: Some(encode_settings(&settings)), ..Default::default() };
            assert_eq!(decode_settings(&spec).unwrap(), settings);
        }
        assert_eq!(decode_settings(&v1::SelfPlaySpec::default()).unwrap(), Settings::default());
    }
}
