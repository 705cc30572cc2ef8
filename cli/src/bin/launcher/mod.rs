//! Runs a subcommand of the `plymill` in this program's folder. A wheel cannot hold links, and copies would
//! treble its size.

use std::env::{self, consts::EXE_SUFFIX};
use std::io::{self, Write};
use std::process::{Command, ExitCode};

pub(crate) fn launch(subcommand: &str) -> ExitCode {
    let name = format!("plymill{EXE_SUFFIX}");
    let error = match env::current_exe().and_then(|itself| itself.canonicalize()) {
        Ok(itself) => plymill_system::become_program(
            Command::new(itself.with_file_name(&name)).arg(subcommand).args(env::args_os().skip(1)),
        ),
        Err(error) => error,
    };
    writeln!(
        io::stderr(),
        "error: cannot run {name}, which must be in the same folder as this program: {error}"
    )
    .ok();
    ExitCode::from(2)
}
