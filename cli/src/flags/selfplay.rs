//! The flags that choose self-play settings.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use plymill_client::config;
use plymill_pawnwars::{KingIncentive, Root, Settings};

use super::values::ply_range;
use crate::exit::Exit;

#[derive(Args)]
#[command(next_help_heading = "Settings (a flag outranks --config, which outranks --preset)")]
pub(crate) struct SettingsFlags {
    /// Start from a named set of settings: recipe adds random plies and endings, and alphapawnwars copies the
    /// program of that name
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = PossibleValuesParser::new(Settings::PRESETS))]
    preset: Option<String>,
    /// Read settings from this TOML file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    games: GameFlags,
}

#[derive(Args)]
pub(crate) struct GameFlags {
    /// The seed of the random choices; the same seed and settings give the same games [default: 0]
    // TOML has no larger integer.
    #[arg(long, value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// The simulations (steps of the tree search) for each move [default: 32]
    #[arg(long, value_name = "N")]
    simulations: Option<u32>,
    /// How the search shares its simulations among the moves of a position [default: gumbel]
    #[arg(long, ignore_case = true)]
    search: Option<Search>,
    /// Which sides are urged to move their king more often [default: none]
    #[arg(long, ignore_case = true)]
    incentives: Option<Sides>,
    /// Begin each game with this many random plies (moves of either side), such as 2-8, or 8 for 0 to 8
    #[arg(long, value_name = "[MIN-]MAX", value_parser = ply_range)]
    random_plies: Option<[u32; 2]>,
    /// Start this share of the games, from 0 to 1, from a random ending
    #[arg(long, value_name = "SHARE")]
    random_endings: Option<f32>,
    /// Stop each game once at most three pawns are left, and record the result of perfect play
    #[arg(long)]
    exact_endings: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Search {
    Gumbel,
    Puct,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Sides {
    None,
    White,
    Black,
    Both,
}

impl SettingsFlags {
    /// What no flag, file or preset says stays as it is in `settings`.
    pub(crate) fn apply(&self, mut settings: Settings) -> Result<Settings, Exit> {
        if let Some(preset) = self.preset.as_ref().and_then(|name| Settings::preset(&name.to_lowercase())) {
            settings = Settings { seed: settings.seed, ..preset };
        }
        if let Some(path) = &self.config {
            settings = config::apply(path, &settings, Settings::validate)?;
        }
        self.games.apply(settings)
    }
}

impl GameFlags {
    pub(crate) fn apply(&self, mut settings: Settings) -> Result<Settings, Exit> {
        let Settings { seed, exact_endings, search, incentives, starts } = &mut settings;
        *exact_endings |= self.exact_endings;
        *seed = self.seed.unwrap_or(*seed);
        search.simulations = self.simulations.unwrap_or(search.simulations);
        search.root = match self.search {
            Some(Search::Gumbel) => Root::Gumbel,
            Some(Search::Puct) => Root::Puct,
            None => search.root,
        };
        if let Some(sides) = self.incentives {
            // A colour that keeps its incentive keeps the factors that a file gave it.
            let choose = |incentive: &mut Option<KingIncentive>, side| {
                *incentive =
                    [side, Sides::Both].contains(&sides).then(|| incentive.take().unwrap_or_default());
            };
            choose(&mut incentives.white, Sides::White);
            choose(&mut incentives.black, Sides::Black);
        }
        starts.random_plies = self.random_plies.unwrap_or(starts.random_plies);
        starts.random_endings = self.random_endings.unwrap_or(starts.random_endings);
        settings.validate().map_err(Exit::usage)?;
        Ok(settings)
    }
}
