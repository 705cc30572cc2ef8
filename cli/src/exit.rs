//! The ways in which a command ends early, and their exit statuses.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use plymill_client::{Error, InputError};
use plymill_puzzles::Unwritable;
use tracing::Level;

use crate::stoppable::Stoppable;
use crate::{logging, signals};

#[derive(Debug)]
pub(crate) enum Exit {
    /// The reader of standard output has gone, as after `| head`.
    PipeClosed,
    /// The work is done, but it found a fault or was cut short.
    Flagged,
    /// Wrong arguments, or input that cannot be read at all.
    Usage(String),
    /// The job failed, or the coordinator refused or could not be reached.
    Failed(String),
    Interrupted,
}

impl Exit {
    pub(crate) fn usage(cause: impl Display) -> Self {
        Self::Usage(cause.to_string())
    }

    pub(crate) fn of_arguments(error: clap::Error) -> Self {
        Self::usage(error.to_string().trim_start_matches("error: ").trim_end())
    }

    /// For an input that cannot be used.
    pub(crate) fn of_file(path: &Path, cause: impl Display) -> Self {
        Self::Usage(format!("{}: {cause}", path.display()))
    }

    pub(crate) fn of_fen(cause: impl Display) -> Self {
        Self::Usage(format!("--fen: {cause}"))
    }

    /// For one that has failed while it ran.
    pub(crate) fn of_network(cause: impl Display) -> Self {
        Self::Failed(format!("the network: {cause}"))
    }

    pub(crate) fn failed(cause: impl Display) -> Self {
        Self::Failed(cause.to_string())
    }

    pub(crate) fn of_output(error: io::Error) -> Self {
        match error.kind() {
            _ if signals::have_come() => Self::Interrupted,
            io::ErrorKind::BrokenPipe => Self::PipeClosed,
            _ if error.get_ref().is_some_and(|cause| cause.is::<Unwritable>()) => Self::usage(error),
            _ => Self::failed(Error::Output(error)),
        }
    }

    pub(crate) fn report(self) -> ExitCode {
        if let Self::Usage(cause) | Self::Failed(cause) = &self {
            logging::write(Level::ERROR, cause);
        }
        ExitCode::from(match self {
            Self::PipeClosed => 0,
            Self::Flagged => 1,
            Self::Usage(_) => 2,
            Self::Failed(_) => 3,
            Self::Interrupted => 130,
        })
    }
}

impl From<InputError> for Exit {
    fn from(error: InputError) -> Self {
        Self::usage(error)
    }
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        match error {
            Error::Input(error) => error.into(),
            Error::Output(error) => Self::of_output(error),
            _ => Self::failed(error),
        }
    }
}

/// Writes a line to standard output.
pub(crate) fn print(line: impl Display) -> Result<(), Exit> {
    Stoppable::Stdout.write_all(format!("{line}\n").as_bytes()).map_err(Exit::of_output)
}

/// Writes a line to standard error.
pub(crate) fn note(line: impl Display) {
    logging::write(Level::INFO, line);
}
