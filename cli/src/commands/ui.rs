//! `plymill ui`

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::Args;
use plymill_client::Embedded;
use plymill_coordinator::WebPort;

use crate::exit::{Exit, note, print};
use crate::flags::Resources;
use crate::kinds;
use crate::listening::{address, is_loopback, listen};
use crate::signals::Signals;

/// Serve Plymill's pages to a browser on this machine
#[derive(Args)]
#[command(after_help = "\
It prints the address, and runs until Ctrl-C. For other machines, use `plymill coordinator --web`.

Examples:
  plymill ui --open
  plymill ui --data run/store --web 127.0.0.1:7451")]
pub(crate) struct Ui {
    /// Keep the jobs in the store in this folder, and show those that it has [default: a temporary store]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The address to serve, which only this machine may reach; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", value_parser = address)]
    web: SocketAddr,
    /// Open the address in the default browser
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    resources: Resources,
}

impl Ui {
    pub(super) async fn run(self) -> Result<(), Exit> {
        if !is_loopback(self.web) {
            return Err(Exit::Usage(format!(
                "{} is beyond loopback; for that, use `plymill coordinator --web` with --credentials",
                self.web
            )));
        }
        let mut signals = Signals::catch()?;
        let worker = self.resources.worker_options()?;
        let (listener, address) = listen(self.web)?;
        let cluster = Embedded::start(self.data.as_deref(), kinds::all())?;
        let url = format!("http://{address}/");
        print(&url)?;
        if self.data.is_none() {
            note("The jobs are gone when this ends. --data DIR keeps them.");
        }
        if self.open
            && let Err(error) = open::that_detached(&url)
        {
            note(format_args!("note: cannot open a browser: {error}"));
        }
        let pages = plymill_web::pages(cluster.coordinator.jobs().clone());
        let outcome = tokio::select! {
            never = WebPort { listener, pages, hosts: Vec::new() }.serve_alone() => match never {},
            stopped = cluster.work(Some(worker)) => stopped.map_err(Exit::failed),
            _ = signals.next() => Ok(()),
        };
        cluster.stop().map_err(Exit::failed).and(outcome)
    }
}
