//! `plymill completions` and `plymill manual`, which describe the command to a shell and to `man`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use clap_complete::{Generator, Shell};

use crate::command_line;
use crate::exit::Exit;

/// Print the script with which a shell completes commands and flags
#[derive(Args)]
#[command(after_help = "Example:\n  plymill completions bash > plymill.bash")]
pub(crate) struct Completions {
    /// The shell that is to read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self) -> Result<(), Exit> {
        let mut command = command_line().bin_name("plymill");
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
    /// The folder to write the pages to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Manual {
    pub(super) fn run(self) -> Result<(), Exit> {
        fs::create_dir_all(&self.out)
            .and_then(|()| clap_mangen::generate_to(command_line(), &self.out))
            .map_err(|error| Exit::of_file(&self.out, plymill_disk::explain(&error)))
    }
}
