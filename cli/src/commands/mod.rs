//! The subcommands, one to a file.

mod bench;
mod bridge;
mod compare;
mod coordinator;
mod credentials;
mod ending;
mod export;
mod find;
mod graph;
mod job;
mod manual;
mod matches;
mod mine;
mod net;
mod perft;
mod play;
mod popeye;
mod problem;
mod selfplay;
mod show;
mod solve;
mod status;
mod store;
mod train;
mod uci;
mod ui;
mod verify;
mod worker;

use clap::Subcommand;

use crate::exit::Exit;

#[derive(Subcommand)]
pub(crate) enum Command {
    Solve(solve::Solve),
    Mine(mine::Mine),
    Problem(problem::Solve),
    Popeye(popeye::Popeye),
    Find(find::Find),
    Verify(verify::Verify),
    Show(show::Show),
    Graph(graph::Draw),
    Ui(ui::Ui),
    Selfplay(selfplay::SelfPlay),
    Export(export::Export),
    Train(train::Train),
    Match(matches::Match),
    Compare(compare::Compare),
    Ending(ending::Ending),
    Play(play::Play),
    Uci(uci::Uci),
    Net(net::Args),
    #[command(subcommand)]
    Job(job::JobCommand),
    Status(status::Status),
    Coordinator(coordinator::Serve),
    Worker(worker::Work),
    #[command(subcommand)]
    Store(store::StoreCommand),
    #[command(subcommand)]
    Credentials(credentials::CredentialsCommand),
    Perft(perft::Perft),
    Bench(bench::Bench),
    Completions(manual::Completions),
    Manual(manual::Manual),
    #[command(subcommand, hide = true)]
    Bridge(bridge::Bridge),
}

impl Command {
    /// Whether it runs until it is stopped, and so logs what it does.
    pub(crate) fn is_service(&self) -> bool {
        matches!(self, Self::Coordinator(_) | Self::Worker(_))
    }

    pub(crate) fn reads_stored_games(&self) -> bool {
        matches!(self, Self::Export(_) | Self::Bridge(bridge::Bridge::Batches(_)))
    }

    pub(crate) async fn run(self) -> Result<(), Exit> {
        match self {
            Self::Solve(command) => command.run().await,
            Self::Mine(command) => command.run().await,
            Self::Problem(command) => command.run().await,
            Self::Popeye(command) => command.run().await,
            Self::Find(command) => command.run().await,
            Self::Verify(command) => command.run(),
            Self::Show(command) => command.run(),
            Self::Selfplay(command) => command.run(selfplay::OnStop::GoOn).await,
            Self::Export(command) => command.run().await,
            Self::Train(command) => command.run().await,
            Self::Match(command) => command.run().await,
            Self::Compare(command) => command.run().await,
            Self::Ending(command) => command.run(),
            Self::Play(command) => command.run(),
            Self::Uci(command) => command.run(),
            Self::Job(command) => command.run().await,
            Self::Status(command) => command.run().await,
            Self::Coordinator(command) => command.run().await,
            Self::Worker(command) => command.run().await,
            Self::Store(command) => command.run().await,
            Self::Credentials(command) => command.run(),
            Self::Graph(command) => command.run(),
            Self::Net(args) => net::run(args),
            Self::Perft(command) => command.run(),
            Self::Bench(command) => command.run(),
            Self::Ui(command) => command.run().await,
            Self::Completions(command) => command.run(),
            Self::Manual(command) => command.run(),
            Self::Bridge(command) => command.run().await,
        }
    }
}
