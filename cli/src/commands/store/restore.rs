//! `plymill store restore`

use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::thread;

use clap::Args;
use plymill_coordinator::{BackupError, restore_store};
use plymill_job_api::words::count;
use tokio::sync::mpsc;

use super::{of_store, off_runtime};
use crate::exit::{Exit, note};
use crate::signals::Signals;

const CHUNK_BYTES: usize = 64 << 10;

/// Make a store from a backup, without the disk space that deleted jobs took
#[derive(Args)]
#[command(after_help = "Example:\n  plymill store restore store.backup --data new-store")]
pub(crate) struct Restore {
    /// The backup's file, or - for standard input
    file: PathBuf,
    /// A new or empty folder; the store appears in it once it is complete
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
}

impl Restore {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let mut signals = Signals::catch()?;
        let (chunks, input) = Input::open(self.file.clone()).map_err(Exit::failed)?;
        let data = self.data.clone();
        let mut restoring = pin!(off_runtime(move || restore_store(BufReader::new(input), &data)));
        let jobs = tokio::select! {
            restored = &mut restoring => restored?.map_err(|error| self.exit_for(error))?,
            _ = signals.next() => {
                // Only the restore itself can remove its draft while nothing writes to it, so it is made to fail.
                chunks.send(Err(io::Error::other("interrupted"))).await.ok();
                restoring.await?.map_err(|_| Exit::Interrupted)?
            }
        };
        note(format_args!("Restored {} into {}.", count(jobs, "job"), self.data.display()));
        Ok(())
    }

    fn exit_for(&self, error: BackupError) -> Exit {
        match error {
            BackupError::Store(error) => of_store(error),
            BackupError::Full(_) => {
                Exit::Failed(format!("cannot restore into {}: {error}", self.data.display()))
            }
            BackupError::NotEmpty(..) => Exit::usage(error),
            _ => Exit::of_file(&self.file, error),
        }
    }
}

/// `None` is the end.
type Chunk = io::Result<Option<Vec<u8>>>;

/// The backup, read by a thread of its own, which alone is left waiting if a pipe gives nothing.
struct Input {
    chunks: mpsc::Receiver<Chunk>,
    /// `None` after the end.
    current: Option<Cursor<Vec<u8>>>,
}

impl Input {
    /// An error that is sent to it ends the reading.
    fn open(path: PathBuf) -> io::Result<(mpsc::Sender<Chunk>, Self)> {
        let (sender, chunks) = mpsc::channel(1);
        let feed = sender.clone();
        thread::Builder::new().name("backup reader".into()).spawn(move || {
            let outcome = send_all(&path, &feed);
            feed.blocking_send(outcome.map(|()| None)).ok();
        })?;
        Ok((sender, Self { chunks, current: Some(Cursor::default()) }))
    }
}

fn send_all(path: &Path, chunks: &mpsc::Sender<Chunk>) -> io::Result<()> {
    let mut file: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut buffer = vec![0; CHUNK_BYTES];
    loop {
        match file.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => chunks
                .blocking_send(Ok(Some(buffer[..length].to_vec())))
                .map_err(|_| ErrorKind::BrokenPipe)?,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(current) = &mut self.current {
            if current.position() < current.get_ref().len() as u64 {
                return current.read(buffer);
            }
            self.current = self.chunks.blocking_recv().transpose()?.flatten().map(Cursor::new);
        }
        Ok(0)
    }
}
