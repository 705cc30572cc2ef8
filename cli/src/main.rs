//! The `plymill` command.

mod cluster;
mod commands;
mod exit;
mod follow;
mod listing;
mod network_file;
mod output;
mod progress;
mod results;
mod selfplay;
mod signals;
mod submit;
mod summary;
mod text_file;
mod tree_input;
mod upload;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::Parser;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::EnvFilter;

use crate::commands::Command;
use crate::exit::Exit;

/// Proves forced chess mates and generates Pawn Wars self-play in bulk, on one machine or many.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  plymill solve examples/puzzles.epd
  plymill solve puzzles.csv.zst --server coordinator.example:7450 --output results.csv
  plymill selfplay --games 1000 --out run

Exit status: 0 done; 1 a row matched --fail-on, or a tree failed verify; 2 wrong arguments or
unreadable input; 3 the job failed, or the coordinator refused or could not be reached; 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let level = if command.is_service() { LevelFilter::INFO } else { LevelFilter::WARN };
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::builder().with_default_directive(level.into()).from_env_lossy())
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false)
        .log_internal_errors(false)
        .init();
    run(command).map_or_else(Exit::report, |()| ExitCode::SUCCESS)
}

fn run(command: Command) -> Result<(), Exit> {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    if !matches!(command, Command::Coordinator(_)) {
        // The cores are for searching.
        runtime.worker_threads(1);
    }
    let runtime = runtime.enable_all().build().map_err(Exit::failed)?;
    let outcome = runtime.block_on(command.run());
    // A thread may still be waiting on a pipe.
    runtime.shutdown_background();
    outcome
}
