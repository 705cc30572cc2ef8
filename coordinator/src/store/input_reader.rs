//! Reads a job's inputs as its items are opened, with one scan for as long as they follow each other.

use plymill_job_api::{JobId, Table};

use super::{Store, StoreError};

type Scan = Box<dyn Iterator<Item = Result<(u64, Vec<u8>), StoreError>>>;

/// It may miss inputs that are stored after it is made.
pub(crate) struct InputReader<'a> {
    store: &'a Store,
    job: JobId,
    /// With its number. Many items in a row may start from one input.
    latest: Option<(u64, Option<Vec<u8>>)>,
    /// The records after the latest.
    scan: Option<Scan>,
}

impl<'a> InputReader<'a> {
    pub(crate) fn new(store: &'a Store, job: JobId) -> Self {
        Self { store, job, latest: None, scan: None }
    }

    /// An input that came from a backup is a record, even if its kind has it spooled.
    pub(crate) fn read(&mut self, number: u64) -> Result<Option<&[u8]>, StoreError> {
        let latest = self.latest.as_ref().map(|(latest, _)| *latest);
        if latest != Some(number) {
            let scan = self.scan.take().filter(|_| latest == number.checked_sub(1));
            let mut scan = scan
                .unwrap_or_else(|| Box::new(self.store.records(self.job, Table::Inputs, number..=u64::MAX)));
            let input = match scan.next().transpose()? {
                Some((found, input)) if found == number => {
                    self.scan = Some(scan);
                    Some(input)
                }
                _ => self.store.spool.read((self.job, number))?,
            };
            self.latest = Some((number, input));
        }
        Ok(self.latest.as_ref().and_then(|(_, input)| input.as_deref()))
    }
}
