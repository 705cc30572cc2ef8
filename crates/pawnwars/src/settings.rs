//! Everything that decides a self-play game, besides its network, its opening and its number.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Incentives, KingIncentive, Starts};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub seed: u64,
    /// A game stops once the tablebase knows its result.
    pub exact_endings: bool,
    pub search: SearchSettings,
    pub incentives: Incentives,
    pub starts: Starts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSettings {
    pub root: Root,
    /// For each move.
    pub simulations: u32,
    /// PUCT's exploration constant. A Gumbel root uses it below itself.
    pub exploration: f32,
    /// How much worse than its parent an unvisited move is taken to be.
    pub first_play_reduction: f32,
    /// Gumbel: the moves that sequential halving starts with.
    pub candidates: u32,
    /// Gumbel: σ(q) = `value_scale` · (`visit_offset` + most visits) · q.
    pub value_scale: f32,
    pub visit_offset: f32,
    /// PUCT: the noise's α, and its share ε of the root's priors.
    pub dirichlet_alpha: f32,
    pub dirichlet_share: f32,
    /// PUCT: the move is drawn in proportion to visits to the power 1 / `temperature`. 0 takes the most visited.
    pub temperature: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Root {
    Gumbel,
    Puct,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name} must be from {} to {}, not {value}", .range.start(), .range.end())]
pub struct ImpossibleSetting {
    path: Vec<&'static str>,
    /// What the message calls it.
    name: String,
    range: RangeInclusive<f32>,
    value: f32,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            root: Root::Gumbel,
            simulations: 32,
            exploration: 1.5,
            first_play_reduction: 0.2,
            candidates: 8,
            value_scale: 0.5,
            visit_offset: 50.0,
            dirichlet_alpha: 0.25,
            dirichlet_share: 0.3,
            temperature: 1.0,
        }
    }
}

impl Settings {
    pub const PRESETS: [&str; 2] = ["recipe", "alphapawnwars"];

    pub fn preset(name: &str) -> Option<Self> {
        match name {
            "recipe" => Some(Self {
                starts: Starts { random_plies: [0, 12], random_endings: 0.3 },
                ..Self::default()
            }),
            "alphapawnwars" => {
                let incentive = Some(KingIncentive { capture: Some(20.0), ..KingIncentive::default() });
                let search = SearchSettings {
                    root: Root::Puct,
                    simulations: 250,
                    exploration: 2.0,
                    temperature: 1.25,
                    ..SearchSettings::default()
                };
                Some(Self {
                    search,
                    incentives: Incentives { white: incentive.clone(), black: incentive },
                    ..Self::default()
                })
            }
            _ => None,
        }
    }

    /// Games are played only with settings that pass.
    pub fn validate(&self) -> Result<(), ImpossibleSetting> {
        let within = ImpossibleSetting::unless_within;
        let Self { search, starts, incentives, .. } = self;
        let [least_plies, most_plies] = starts.random_plies.map(|plies| plies as f32);
        within(&["search", "simulations"], search.simulations as f32, 1.0..=100_000.0)?;
        within(&["search", "exploration"], search.exploration, 0.0..=100.0)?;
        within(&["search", "first_play_reduction"], search.first_play_reduction, -2.0..=2.0)?;
        within(&["search", "candidates"], search.candidates as f32, 1.0..=576.0)?;
        within(&["search", "value_scale"], search.value_scale, 0.0..=100.0)?;
        within(&["search", "visit_offset"], search.visit_offset, 0.0..=10_000.0)?;
        within(&["search", "dirichlet_alpha"], search.dirichlet_alpha, 0.03..=100.0)?;
        within(&["search", "dirichlet_share"], search.dirichlet_share, 0.0..=1.0)?;
        within(&["search", "temperature"], search.temperature, 0.0..=100.0)?;
        within(&["starts", "random_plies"], most_plies, 0.0..=200.0)
            .map_err(|error| error.of_part("the most"))?;
        within(&["starts", "random_plies"], least_plies, 0.0..=most_plies)
            .map_err(|error| error.of_part("the least"))?;
        within(&["starts", "random_endings"], starts.random_endings, 0.0..=1.0)?;
        for (color, incentive) in [("white", &incentives.white), ("black", &incentives.black)] {
            let Some(KingIncentive { forward, sideways, backward, by_pawns, capture }) = incentive else {
                continue;
            };
            let factors = [("forward", forward), ("sideways", sideways), ("backward", backward)].into_iter();
            let factors = factors.chain(by_pawns.iter().map(|factor| ("by_pawns", factor)));
            for (name, &factor) in factors.chain(capture.iter().map(|factor| ("capture", factor))) {
                within(&["incentives", color, name], factor, 0.001..=1000.0)?;
            }
        }
        Ok(())
    }
}

impl ImpossibleSetting {
    pub fn unless_within(path: &[&'static str], value: f32, range: RangeInclusive<f32>) -> Result<(), Self> {
        if range.contains(&value) {
            return Ok(());
        }
        Err(Self { path: path.to_vec(), name: path.join("."), range, value })
    }

    /// The keys that lead to the setting, from the root of the settings that were validated.
    pub fn path(&self) -> &[&'static str] {
        &self.path
    }

    /// For settings that stand under `key` in others. The message stays the same.
    pub fn under(mut self, key: &'static str) -> Self {
        self.path.insert(0, key);
        self
    }

    fn of_part(self, part: &str) -> Self {
        Self { name: format!("{part} of {}", self.name), ..self }
    }
}
