//! The `plymill` command.

mod commands;
mod exit;
mod exporter;
mod flags;
mod follow;
mod help;
mod kinds;
mod listening;
mod listing;
mod logging;
mod notices;
mod output;
mod progress;
mod session;
mod signals;
mod sink;
mod stoppable;
mod submit;
mod tree_folder;
mod tree_input;
mod uci;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, FromArgMatches, Parser};
use plymill_system::heap;
use tracing::Level;

use crate::commands::Command;
use crate::exit::Exit;
use crate::logging::LogFormat;

/// How long an interrupted command waits for the threads that are writing, so that they remove their drafts.
const CLEAN_UP: Duration = Duration::from_secs(2);

/// Proves forced chess mates and generates Pawn Wars self-play in bulk, on one machine or many.
#[derive(Parser)]
#[command(
    version,
    name = "plymill",
    max_term_width = help::WIDTH,
    after_help = "\
Examples:
  plymill solve examples/puzzles.epd
  plymill solve puzzles.csv.zst --server coordinator.example:7450 --output results.csv
  plymill selfplay --games 1000 --out run
  plymill ui --open
  plymill help solve

Exit status:
  0    The work is done.
  1    A row matched --fail-on, or verify or store check found a fault.
  2    The arguments are wrong, or the input cannot be read.
  3    The job failed, or the coordinator refused or could not be reached.
  130  The command was interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How logs and errors are written to standard error
    #[arg(long, global = true, env = logging::FORMAT_VARIABLE, value_name = "FORMAT")]
    #[arg(ignore_case = true, default_value = "text", help_heading = "Logging")]
    log_format: LogFormat,
}

fn command_line() -> clap::Command {
    help::group_commands(Cli::command())
}

/// glibc gives each thread a heap of its own, which does harm in two cases.
fn share_one_heap_if_better(command: &Command) {
    // It reserves 128 MiB of addresses for each. Where a limit refuses that, it makes a system call for every
    // allocation, which is ten times slower. And the threads that read a large store cannot reuse the memory
    // that opening it took.
    if heap::has_address_limit() || command.reads_stored_games() {
        heap::share_one();
    }
}

/// Olive and many chess GUIs take only a path, so under the name `plymill-uci` the program is `plymill uci`,
/// and likewise for `popeye`.
fn arguments() -> Vec<OsString> {
    // Windows' shells leave wildcards to the program.
    let mut arguments = Vec::from_iter(wild::args_os());
    let name = arguments.first().and_then(|program| Path::new(program).file_stem());
    let is_named =
        |command: &&str| name.is_some_and(|name| name.eq_ignore_ascii_case(format!("plymill-{command}")));
    if let Some(command) = ["uci", "popeye"].into_iter().find(is_named) {
        arguments.splice(..1, ["plymill".into(), command.into()]);
    } else if arguments.len() == 1 && plymill_system::is_double_clicked() {
        arguments.extend(["ui".into(), "--open".into()]);
    }
    arguments
}

fn main() -> ExitCode {
    let matches = command_line().try_get_matches_from(arguments());
    let Cli { command, log_format } = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && LogFormat::guess() == LogFormat::Json => {
            logging::start(LogFormat::Json, Level::WARN);
            return Exit::of_arguments(error).report();
        }
        Err(error) => error.exit(),
    };
    share_one_heap_if_better(&command);
    logging::start(log_format, if command.is_service() { Level::INFO } else { Level::WARN });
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
    match outcome {
        Err(Exit::Interrupted) => runtime.shutdown_timeout(CLEAN_UP),
        // A thread may still be waiting on a pipe.
        _ => runtime.shutdown_background(),
    }
    outcome
}
