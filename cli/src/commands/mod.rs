//! The subcommands, one to a file.

mod bench;
mod coordinator;
mod job;
mod perft;
mod solve;
mod status;
mod worker;

use clap::Subcommand;

use crate::exit::Exit;

#[derive(Subcommand)]
pub(crate) enum Command {
    Solve(solve::Solve),
    #[command(subcommand)]
    Job(job::JobCommand),
    Status(status::Status),
    Coordinator(coordinator::Serve),
    Worker(worker::Work),
    Perft(perft::Perft),
    Bench(bench::Bench),
}

impl Command {
    /// Whether it runs until it is stopped, and so logs what it does.
    pub(crate) fn is_service(&self) -> bool {
        matches!(self, Self::Coordinator(_) | Self::Worker(_))
    }

    pub(crate) async fn run(self) -> Result<(), Exit> {
        match self {
            Self::Solve(command) => command.run().await,
            Self::Job(command) => command.run().await,
            Self::Status(command) => command.run().await,
            Self::Coordinator(command) => command.run().await,
            Self::Worker(command) => command.run().await,
            Self::Perft(command) => command.run(),
            Self::Bench(command) => command.run(),
        }
    }
}
