//! `plymill completions` and `plymill manual`, which describe the command to a shell and to `man`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, CommandFactory};
use clap_complete::{Generator, Shell};

use crate::Cli;
use crate::exit::Exit;

/// Print the completions for a shell
#[derive(Args)]
#[command(after_help = "Example:\n  plymill completions bash > plymill.bash")]
pub(crate) struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self) -> Result<(), Exit> {
        let mut command = Cli::command().bin_name("plymill");
        let mut script = Vec::new();
        command.build();
        // Some generators panic if their output fails.
        self.shell.generate(&command, &mut script);
        io::stdout().write_all(&script).map_err(Exit::of_output)
    }
}

/// Write a manual page for each command
#[derive(Args)]
#[command(after_help = "Example:\n  plymill manual --out man1")]
pub(crate) struct Manual {
    /// The folder for the pages
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Manual {
    pub(super) fn run(self) -> Result<(), Exit> {
        fs::create_dir_all(&self.out)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &self.out))
            .map_err(|error| Exit::of_file(&self.out, plymill_disk::explain(&error)))
    }
}
