//! Gives a run's positions as batches of arrays.

use std::path::PathBuf;

use clap::{Args, value_parser};
use plymill_client::{Client, GameRange, GameSource, follow};
use plymill_export::Batcher;

use super::answers::Frame;
use crate::exit::Exit;
use crate::flags::{ClusterFlags, ViewName};
use crate::session::Session;
use crate::stoppable::Stoppable;

#[derive(Args)]
pub(crate) struct Batches {
    run: PathBuf,
    #[arg(long, value_parser = value_parser!(u32).range(1..=65_536))]
    size: u32,
    /// Shuffle the positions, from this seed
    #[arg(long)]
    seed: Option<u64>,
    #[arg(long, ignore_case = true)]
    view: ViewName,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl Batches {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let source = GameSource::named(&self.run)?;
        let mut session = Session::open_for_games(&source, &self.cluster)?;
        let send = |batch: Vec<u8>| Frame::Data.write(&batch, Stoppable::Stdout);
        let mut batcher = Batcher::new(self.view.into(), self.size as usize, self.seed, send);
        let read = async |client: &Client| {
            for GameRange { job, numbers } in source.ranges(client).await? {
                if let Some(job) = job {
                    follow::games(client, job.id, numbers, |game| batcher.add(game)).await?;
                }
            }
            Ok(())
        };
        let outcome = session.run(None, read).await;
        session.close(outcome)?;
        batcher.finish().map_err(Exit::of_output)
    }
}
