//! `plymill coordinator`

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use plymill_coordinator::{Coordinator, CredentialsFolder, JobLimits, Options, Serving, WebPort};
use plymill_transport::DEFAULT_PORT;

use crate::exit::{Exit, note};
use crate::flags::values::{self, Expected, expected};
use crate::kinds;
use crate::listening::{address, is_loopback, listen};
use crate::signals::Signals;

/// Run the server that keeps jobs and shares their work among workers
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill coordinator --data store
  plymill coordinator --data store --credentials secrets --listen 0.0.0.0:7450 --web 0.0.0.0:7451")]
pub(crate) struct Serve {
    /// The folder of the store that keeps the jobs; unfinished jobs in it go on
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// The address at which workers and commands connect; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value_t = ([127, 0, 0, 1], DEFAULT_PORT).into(), value_parser = address)]
    listen: SocketAddr,
    /// Also serve the web pages, /metrics and /healthz, on this address
    #[arg(long, value_name = "ADDR", value_parser = address)]
    web: Option<SocketAddr>,
    /// A host name under which the pages may be asked for, besides IP addresses, localhost and the
    /// certificate's names; may be repeated
    #[arg(long, value_name = "NAME", requires = "web")]
    web_host: Vec<String>,
    /// Require TLS and tokens, with this folder from `plymill credentials init`
    #[arg(long, value_name = "DIR")]
    credentials: Option<PathBuf>,
    /// Serve other machines without credentials, although anyone who connects can read and change every job
    #[arg(long, conflicts_with = "credentials")]
    insecure: bool,
    /// How long a silent worker keeps its work before that goes to another
    #[arg(long, value_name = "SECONDS", default_value = "10s", value_parser = lease)]
    lease: Duration,
    /// The most puzzles in one job
    #[arg(long, value_name = "N", default_value_t = 100_000_000, help_heading = "Limits")]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    max_puzzles: u64,
    /// The most unfinished jobs of one owner
    #[arg(long, value_name = "N", default_value_t = 1000, help_heading = "Limits")]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    max_jobs: u64,
    /// The most connections to --listen; each worker and each client holds one
    #[arg(long, value_name = "N", default_value_t = 10_000, help_heading = "Limits")]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000))]
    max_connections: u32,
}

fn lease(text: &str) -> Result<Duration, Expected> {
    let lease = values::duration(text).ok().filter(|lease| (1..=3600).contains(&lease.as_secs()));
    lease.ok_or_else(|| expected("a time from 1s to 1h"))
}

impl Serve {
    pub(super) async fn run(self) -> Result<(), Exit> {
        self.check_exposure()?;
        let credentials = self.credentials.map(|folder| CredentialsFolder::new(folder).load());
        let credentials = credentials.transpose().map_err(Exit::usage)?;
        let scheme = if credentials.is_some() { "https" } else { "http" };
        let mut signals = Signals::catch()?;
        let (grpc, address) = listen(self.listen)?;
        let (web, web_address) = self.web.map(listen).transpose()?.unzip();
        let options = Options {
            kinds: kinds::all(),
            data: self.data,
            temporary: false,
            resume_jobs: true,
            lease: self.lease,
            limits: JobLimits { items: self.max_puzzles, unfinished_jobs: self.max_jobs },
        };
        let coordinator = Coordinator::start(&options).map_err(Exit::failed)?;
        note(format_args!("listening on {scheme}://{address}"));
        if let Some(address) = web_address {
            note(format_args!("web pages on {scheme}://{address}"));
        }

        let pages = plymill_web::pages(coordinator.jobs().clone());
        let serving = Serving {
            grpc,
            web: web.map(|listener| WebPort { listener, pages, hosts: self.web_host }),
            credentials,
            most_connections: self.max_connections as usize,
        };
        // Open calls are not waited for: every caller retries.
        tokio::select! {
            never = coordinator.serve(serving) => match never {},
            () = coordinator.failed() => {}
            _ = signals.next() => {}
        }
        coordinator.stop().map_err(Exit::failed)
    }

    fn check_exposure(&self) -> Result<(), Exit> {
        let mut addresses = [self.listen].into_iter().chain(self.web);
        match addresses.find(|address| !is_loopback(*address)) {
            Some(address) if self.credentials.is_none() && !self.insecure => Err(Exit::Usage(format!(
                "{address} is beyond loopback, and would be open to anyone who reaches it; \
                 add --credentials DIR (see `plymill credentials`), or --insecure if you trust that network"
            ))),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{Command, FromArgMatches};

    use super::*;

    #[test]
    fn either_port_goes_beyond_loopback_only_with_credentials_or_by_consent() {
        let is_allowed = |flags: &str| {
            let args = format!("coordinator --data store {flags}");
            let matches =
                Serve::augment_args(Command::new("")).try_get_matches_from(args.split(' ')).unwrap();
            Serve::from_arg_matches(&matches).unwrap().check_exposure().is_ok()
        };
        for port in ["--listen", "--web"] {
            assert!(is_allowed(&format!("{port} [::1]:1")));
            assert!(!is_allowed(&format!("{port} 0.0.0.0:1")));
            assert!(is_allowed(&format!("{port} 0.0.0.0:1 --insecure")));
            assert!(is_allowed(&format!("{port} 0.0.0.0:1 --credentials secrets")));
        }
    }
}
