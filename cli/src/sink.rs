//! Where a command writes: a file that appears whole, a pipe or a device, or standard output.

use std::io::{BufWriter, Write};
use std::path::Path;

use plymill_client::InputError;
use plymill_client::draft::{self, Draft};

use crate::exit::Exit;
use crate::signals::{self, Signals};
use crate::stoppable::Stoppable;

/// What a pipe holds.
const BUFFER_BYTES: usize = 64 << 10;

pub(crate) type Sink = BufWriter<Box<dyn Write + Send>>;

/// `-` is standard output.
pub(crate) fn open_sink(path: &Path) -> Result<(Sink, Option<Draft>), Exit> {
    if path == Path::new("-") { Ok((buffered(Stoppable::Stdout), None)) } else { open_path(path) }
}

/// Fails if [`write_file`] would, and leaves nothing that a signal could strand.
pub(crate) fn check_writable(path: &Path) -> Result<(), Exit> {
    // A pipe's reader would take the closing for the end.
    if is_pipe_or_device(path) { Ok(()) } else { open_path(path).map(drop) }
}

/// For a command that catches no signals otherwise.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Exit> {
    let caught = Signals::catch()?;
    let (mut sink, draft) = open_path(path)?;
    let written = sink.write_all(bytes).and_then(|()| sink.flush());
    written.and_then(|()| draft.map_or(Ok(()), Draft::publish)).map_err(Exit::of_output)?;
    drop(caught);
    if signals::have_come() { Err(Exit::Interrupted) } else { Ok(()) }
}

fn open_path(path: &Path) -> Result<(Sink, Option<Draft>), Exit> {
    if !is_pipe_or_device(path) {
        let (file, draft) = draft::create(path)?;
        return Ok((buffered(file), draft));
    }
    match Stoppable::open(path) {
        Ok(pipe) => Ok((buffered(pipe), None)),
        Err(_) if signals::have_come() => Err(Exit::Interrupted),
        Err(error) => Err(InputError::Unwritable(path.into(), error).into()),
    }
}

fn is_pipe_or_device(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn buffered(out: impl Write + Send + 'static) -> Sink {
    BufWriter::with_capacity(BUFFER_BYTES, Box::new(out))
}
