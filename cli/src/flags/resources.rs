//! The threads and memory that this process searches with.

mod allocation;
mod engines;
mod slurm;

use bytesize::ByteSize;
use clap::Args;
use plymill_job_api::Spec;
use plymill_job_games::{ONNX, OnnxError};

use self::allocation::Allocation;
use self::engines::EngineFlags;
use super::InferenceFlags;
use super::values::{Expected, expected};
use crate::exit::Exit;
use crate::kinds;

const DEFAULT_MEMORY: ByteSize = ByteSize::mib(512);
const LEAST_MEMORY: ByteSize = ByteSize::mb(1);

#[derive(Args)]
#[command(next_help_heading = "Work on this machine")]
pub(crate) struct Resources {
    /// The number of threads to work with [default: one for each core that this process may use]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// The most memory for the tables of positions already searched, such as 64MB or 2GiB [default: 512MiB,
    /// or half of a container's or Slurm job's memory if that is less]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<ByteSize>,
    #[command(flatten)]
    pub inference: InferenceFlags,
    #[command(flatten)]
    pub engines: EngineFlags,
}

impl Resources {
    pub(crate) fn are_set(&self) -> bool {
        self.threads.is_some() || self.memory.is_some()
    }

    /// With this size for the table, unless `--memory` gives one.
    pub(crate) fn or_memory(self, size: Option<ByteSize>) -> Self {
        Self { memory: self.memory.or(size.map(|size| size.max(LEAST_MEMORY))), ..self }
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads.map_or_else(|| Allocation::of_this_process().cores, usize::from)
    }

    /// For an embedded cluster, where no other worker can bring what this one lacks.
    pub(crate) fn require(&self, spec: &Spec) -> Result<(), Exit> {
        if !self.inference.has_onnx() && kinds::all().capabilities_for(spec).iter().any(|need| need == ONNX) {
            return Err(Exit::usage(OnnxError::NoRuntime));
        }
        self.engines.require(spec)
    }

    pub(crate) fn worker_options(&self) -> Result<plymill_worker::Options, Exit> {
        let host = gethostname::gethostname();
        let memory = table_bytes(self.memory);
        Ok(plymill_worker::Options {
            idle_exit: None,
            kinds: kinds::equipped(self.inference.for_any()?, self.engines.programs()?),
            name: format!("{:.50}/{}", host.to_string_lossy(), std::process::id()),
            resources: plymill_job_api::Resources::new(self.threads(), memory),
        })
    }
}

/// What `--memory` asks for, or its default in this process.
pub(crate) fn table_bytes(asked: Option<ByteSize>) -> usize {
    table_bytes_within(asked, Allocation::of_this_process().memory)
}

/// The other half of a limit is for stacks, trees, networks and messages.
fn table_bytes_within(asked: Option<ByteSize>, limit: Option<u64>) -> usize {
    let within = |limit: u64| ByteSize(limit / 2).clamp(LEAST_MEMORY, DEFAULT_MEMORY);
    usize::try_from(asked.or(limit.map(within)).unwrap_or(DEFAULT_MEMORY).as_u64()).unwrap_or(usize::MAX)
}

pub(crate) fn memory(text: &str) -> Result<ByteSize, Expected> {
    match text.parse() {
        Ok(size) if size >= LEAST_MEMORY => Ok(size),
        _ => Err(expected("a size of at least 1MB, with its unit, such as 64MB or 2GiB")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_takes_at_most_half_of_a_limit_unless_a_flag_says_otherwise() {
        assert_eq!(table_bytes_within(None, None), 512 << 20);
        assert_eq!(table_bytes_within(None, Some(64 << 30)), 512 << 20);
        assert_eq!(table_bytes_within(None, Some(200 << 20)), 100 << 20);
        assert_eq!(table_bytes_within(Some(ByteSize::mib(180)), Some(200 << 20)), 180 << 20);
    }
}
