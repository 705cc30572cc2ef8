//! The backup file, which `docs/store.md` describes, and writing a store to one.

use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use plymill_disk::Full;
use plymill_job_api::Table;
use sha2::{Digest, Sha256};

use super::changes::PIECE_BYTES;
use super::keys::{self, RecordId, StoreKey};
use super::snapshot::Snapshot;
use super::{RECORDS_VERSION, Store, StoreError};

const MAGIC: &[u8; 16] = b"plymill backup\n\0";
const VERSION: u64 = 1;
/// The greatest length of a key or a value, which two bytes hold.
const LONGEST_FIELD: usize = u16::MAX as usize;

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{0}; nothing was changed; free some space and start again")]
    Full(Full),
    /// From the backup's own reader or writer.
    #[error(transparent)]
    Io(io::Error),
    #[error("it is not a Plymill backup")]
    NotABackup,
    #[error("it has {what} {found}, and this release reads only {known}; use a newer Plymill")]
    Newer { what: &'static str, found: u64, known: u64 },
    #[error("the backup is cut short, or so damaged that its end cannot be found")]
    CutShort,
    #[error("the backup has been altered or damaged: {0}")]
    Altered(String),
    #[error("{0} is not empty: it holds {1}; restore into a new or empty folder")]
    NotEmpty(PathBuf, String),
}

impl BackupError {
    fn of_reading(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::UnexpectedEof => Self::CutShort,
            _ if error.raw_os_error().is_some() => Self::Io(error),
            _ => Self::Altered(error.to_string()),
        }
    }
}

/// Writes all that a stopped store holds, but for what is left of deleted jobs. Returns the number of jobs.
pub fn back_up_store(folder: &Path, output: impl Write) -> Result<u64, BackupError> {
    Store::open_existing(folder)?.snapshot()?.back_up(output).map_err(|error| match error {
        BackupError::Store(error) => error.in_folder(folder, false).into(),
        other => other,
    })
}

impl Snapshot {
    /// Returns the number of jobs.
    pub(crate) fn back_up(self, output: impl Write) -> Result<u64, BackupError> {
        let mut backup = BackupWriter::start(output).map_err(BackupError::Io)?;
        let mut jobs = 0;
        // The progress that was last cut up, and the number of its next piece.
        let mut cut = None;
        self.read(|key, value| match StoreKey::parse(key) {
            // Release 0.1 kept an item's progress in one piece of any size. Pieces after that one move up.
            Some(StoreKey::Piece { job, record: record @ RecordId::Item(Table::Progress, _), piece })
                if value.len() > LONGEST_FIELD || cut.is_some_and(|(last, _)| last == (job, record)) =>
            {
                let mut next = cut.filter(|(last, _)| *last == (job, record)).map_or(piece, |(_, next)| next);
                for part in value.chunks(PIECE_BYTES) {
                    backup.entry(&keys::piece(job, record, next), part)?;
                    next = next.checked_add(1).ok_or(StoreError::Damaged)?;
                }
                cut = Some(((job, record), next));
                Ok(())
            }
            parsed => {
                jobs += u64::from(matches!(parsed, Some(StoreKey::Job(_))));
                backup.entry(key, value)
            }
        })?;
        backup.finish().map_err(BackupError::Io)?;
        Ok(jobs)
    }
}

struct BackupWriter<W: Write> {
    body: BufWriter<zstd::Encoder<'static, W>>,
    hash: Sha256,
}

impl<W: Write> BackupWriter<W> {
    fn start(mut output: W) -> io::Result<Self> {
        output.write_all(&[&MAGIC[..], &VERSION.to_be_bytes(), &RECORDS_VERSION.to_be_bytes()].concat())?;
        let body = BufWriter::new(zstd::Encoder::new(output, zstd::DEFAULT_COMPRESSION_LEVEL)?);
        Ok(Self { body, hash: Sha256::new() })
    }

    fn entry(&mut self, key: &[u8], value: &[u8]) -> Result<(), BackupError> {
        if !(1..=LONGEST_FIELD).contains(&key.len()) || value.len() > LONGEST_FIELD {
            return Err(StoreError::Damaged.into());
        }
        self.field(key).and_then(|()| self.field(value)).map_err(BackupError::Io)
    }

    fn field(&mut self, bytes: &[u8]) -> io::Result<()> {
        for part in [&(bytes.len() as u16).to_be_bytes(), bytes] {
            self.hash.update(part);
            self.body.write_all(part)?;
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        self.field(&[])?;
        self.body.write_all(&self.hash.finalize())?;
        self.body.into_inner().map_err(|error| error.into_error())?.finish()?.flush()
    }
}

pub(super) struct BackupReader<R: BufRead> {
    body: BufReader<zstd::Decoder<'static, R>>,
    hash: Sha256,
}

impl<R: BufRead> BackupReader<R> {
    pub(super) fn start(mut input: R) -> Result<Self, BackupError> {
        let mut magic = Vec::new();
        input.by_ref().take(MAGIC.len() as u64).read_to_end(&mut magic).map_err(BackupError::Io)?;
        if !MAGIC.starts_with(&magic) {
            return Err(BackupError::NotABackup);
        }
        for (what, known) in [("backup version", VERSION), ("store format", RECORDS_VERSION)] {
            match u64::from_be_bytes(array(&mut input)?) {
                0 => return Err(BackupError::Altered(format!("its {what} is 0"))),
                found if found > known => return Err(BackupError::Newer { what, found, known }),
                _ => {}
            }
        }
        let frame = zstd::Decoder::with_buffer(input).map_err(BackupError::Io)?.single_frame();
        Ok(Self { body: BufReader::new(frame), hash: Sha256::new() })
    }

    /// Passes on each key and value. They can be trusted only once this has succeeded.
    pub(super) fn read_all(
        mut self,
        mut take: impl FnMut(Vec<u8>, Vec<u8>) -> Result<(), StoreError>,
    ) -> Result<(), BackupError> {
        while let key = self.field()?
            && !key.is_empty()
        {
            take(key, self.field()?)?;
        }
        if array::<32>(&mut self.body)? != self.hash.finalize()[..] {
            return Err(BackupError::Altered("its checksum does not match".into()));
        }
        if !is_at_end(&mut self.body)? || !is_at_end(&mut self.body.into_inner().finish())? {
            return Err(BackupError::Altered("it goes on after its end".into()));
        }
        Ok(())
    }

    fn field(&mut self) -> Result<Vec<u8>, BackupError> {
        let length = array(&mut self.body)?;
        let mut bytes = vec![0; u16::from_be_bytes(length).into()];
        self.body.read_exact(&mut bytes).map_err(BackupError::of_reading)?;
        self.hash.update(length);
        self.hash.update(&bytes);
        Ok(bytes)
    }
}

fn array<const N: usize>(input: &mut impl Read) -> Result<[u8; N], BackupError> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map_err(BackupError::of_reading)?;
    Ok(bytes)
}

fn is_at_end(input: &mut impl BufRead) -> Result<bool, BackupError> {
    Ok(input.fill_buf().map_err(BackupError::of_reading)?.is_empty())
}
