//! Hands a record to the Popeye that the user has named.

use std::env;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use plymill_problems::PopeyeRecord;
use tokio::task::spawn_blocking;

use crate::exit::{Exit, note};
use crate::stoppable::Stoppable;

const PROGRAM_VARIABLE: &str = "PLYMILL_POPEYE";
/// The program gets this one, so that it does not hand the record on for ever if it is Plymill under some name.
const CHILD_VARIABLE: &str = "PLYMILL_RUNS_AS_POPEYE";

pub(super) struct RealPopeye(Child);

impl RealPopeye {
    /// `None` if none is named, or with a note if it cannot be run.
    pub(super) fn start(options: &[String]) -> Option<Self> {
        if env::var_os(CHILD_VARIABLE).is_some() {
            note(format_args!("note: {PROGRAM_VARIABLE} names Plymill itself, and should name Popeye"));
            return None;
        }
        let program = env::var_os(PROGRAM_VARIABLE).filter(|program| !program.is_empty())?;
        let mut command = Command::new(&program);
        command.args(options).env(CHILD_VARIABLE, "1").stdin(Stdio::piped()).stdout(Stdio::piped());
        let failed =
            |error: &_| note(format_args!("note: {PROGRAM_VARIABLE}: {}: {error}", program.display()));
        command.spawn().inspect_err(failed).ok().map(Self)
    }

    /// Passes on its output as it comes, but for its banner.
    pub(super) async fn answer(mut self, record: &PopeyeRecord) -> Result<(), Exit> {
        let (mut input, output) = self.0.stdin.take().zip(self.0.stdout.take()).expect("both are pipes");
        let text = record.framed();
        // If it stops reading, its output and its status say why.
        spawn_blocking(move || input.write_all(text.as_bytes()));
        let relay = move || {
            let mut output = BufReader::new(output);
            output.skip_until(b'\n')?;
            io::copy(&mut output, &mut Stoppable::Stdout)
        };
        spawn_blocking(relay).await.map_err(Exit::failed)?.map_err(Exit::of_output)?;
        match self.0.wait().map_err(Exit::failed)? {
            status if status.success() => Ok(()),
            status => {
                Err(Exit::failed(format_args!("the program in {PROGRAM_VARIABLE} ended with {status}")))
            }
        }
    }
}

/// It must not search on after this command has been stopped.
impl Drop for RealPopeye {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
