//! The flags of every command that starts a job.

use clap::Args;
use plymill_client::JobTerms;
use plymill_proto::PRIORITIES;

use super::values::{Expected, expected};
use super::{ClusterFlags, Resources};

#[derive(Args)]
pub(crate) struct JobFlags {
    #[command(flatten)]
    pub cluster: ClusterFlags,
    /// Submit the job, print its id and leave it running
    #[arg(long, requires = "server")]
    pub detach: bool,
    /// The priority, from -100 to 100; among your own jobs, a higher one is served first
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true, value_parser = priority)]
    priority: i32,
    /// Have a second worker repeat this share of the work, from 0 to 1, to catch wrong answers
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = fraction)]
    pub recheck: f64,
    #[command(flatten)]
    pub resources: Resources,
}

impl JobFlags {
    pub(crate) fn terms(&self) -> JobTerms {
        JobTerms { priority: self.priority, recheck: self.recheck }
    }
}

fn priority(text: &str) -> Result<i32, Expected> {
    text.parse().ok().filter(|priority| PRIORITIES.contains(priority)).ok_or_else(|| expected("-100 to 100"))
}

fn fraction(text: &str) -> Result<f64, Expected> {
    let fraction = text.parse().ok().filter(|fraction| (0.0..=1.0).contains(fraction));
    fraction.ok_or_else(|| expected("a number from 0 to 1, such as 0.05"))
}
