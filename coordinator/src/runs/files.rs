//! A plain file for each run's latest report. In sled, a large value that often changes would slow its neighbours.
//!
//! The files are not synced. One that a power cut damages is passed over, until its client reports again.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use plymill_proto::v1::Run;
use prost::Message;

use super::limits;

const FOLDER: &str = "plymill-runs";
const EXTENSION: &str = "run";
/// With the format's version. The encoded run follows.
const HEADER: &[u8] = b"plymill run 1\n";
/// One at a time is written.
const DRAFT: &str = "draft";
/// The end of the year 9999, after which a time cannot be written out.
const LAST_UNIX_MS: u64 = 253_402_300_799_999;

pub(super) struct RunFiles {
    folder: PathBuf,
}

impl RunFiles {
    pub(super) fn in_store(store: &Path) -> Self {
        Self { folder: store.join(FOLDER) }
    }

    pub(super) fn read_all(&self) -> impl Iterator<Item = Run> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION)).filter_map(
            |path| {
                let run = self.read(&path);
                if run.is_none() {
                    tracing::warn!(file = %path.display(), "passing over a run that cannot be read");
                }
                run
            },
        )
    }

    pub(super) fn write(&self, run: &Run) -> io::Result<()> {
        match fs::create_dir(&self.folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let draft = self.folder.join(DRAFT);
        fs::write(&draft, [HEADER, &run.encode_to_vec()].concat())?;
        fs::rename(draft, self.file(&run.id))
    }

    pub(super) fn remove(&self, id: &str) -> io::Result<()> {
        match fs::remove_file(self.file(id)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }

    fn read(&self, path: &Path) -> Option<Run> {
        let run = Run::decode(fs::read(path).ok()?.strip_prefix(HEADER)?).ok()?;
        let is_sound = limits::check(&run).is_ok() && run.created_unix_ms <= LAST_UNIX_MS;
        (is_sound && self.file(&run.id) == path).then_some(run)
    }

    fn file(&self, id: &str) -> PathBuf {
        self.folder.join(id).with_extension(EXTENSION)
    }
}
