//! The share of this machine that a container or a Slurm job may use.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use super::slurm::Slurm;

pub(super) struct Allocation {
    pub cores: usize,
    /// In bytes, if there is a limit.
    pub memory: Option<u64>,
}

impl Allocation {
    pub(super) fn of_this_process() -> Self {
        let slurm = Slurm::from_environment(|name| env::var(name).ok());
        // This follows the affinity mask and a cgroup's CPU quota.
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self::tightest(cores, cgroup_memory(|path| fs::read_to_string(path).ok()), &slurm)
    }

    fn tightest(cores: usize, cgroup_memory: Option<u64>, slurm: &Slurm) -> Self {
        let granted = slurm.cpus().and_then(|cpus| usize::try_from(cpus).ok());
        Self {
            cores: granted.map_or(cores, |granted| granted.min(cores)),
            memory: cgroup_memory.into_iter().chain(slurm.memory()).min(),
        }
    }
}

/// The lowest limit on this process's cgroup or on any above it.
fn cgroup_memory(read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    let memberships = read(Path::new("/proc/self/cgroup"))?;
    memberships.lines().flat_map(limit_files).filter_map(|file| read(&file)?.trim().parse().ok()).min()
}

/// Where the limits of a membership, `id:controllers:path`, may be. A container may see only the last,
/// because its own cgroup is mounted as the root.
fn limit_files(membership: &str) -> Vec<PathBuf> {
    let mut fields = membership.splitn(3, ':').skip(1);
    let (root, names): (_, &[_]) = match fields.next() {
        Some("") => ("/sys/fs/cgroup", &["memory.high", "memory.max"]),
        Some(controllers) if controllers.split(',').any(|controller| controller == "memory") => {
            ("/sys/fs/cgroup/memory", &["memory.limit_in_bytes"])
        }
        _ => return Vec::new(),
    };
    let groups = Path::new(fields.next().unwrap_or_default().trim_start_matches('/')).ancestors();
    groups.flat_map(|group| names.iter().map(move |name| Path::new(root).join(group).join(name))).collect()
}

#[cfg(test)]
mod tests {
    use bytesize::MIB;

    use super::*;

    fn limit(memberships: &str, files: &[(&str, &str)]) -> Option<u64> {
        cgroup_memory(|path| match path.strip_prefix("/sys/fs/cgroup") {
            Ok(path) => files.iter().find(|file| path == Path::new(file.0)).map(|file| file.1.to_owned()),
            Err(_) => Some(memberships.to_owned()),
        })
    }

    #[test]
    fn an_ancestors_limit_binds_a_cgroup() {
        let files = [("job/step/memory.max", "max\n"), ("job/memory.max", "300\n"), ("memory.max", "900\n")];
        assert_eq!(limit("0::/job/step\n", &files), Some(300));
        assert_eq!(limit("0::/\n", &files), Some(900));
        // Windows would take a single letter for a drive.
        assert_eq!(limit("0::/ab:c\n", &[("ab:c/memory.high", "5"), ("ab:c/memory.max", "7")]), Some(5));
    }

    #[test]
    fn a_version_1_container_sees_its_limit_at_the_root() {
        let memberships = "5:cpu:/other\n4:blkio,memory:/docker/1f\n0::/\n";
        let files = [("memory/memory.limit_in_bytes", "700\n"), ("memory/other/memory.limit_in_bytes", "1")];
        assert_eq!(limit(memberships, &files), Some(700));
    }

    #[test]
    fn what_is_missing_or_makes_no_sense_is_no_limit() {
        assert_eq!(cgroup_memory(|_| None), None);
        assert_eq!(limit("nonsense\n0::/\n", &[("memory.max", "max\n")]), None);
        let slurm = Slurm::of("CPUS_PER_TASK=many CPUS_ON_NODE=-1 MEM_PER_NODE=0");
        let allocation = Allocation::tightest(8, None, &slurm);
        assert_eq!((allocation.cores, allocation.memory), (8, None));
    }

    #[test]
    fn the_tightest_limit_wins() {
        let slurm = Slurm::of("CPUS_PER_TASK=4 MEM_PER_NODE=100");
        let roomy = Allocation::tightest(64, Some(900 * MIB), &slurm);
        assert_eq!((roomy.cores, roomy.memory), (4, Some(100 * MIB)));
        let tight = Allocation::tightest(2, Some(50 * MIB), &slurm);
        assert_eq!((tight.cores, tight.memory), (2, Some(50 * MIB)));
    }
}
