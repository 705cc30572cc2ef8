//! The flags that choose training settings.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use plymill_client::config;
use plymill_net::Architecture;
use plymill_train::Settings;

use super::{ArchitectureFlags, GameFlags};
use crate::exit::Exit;

#[derive(Args)]
#[command(next_help_heading = "Settings (a flag outranks --config, which outranks --preset)")]
pub(crate) struct TrainingFlags {
    /// Start from these settings [default: recipe]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    preset: Option<Preset>,
    /// A TOML file of settings
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    architecture: ArchitectureFlags,
    #[command(flatten)]
    games: GameFlags,
    /// The most games between one network and the next [default: 2000, or 128 for a residual network]
    #[arg(long, value_name = "N")]
    generation_games: Option<u32>,
    /// The learning rate at the start [default: 0.005, or 0.003 for a residual network]
    #[arg(long)]
    rate: Option<f32>,
    /// Positions in a step [default: 2048, or 128 for a residual network]
    #[arg(long, value_name = "N")]
    batch: Option<u32>,
    /// How often a position is learned from [default: 3]
    #[arg(long, value_name = "TIMES")]
    reuse: Option<f32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    Recipe,
    Alphapawnwars,
}

impl TrainingFlags {
    /// What no flag, file or preset says is as in `kept`, or else as the recipe has it for the architecture.
    /// `given` is the architecture of a network to start from.
    pub(crate) fn settings(
        &self,
        kept: Option<&Settings>,
        given: Option<Architecture>,
    ) -> Result<Settings, Exit> {
        let configured = |base: Settings| match &self.config {
            Some(path) => config::apply(path, &base, Settings::validate),
            None => Ok(base),
        };
        let base = |architecture: Option<Architecture>| {
            let base = match (self.preset, kept) {
                (None, Some(kept)) => kept.clone(),
                (Some(Preset::Alphapawnwars), _) => Settings::alphapawnwars(),
                _ => Settings::recipe(architecture.unwrap_or_default()),
            };
            Settings { architecture: architecture.unwrap_or(base.architecture), ..base }
        };
        // The architecture decides the other defaults, so it is settled first.
        let usual = configured(base(given.or(kept.map(|kept| kept.architecture))))?.architecture;
        let architecture = self.architecture.applied_to(usual)?;
        if let Some(given) = given.filter(|given| *given != architecture) {
            return Err(Exit::Usage(format!(
                "the network to start from is {given}, but the settings ask for {architecture}"
            )));
        }
        let mut settings = Settings { architecture, ..configured(base(Some(architecture)))? };
        let Settings { selfplay, generation_games, learning, .. } = &mut settings;
        *selfplay = self.games.apply(selfplay.clone())?;
        *generation_games = self.generation_games.unwrap_or(*generation_games);
        learning.rate = self.rate.unwrap_or(learning.rate);
        learning.batch = self.batch.unwrap_or(learning.batch);
        learning.reuse = self.reuse.unwrap_or(learning.reuse);
        settings.validate().map_err(Exit::usage)?;
        Ok(settings)
    }
}
