//! The flags that choose training settings.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use plymill_client::config;
use plymill_net::Architecture;
use plymill_pawnwars::Starts;
use plymill_train::Settings;

use super::{ArchitectureFlags, GameFlags};
use crate::exit::Exit;

#[derive(Args)]
#[command(next_help_heading = "Settings (a flag outranks --config, which outranks --preset)")]
pub(crate) struct TrainingFlags {
    /// Start from a named set of settings: recipe is the usual one, and alphapawnwars copies the program of
    /// that name [default: recipe]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    preset: Option<Preset>,
    /// Read settings from this TOML file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    architecture: ArchitectureFlags,
    #[command(flatten)]
    games: GameFlags,
    /// The most games to play with one network before the next replaces it [default: 2000; 8000 for pattern,
    /// 128 for residual]
    #[arg(long, value_name = "N")]
    generation_games: Option<u32>,
    /// The learning rate at the start [default: 0.005; 0.004 for pattern, 0.003 for residual]
    #[arg(long)]
    rate: Option<f32>,
    /// The number of positions in each step of learning [default: 2048; 4096 for pattern, 128 for residual]
    #[arg(long, value_name = "N")]
    batch: Option<u32>,
    /// How many times each position is learned from [default: 3]
    #[arg(long, value_name = "TIMES")]
    reuse: Option<f32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    Recipe,
    Alphapawnwars,
}

impl TrainingFlags {
    /// The same as [`Self::settings`], with a file that outranks the flags.
    pub(crate) fn with_own_file(&self, kept: Option<&Settings>, file: &Path) -> Result<Settings, Exit> {
        let own = |shared: Settings| config::apply(file, &shared, Settings::validate);
        let architecture = own(self.settings(kept, None, false)?)?.architecture;
        // The file's architecture decides the other defaults, whatever the shared flags say of theirs.
        Ok(own(self.for_architecture(kept, architecture, false)?)?)
    }

    /// What no flag, file or preset says is as in `kept`, or else as the recipe has it for the architecture.
    /// `given` is the architecture of a network to start from.
    /// With `has_openings`, a new run of the usual recipe starts its games just there.
    pub(crate) fn settings(
        &self,
        kept: Option<&Settings>,
        given: Option<Architecture>,
        has_openings: bool,
    ) -> Result<Settings, Exit> {
        // The architecture decides the other defaults, so it is settled first.
        let usual = self.base(kept, given.or(kept.map(|kept| kept.architecture)), has_openings)?.architecture;
        let architecture = self.architecture.applied_to(usual)?;
        if let Some(given) = given.filter(|given| *given != architecture) {
            return Err(Exit::Usage(format!(
                "the network to start from is {given}, but the settings ask for {architecture}"
            )));
        }
        self.for_architecture(kept, architecture, has_openings)
    }

    /// All but the flags.
    fn base(
        &self,
        kept: Option<&Settings>,
        architecture: Option<Architecture>,
        has_openings: bool,
    ) -> Result<Settings, Exit> {
        let mut base = match (self.preset, kept) {
            (None, Some(kept)) => kept.clone(),
            (Some(Preset::Alphapawnwars), _) => Settings::alphapawnwars(),
            _ => Settings::recipe(architecture.unwrap_or_default()),
        };
        base.architecture = architecture.unwrap_or(base.architecture);
        if has_openings && self.preset.is_none() && kept.is_none() {
            base.selfplay.starts = Starts::default();
        }
        match &self.config {
            Some(path) => Ok(config::apply(path, &base, Settings::validate)?),
            None => Ok(base),
        }
    }

    fn for_architecture(
        &self,
        kept: Option<&Settings>,
        architecture: Architecture,
        has_openings: bool,
    ) -> Result<Settings, Exit> {
        let mut settings = Settings { architecture, ..self.base(kept, Some(architecture), has_openings)? };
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
