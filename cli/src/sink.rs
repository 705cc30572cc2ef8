//! Where a command writes: a file that appears whole, or standard output.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use plymill_client::draft::{self, Draft};

use crate::exit::Exit;

pub(crate) type Sink = BufWriter<Box<dyn Write + Send>>;

/// `-` is standard output.
pub(crate) fn open_sink(path: &Path) -> Result<(Sink, Option<Draft>), Exit> {
    if path == Path::new("-") {
        return Ok((BufWriter::new(Box::new(io::stdout())), None));
    }
    let (file, draft) = draft::create(path)?;
    Ok((BufWriter::new(Box::new(file)), draft))
}
