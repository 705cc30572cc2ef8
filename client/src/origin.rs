//! Where a job's records or games come from. The job keeps it, so that a later command can send the rest of them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use encoding_rs::Encoding;
use plymill_chess::MateIn;
use plymill_proto::LONGEST_ORIGIN;
use plymill_puzzles::{ColumnChoices, InputFormat, ReadOptions};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::InputError;
use crate::records::{files_below, is_stdin};

/// Of each file, beside its size and time. Whoever wrote the origin must have known that much of it, so nobody
/// can make another person's `job resume` send a file that is secret.
const DIGESTED_BYTES: u64 = 64 << 10;
/// Another release may cut the same files into other records.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// What the paths start from.
    pub base: PathBuf,
    pub files: Vec<PathBuf>,
    pub fens: Vec<String>,
    /// Of the FENs, in a problem job.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stipulation: String,
    format: Option<String>,
    encoding: Option<String>,
    columns: [Option<String>; 4],
    opponent_first: bool,
    mate: Option<i32>,
    keeps_originals: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    release: String,
    origin: Origin,
    digest: String,
}

impl Origin {
    pub(crate) fn new(files: &[PathBuf], fens: &[String], options: &ReadOptions) -> Self {
        let ColumnChoices { fen, id, claim, solution } = options.columns.clone();
        Self {
            base: PathBuf::new(),
            files: files.into(),
            fens: fens.into(),
            stipulation: String::new(),
            format: options.format.map(|format| format.name().into()),
            encoding: options.encoding.map(|encoding| encoding.name().into()),
            columns: [fen, id, claim, solution],
            opponent_first: options.opponent_first,
            mate: options.mate.map(MateIn::signed),
            keeps_originals: options.keeps_originals,
        }
    }

    pub(crate) fn with_stipulation(self, stipulation: &str) -> Self {
        Self { stipulation: stipulation.into(), ..self }
    }

    /// Fails unless its files are as they were.
    pub(crate) fn read(text: &str) -> Result<Self, InputError> {
        let stored = serde_json::from_str(text).ok().filter(|stored: &Stored| stored.release == RELEASE);
        let Stored { origin, digest, .. } = stored.ok_or(InputError::OtherOrigin)?;
        if origin.digest()? == digest { Ok(origin) } else { Err(InputError::FilesChanged) }
    }

    /// `None` if an input cannot be read twice, as a pipe cannot, or if the list of them is too long.
    pub(crate) fn text(&self) -> Option<String> {
        let origin = Self { base: std::env::current_dir().ok()?, ..self.clone() };
        let stored = Stored { release: RELEASE.into(), digest: origin.digest().ok()?, origin };
        serde_json::to_string(&stored).ok().filter(|text| text.len() <= LONGEST_ORIGIN)
    }

    pub(crate) fn options(&self) -> ReadOptions {
        let [fen, id, claim, solution] = self.columns.clone();
        let format = InputFormat::NAMES.into_iter().find(|(name, _)| Some(*name) == self.format.as_deref());
        ReadOptions {
            format: format.map(|(_, format)| format),
            encoding: self.encoding.as_ref().and_then(|label| Encoding::for_label(label.as_bytes())),
            columns: ColumnChoices { fen, id, claim, solution },
            opponent_first: self.opponent_first,
            mate: self.mate.and_then(MateIn::from_signed),
            keeps_originals: self.keeps_originals,
            ..ReadOptions::default()
        }
    }

    fn digest(&self) -> Result<String, InputError> {
        let mut digest = Sha256::new();
        for named in &self.files {
            if is_stdin(named) {
                return Err(InputError::StdinTwice);
            }
            let files = if self.base.join(named).is_dir() {
                files_below(&self.base, named)?
            } else {
                vec![named.clone()]
            };
            for file in files {
                let path = self.base.join(&file);
                digest.update(file.as_os_str().as_encoded_bytes());
                digest.update(traits_of(&path).map_err(|error| InputError::of_file(&path, error))?);
            }
        }
        Ok(digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    }
}

fn traits_of(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is no plain file"));
    }
    let modified = metadata.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let mut traits = format!("\0{} {modified:?}\0", metadata.len()).into_bytes();
    File::open(path)?.take(DIGESTED_BYTES).read_to_end(&mut traits)?;
    Ok(traits)
}
