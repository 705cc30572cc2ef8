//! `plymill net test`

use std::sync::Arc;

use plymill_job_api::fields::round;
use plymill_pawnwars::{EXACT_PAWNS, EndingSample, Player};
use serde_json::json;

use super::Named;
use crate::exit::Exit;
use crate::listing::Listing;

const SEARCH_BYTES: usize = 128 << 20;

/// Count how often a network throws away a win or a draw in solved endings
#[derive(clap::Args)]
#[command(after_help = "\
It tests only positions in which some move throws away the win or the draw.
The share of such blunders comes with its 95% interval.

Example:
  plymill net test run/latest.safetensors")]
pub(super) struct Test {
    #[command(flatten)]
    net: Named,
    /// The number of positions to test
    #[arg(long, value_name = "N", default_value_t = 5000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    positions: u32,
    /// The most pawns in a position, from 2 to 4
    #[arg(long, value_name = "N", default_value_t = EXACT_PAWNS)]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=i64::from(EndingSample::MOST_PAWNS)))]
    pawns: u32,
    /// The seed from which the positions are drawn
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Test the move found by a search of this many simulations; 0 tests the network's first choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    simulations: u64,
    #[command(flatten)]
    listing: Listing,
}

impl Test {
    pub(super) fn run(self) -> Result<(), Exit> {
        let network = self.net.load()?;
        let sample = EndingSample::draw(self.seed, self.positions as usize, self.pawns);
        let blunders = match self.simulations {
            0 => sample.first_choices(&network),
            most => sample.searched_choices(&mut Player::new(Some(Arc::new(network)), SEARCH_BYTES), most),
        };
        let blunders = blunders.map_err(Exit::of_network)?;
        let [low, high] = blunders.interval();
        let [share, low, high] = [blunders.share(), low, high].map(|share| round(share, 4));
        self.listing.print(&json!({
            "positions": blunders.positions, "blunders": blunders.blunders,
            "share": share, "share_low": low, "share_high": high,
        }))
    }
}
