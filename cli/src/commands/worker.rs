//! `plymill worker`

use std::time::Duration;

use clap::Args;
use plymill_worker::{Directive, Options};
use tokio::sync::watch;

use crate::exit::Exit;
use crate::flags::{Remote, Resources, values};
use crate::signals::{Signals, Stop};

/// Do a coordinator's work on this machine
#[derive(Args)]
#[command(after_help = "\
It waits for a coordinator that is away. The first Ctrl-C lets the running units finish;
a second, SIGTERM or SIGHUP hands them back at once.

Example:
  plymill worker --server coordinator.example:7450 --threads 8 --memory 4GiB")]
pub(crate) struct Work {
    #[command(flatten)]
    server: Remote,
    /// Exit after this long without work, such as 90s or 5m, whether or not the coordinator is there
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    idle_exit: Option<Duration>,
    #[command(flatten)]
    resources: Resources,
}

impl Work {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let mut signals = Signals::catch()?;
        let (operator, directives) = watch::channel(Directive::Work);
        tokio::spawn(async move {
            if signals.next().await == Stop::CtrlC {
                tracing::info!("finishing the running units; press Ctrl-C again to hand them back");
                operator.send_replace(Directive::Drain);
                signals.next().await;
            }
            tracing::info!("handing the units back");
            operator.send_replace(Directive::HandBack);
        });
        let options = Options { idle_exit: self.idle_exit, ..self.resources.worker_options()? };
        plymill_worker::run(self.server.connect()?, &options, directives).await.map_err(Exit::failed)
    }
}
