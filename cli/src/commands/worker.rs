//! `plymill worker`

use clap::Args;
use plymill_worker::Order;
use tokio::sync::watch;

use crate::cluster::{Remote, Resources};
use crate::exit::Exit;
use crate::signals::{Signals, Stop};

/// Run a coordinator's work on this machine
#[derive(Args)]
#[command(after_help = "\
It waits for a coordinator that is away. The first Ctrl-C lets the running units finish;
a second, or SIGTERM, hands them back at once.

Example:
  plymill worker --server coordinator.example:7450 --threads 8 --memory 4GiB")]
pub(crate) struct Work {
    #[command(flatten)]
    server: Remote,
    #[command(flatten)]
    resources: Resources,
}

impl Work {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let mut signals = Signals::catch()?;
        let (operator, orders) = watch::channel(Order::Work);
        tokio::spawn(async move {
            if signals.next().await == Stop::CtrlC {
                tracing::info!("finishing the running units; press Ctrl-C again to hand them back");
                operator.send_replace(Order::Drain);
                signals.next().await;
            }
            tracing::info!("handing the units back");
            operator.send_replace(Order::HandBack);
        });
        plymill_worker::run(self.server.connect()?, &self.resources.worker_options(), orders)
            .await
            .map_err(Exit::failed)
    }
}
