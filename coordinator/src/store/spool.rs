//! Plain files for the inputs that leave the store once their item is finished, such as blocks of games.
//!
//! sled never gives back about half the room of what is removed from it, so a large dump would fill the disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use plymill_job_api::{JobId, Table};

use super::{JobRecord, Store, StoreError, keys};

const FOLDER: &str = "plymill-inputs";

/// A job, and one of its items.
pub(super) type Spooled = (JobId, u64);

pub(super) struct Spool {
    folder: PathBuf,
    /// A temporary store needs no syncs.
    is_durable: bool,
}

impl Spool {
    pub(super) fn new(store: &Path, is_durable: bool) -> Self {
        Self { folder: store.join(FOLDER), is_durable }
    }

    /// Returns once they are all on disk.
    pub(super) fn add(&self, inputs: &[(Spooled, Vec<u8>)]) -> io::Result<()> {
        if inputs.is_empty() {
            return Ok(());
        }
        let is_new = !self.folder.is_dir();
        fs::create_dir_all(&self.folder)?;
        for (input, bytes) in inputs {
            File::create(self.file(*input))?.write_all(bytes)?;
        }
        if self.is_durable {
            // After all the writes, so that the file system can sync many together.
            for (input, _) in inputs {
                File::options().write(true).open(self.file(*input))?.sync_all()?;
            }
            self.folder.ancestors().take(1 + usize::from(is_new)).try_for_each(plymill_disk::sync_folder)?;
        }
        Ok(())
    }

    pub(super) fn has(&self, input: Spooled) -> bool {
        self.file(input).is_file()
    }

    pub(super) fn read(&self, input: Spooled) -> io::Result<Option<Vec<u8>>> {
        unless_missing(fs::read(self.file(input)))
    }

    /// One that is left goes at the next start.
    pub(super) fn remove(&self, input: Spooled) {
        fs::remove_file(self.file(input)).ok();
    }

    /// In order.
    pub(super) fn list(&self) -> io::Result<Vec<Spooled>> {
        let mut inputs = Vec::new();
        for entry in unless_missing(fs::read_dir(&self.folder))?.into_iter().flatten() {
            let name = entry?.file_name();
            let numbers = name.to_str().and_then(|name| name.split_once('-'));
            inputs
                .extend(numbers.and_then(|(job, item)| Some((JobId(job.parse().ok()?), item.parse().ok()?))));
        }
        inputs.sort_unstable();
        Ok(inputs)
    }

    fn file(&self, (job, item): Spooled) -> PathBuf {
        self.folder.join(format!("{job}-{item}"))
    }
}

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl Store {
    /// A file is written before its commit and removed after it, so a crash may leave one that belongs to nothing.
    pub(super) fn sweep_spool(&self) -> Result<(), StoreError> {
        for (job, item) in self.spool.list()? {
            let record = self.db.get(keys::of_job(keys::JOBS, job))?;
            // A damaged record is left for `store check` to name.
            let is_item = record.is_some_and(|record| {
                !JobRecord::decode(&record).is_ok_and(|record| item > record.job.total)
            });
            if !is_item || self.record(job, Table::Results, item)?.is_some() {
                self.spool.remove((job, item));
            }
        }
        Ok(())
    }

    /// An input that came from a backup is a record like any other.
    pub(super) fn input(&self, job: JobId, item: u64) -> Result<Option<Vec<u8>>, StoreError> {
        match self.record(job, Table::Inputs, item)? {
            None => Ok(self.spool.read((job, item))?),
            record => Ok(record),
        }
    }

    /// In order, as those from a backup are the earlier ones.
    pub(super) fn inputs(
        &self,
        job: JobId,
    ) -> Result<impl Iterator<Item = Result<(u64, Vec<u8>), StoreError>> + use<>, StoreError> {
        let spool = self.spool.clone();
        let spooled = self.spool.list()?.into_iter().filter(move |input| input.0 == job);
        let read = move |input: Spooled| Ok((input.1, spool.read(input)?.unwrap_or_default()));
        Ok(self.records(job, Table::Inputs, 0..=u64::MAX).chain(spooled.map(read)))
    }
}
