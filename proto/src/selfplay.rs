//! Self-play settings, to and from their messages, and the sums over games.

use plymill_pawnwars::{Game, Incentives, KingIncentive, Root, SearchSettings, Settings, Starts};

use crate::v1::{self, self_play_settings};
use crate::{Malformed, malformed};

impl From<&Settings> for v1::SelfPlaySettings {
    fn from(Settings { seed, search, incentives, starts }: &Settings) -> Self {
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
        Self {
            seed: *seed,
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
}

impl v1::SelfPlaySpec {
    /// Its settings, with the defaults filled in. Fails if they are impossible.
    pub fn checked_settings(&self) -> Result<Settings, Malformed> {
        let (given, usual) = (self.settings.clone().unwrap_or_default(), SearchSettings::default());
        let root = match given.root.try_into().map_err(|_| malformed("the root search is unknown"))? {
            self_play_settings::Root::Gumbel => Root::Gumbel,
            self_play_settings::Root::Puct => Root::Puct,
        };
        let settings = Settings {
            seed: given.seed,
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
        settings.validate().map_err(malformed)?;
        Ok(settings)
    }
}

impl v1::SelfPlaySummary {
    pub fn count(&mut self, game: &Game) {
        *match game.winner() {
            Some(winner) => winner.fold_wb(&mut self.white_wins, &mut self.black_wins),
            None => &mut self.draws,
        } += 1;
        *self.endings.entry(game.ending().name().into()).or_default() += 1;
        self.plies += game.ply_count() as u64;
        self.king_moves += game.king_moves() as u64;
        self.simulations = self.simulations.saturating_add(game.simulations());
    }

    pub fn add(&mut self, more: Self) {
        self.white_wins += more.white_wins;
        self.black_wins += more.black_wins;
        self.draws += more.draws;
        self.failed += more.failed;
        for (ending, games) in more.endings {
            *self.endings.entry(ending).or_default() += games;
        }
        self.plies += more.plies;
        self.king_moves += more.king_moves;
        self.simulations = self.simulations.saturating_add(more.simulations);
    }
}

fn incentive(given: v1::KingIncentive) -> Result<KingIncentive, Malformed> {
    let usual = KingIncentive::default();
    let by_pawns = if given.by_pawns.is_empty() { Ok(usual.by_pawns) } else { given.by_pawns.try_into() };
    Ok(KingIncentive {
        forward: given.forward.unwrap_or(usual.forward),
        sideways: given.sideways.unwrap_or(usual.sideways),
        backward: given.backward.unwrap_or(usual.backward),
        by_pawns: by_pawns.map_err(|_| malformed("by_pawns needs 17 factors"))?,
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
            let spec = v1::SelfPlaySpec { settings: Some((&settings).into()), ..Default::default() };
            assert_eq!(spec.checked_settings().unwrap(), settings);
        }
        assert_eq!(v1::SelfPlaySpec::default().checked_settings().unwrap(), Settings::default());
    }
}
