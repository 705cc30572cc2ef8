//! The flags that say how long a training run is.

use clap::Args;
use plymill_client::train::Length;

use super::values::{Expected, expected};

#[derive(Args)]
pub(crate) struct LengthFlags {
    /// Stop a run once it has learned from this many games
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 48))]
    games: Option<u64>,
    /// Stop a run once it has taken this many minutes
    #[arg(long, value_name = "N", value_parser = minutes)]
    minutes: Option<f64>,
}

impl LengthFlags {
    pub(crate) fn given(&self) -> Option<Length> {
        Some(Length { games: self.games, minutes: self.minutes })
            .filter(|length| *length != Length::default())
    }
}

fn minutes(text: &str) -> Result<f64, Expected> {
    let minutes = text.parse().ok().filter(|minutes: &f64| minutes.is_finite() && *minutes > 0.0);
    minutes.ok_or_else(|| expected("a number of minutes, such as 5 or 0.5"))
}
