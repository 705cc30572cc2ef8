//! The threads and memory that this process searches with.

use std::num::NonZeroUsize;
use std::thread;

use bytesize::ByteSize;
use clap::Args;

const DEFAULT_MEMORY: ByteSize = ByteSize::mib(512);
const LEAST_MEMORY: ByteSize = ByteSize::mb(1);

#[derive(Args)]
#[command(next_help_heading = "Searching in this process")]
pub(crate) struct Resources {
    /// Search threads [default: every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// The most memory for the search table, such as 64MB or 2GiB [default: 512MiB]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<ByteSize>,
}

impl Resources {
    pub(crate) fn are_set(&self) -> bool {
        self.threads.is_some() || self.memory.is_some()
    }

    pub(crate) fn worker_options(&self) -> plymill_worker::Options {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let host = gethostname::gethostname();
        plymill_worker::Options {
            idle_exit: None,
            name: format!("{:.50}/{}", host.to_string_lossy(), std::process::id()),
            threads: self.threads.map_or_else(cores, usize::from),
            memory: usize::try_from(self.memory.unwrap_or(DEFAULT_MEMORY).as_u64()).unwrap_or(usize::MAX),
        }
    }
}

fn memory(text: &str) -> Result<ByteSize, String> {
    match text.parse() {
        Ok(size) if size >= LEAST_MEMORY => Ok(size),
        _ => Err("expected a size of at least 1MB, with its unit, such as 64MB or 2GiB".into()),
    }
}
