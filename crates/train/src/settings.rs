//! Everything that decides a training run, besides its length and its first network.

use plymill_net::Architecture;
use plymill_pawnwars::{self as pawnwars, ImpossibleSetting};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(with = "as_text")]
    pub architecture: Architecture,
    /// Games between one network and the next.
    pub generation_games: u32,
    pub selfplay: pawnwars::Settings,
    pub learning: Learning,
    pub evaluation: Evaluation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Learning {
    /// AdamW's rate falls from the first to the second over the run, along half a cosine.
    pub rate: f32,
    pub final_rate: f32,
    pub weight_decay: f32,
    pub batch: u32,
    /// How often a position is learned from, on average.
    pub reuse: f32,
    /// Of the value's loss, beside the policy's.
    pub value_weight: f32,
    /// The value target is TD(λ) over the search's values. At 1 it is the game's result.
    pub lambda: f32,
    /// Mirror the files of half the positions.
    pub mirror: bool,
    /// The window is this share of all positions so far, and at most so many.
    pub window_share: f32,
    pub window_positions: u32,
    /// With exact endings, so many solved positions join the window for each that was played.
    pub drills: f32,
    /// Learn only from positions that [may be fitted](pawnwars::Position::may_be_fitted). Drills always keep to that.
    pub hold_out: bool,
}

/// The matches against an earlier network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Evaluation {
    /// In generations. Earlier, there is one at each power of two.
    pub every: u32,
    /// Openings, each played with both colours.
    pub pairs: u32,
    pub simulations: u32,
    /// End the run if the newest network is far weaker than the best.
    pub stop_on_collapse: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            architecture: Architecture::default(),
            generation_games: 2000,
            selfplay: pawnwars::Settings::preset("recipe").expect("it is a preset"),
            learning: Learning::default(),
            evaluation: Evaluation::default(),
        }
    }
}

impl Default for Learning {
    fn default() -> Self {
        Self {
            rate: 0.005,
            final_rate: 0.0001,
            weight_decay: 0.03,
            batch: 2048,
            reuse: 3.0,
            value_weight: 8.0,
            lambda: 0.85,
            mirror: true,
            window_share: 0.333,
            window_positions: 3_000_000,
            drills: 0.15,
            hold_out: false,
        }
    }
}

impl Default for Evaluation {
    fn default() -> Self {
        Self { every: 16, pairs: 100, simulations: 32, stop_on_collapse: true }
    }
}

impl Settings {
    /// The recipe. A pattern network has more weights for each step to move and each generation to send, so it gets
    /// larger batches and generations. A residual one is a hundred times slower, and gets smaller ones.
    pub fn recipe(architecture: Architecture) -> Self {
        match architecture {
            Architecture::Flat { .. } => Self { architecture, ..Self::default() },
            Architecture::Pattern { .. } => Self {
                architecture,
                generation_games: 8000,
                learning: Learning {
                    rate: 0.004,
                    final_rate: 0.00003,
                    batch: 4096,
                    window_positions: 8_000_000,
                    ..Learning::default()
                },
                ..Self::default()
            },
            Architecture::Residual { .. } => Self {
                architecture,
                generation_games: 128,
                learning: Learning { rate: 0.003, batch: 128, value_weight: 4.0, ..Learning::default() },
                evaluation: Evaluation { pairs: 25, simulations: 16, ..Evaluation::default() },
                ..Self::default()
            },
        }
    }

    pub fn alphapawnwars() -> Self {
        let learning = Learning {
            rate: 0.001,
            final_rate: 0.001,
            weight_decay: 0.0001,
            batch: 128,
            value_weight: 1.0,
            lambda: 1.0,
            ..Learning::default()
        };
        let selfplay = pawnwars::Settings::preset("alphapawnwars").expect("it is a preset");
        let recipe = Self::recipe(Architecture::Residual { blocks: 5, channels: 256 });
        // Under its incentives a young network wanders with its king, and loses to random weights.
        let evaluation = Evaluation { stop_on_collapse: false, ..recipe.evaluation };
        Self { selfplay, learning, evaluation, ..recipe }
    }

    pub fn validate(&self) -> Result<(), ImpossibleSetting> {
        let Self { learning, evaluation, .. } = self;
        let within = ImpossibleSetting::unless_within;
        within(&["generation_games"], self.generation_games as f32, 2.0..=100_000.0)?;
        within(&["learning", "rate"], learning.rate, 0.0..=1000.0)?;
        within(&["learning", "final_rate"], learning.final_rate, 0.0..=1000.0)?;
        within(&["learning", "weight_decay"], learning.weight_decay, 0.0..=10.0)?;
        within(&["learning", "batch"], learning.batch as f32, 2.0..=65_536.0)?;
        within(&["learning", "reuse"], learning.reuse, 0.01..=1000.0)?;
        within(&["learning", "value_weight"], learning.value_weight, 0.0..=1000.0)?;
        within(&["learning", "lambda"], learning.lambda, 0.0..=1.0)?;
        within(&["learning", "window_share"], learning.window_share, 0.0..=1.0)?;
        within(&["learning", "window_positions"], learning.window_positions as f32, 1.0..=1e9)?;
        within(&["learning", "drills"], learning.drills, 0.0..=10.0)?;
        within(&["evaluation", "every"], evaluation.every as f32, 1.0..=1e6)?;
        within(&["evaluation", "pairs"], evaluation.pairs as f32, 1.0..=100_000.0)?;
        within(&["evaluation", "simulations"], evaluation.simulations as f32, 1.0..=100_000.0)?;
        self.selfplay.validate().map_err(|error| error.under("selfplay"))
    }
}

impl Learning {
    /// `progress` runs from 0 to 1.
    pub fn rate_at(&self, progress: f64) -> f32 {
        let left = (1.0 + (progress.min(1.0) * std::f64::consts::PI).cos()) / 2.0;
        self.final_rate + (self.rate - self.final_rate) * left as f32
    }
}

mod as_text {
    use plymill_net::Architecture;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub(super) fn serialize<S: Serializer>(architecture: &Architecture, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(architecture)
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Architecture, D::Error> {
        String::deserialize(input)?.to_lowercase().parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// The JSON pointer of each number.
    fn numbers(value: &Value, pointer: &str) -> Vec<String> {
        match value {
            Value::Number(_) => vec![pointer.to_owned()],
            Value::Array(items) => (0..items.len()).map(|index| format!("{pointer}/{index}")).collect(),
            Value::Object(fields) => {
                fields.iter().flat_map(|(key, field)| numbers(field, &format!("{pointer}/{key}"))).collect()
            }
            _ => Vec::new(),
        }
    }

    #[test]
    fn each_number_is_refused_by_its_path_in_the_file() {
        let sound = serde_json::to_value(Settings::alphapawnwars()).unwrap();
        let pointers = numbers(&sound, "");
        assert!(pointers.contains(&"/selfplay/incentives/black/capture".to_owned()));
        for pointer in pointers.iter().filter(|pointer| *pointer != "/selfplay/seed") {
            let mut file = sound.clone();
            *file.pointer_mut(pointer).unwrap() = u32::MAX.into();
            let error = serde_json::from_value::<Settings>(file).unwrap().validate().unwrap_err();
            let keys = pointer.split('/').skip(1).filter(|key| key.parse::<usize>().is_err());
            assert_eq!(error.path(), Vec::from_iter(keys));
        }
    }

    #[test]
    fn a_self_play_setting_is_named_as_in_self_play() {
        let mut settings = Settings::default();
        settings.selfplay.search.simulations = 0;
        let message = settings.validate().unwrap_err().to_string();
        assert_eq!(message, "search.simulations must be from 1 to 100000, not 0");
    }
}
