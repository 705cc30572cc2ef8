//! What Slurm has granted to this task. Not every site enforces it.

use std::num::NonZeroU64;

use bytesize::MIB;

pub(super) struct Slurm {
    /// Those that share this node's CPUs and memory.
    tasks: NonZeroU64,
    task_cpus: Option<u64>,
    node_cpus: Option<u64>,
    node_mib: Option<u64>,
    cpu_mib: Option<u64>,
}

impl Slurm {
    pub(super) fn from_environment(variable: impl Fn(&str) -> Option<String>) -> Self {
        // Zero stands for all of the node.
        let number = |name| variable(name)?.trim().parse().ok().filter(|&number| number > 0);
        Self {
            tasks: tasks_on_node(&variable).unwrap_or(NonZeroU64::MIN),
            task_cpus: number("SLURM_CPUS_PER_TASK"),
            node_cpus: number("SLURM_CPUS_ON_NODE"),
            node_mib: number("SLURM_MEM_PER_NODE"),
            cpu_mib: number("SLURM_MEM_PER_CPU"),
        }
    }

    pub(super) fn cpus(&self) -> Option<u64> {
        self.task_cpus.or(self.node_cpus.map(|cpus| (cpus / self.tasks).max(1)))
    }

    /// In bytes.
    pub(super) fn memory(&self) -> Option<u64> {
        let by_node = self.node_mib.map(|mib| mib / self.tasks);
        let by_cpu = self.cpu_mib.map(|mib| mib.saturating_mul(self.cpus().unwrap_or(1)));
        by_node.into_iter().chain(by_cpu).min().map(|mib| mib.saturating_mul(MIB))
    }
}

fn tasks_on_node(variable: impl Fn(&str) -> Option<String>) -> Option<NonZeroU64> {
    // A batch script runs once, and its list only says how many tasks srun could start. It is taken to run
    // several by itself if it has asked for both their number and their size.
    let is_lone_script = variable("ENVIRONMENT").as_deref() == Some("BATCH")
        && variable("SLURM_NTASKS").and(variable("SLURM_CPUS_PER_TASK")).is_none();
    // The two lists differ under `srun --preserve-env`, which leaves the job's in place.
    let list = variable("SLURM_STEP_TASKS_PER_NODE")
        .or_else(|| variable("SLURM_TASKS_PER_NODE").filter(|_| !is_lone_script))?;
    let runs: Vec<Run> = list.split(',').map(Run::parse).collect::<Option<_>>()?;
    let own = variable("SLURM_NODEID").and_then(|node| tasks_at(&runs, node.trim().parse().ok()?));
    own.or_else(|| runs.iter().map(|run| run.tasks).max())
}

/// Consecutive nodes with as many tasks each, written as `2` or `2(x3)`.
struct Run {
    tasks: NonZeroU64,
    nodes: u64,
}

impl Run {
    fn parse(text: &str) -> Option<Self> {
        let (tasks, nodes) = match text.trim().strip_suffix(')') {
            Some(repeated) => repeated.split_once("(x")?,
            None => (text.trim(), "1"),
        };
        Some(Self { tasks: tasks.parse().ok()?, nodes: nodes.parse().ok()? })
    }
}

fn tasks_at(runs: &[Run], mut node: u64) -> Option<NonZeroU64> {
    for run in runs {
        if node < run.nodes {
            return Some(run.tasks);
        }
        node -= run.nodes;
    }
    None
}

#[cfg(test)]
impl Slurm {
    /// From such as `CPUS_ON_NODE=4 NODEID=0`.
    pub(super) fn of(variables: &str) -> Self {
        Self::from_environment(|wanted| {
            let start = format!("{}=", wanted.trim_start_matches("SLURM_"));
            variables.split(' ').find_map(|variable| variable.strip_prefix(&start)).map(Into::into)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// CPUs and MiB, of a node's 128 and 2048.
    fn share(variables: &str) -> (u64, u64) {
        let slurm = Slurm::of(&format!("CPUS_ON_NODE=128 MEM_PER_NODE=2048 {variables}"));
        (slurm.cpus().unwrap(), slurm.memory().unwrap() / MIB)
    }

    #[test]
    fn a_lone_task_has_all_the_memory_however_large_its_node() {
        assert_eq!(share("CPUS_PER_TASK=4"), (4, 2048));
        assert_eq!(share("CPUS_PER_TASK=4 TASKS_PER_NODE=1"), (4, 2048));
    }

    #[test]
    fn tasks_share_their_node() {
        assert_eq!(share("TASKS_PER_NODE=8"), (16, 256));
        assert_eq!(share("TASKS_PER_NODE=8 CPUS_PER_TASK=4"), (4, 256));
        assert_eq!(share("TASKS_PER_NODE=256"), (1, 8));
        assert_eq!(share("TASKS_PER_NODE=8 STEP_TASKS_PER_NODE=2 ENVIRONMENT=BATCH"), (64, 1024));
        assert_eq!(Slurm::of("CPUS_ON_NODE=16 TASKS_PER_NODE=4 MEM_PER_CPU=100").memory(), Some(400 * MIB));
    }

    #[test]
    fn a_node_finds_its_own_count_in_the_list_or_else_takes_the_greatest() {
        let cpus = ["0", "2", "3", "4", "5", "6", "none"]
            .map(|node| share(&format!("TASKS_PER_NODE=2(x3),8,1(x2) NODEID={node}")).0);
        assert_eq!(cpus, [64, 64, 16, 128, 128, 16, 16]);
    }

    #[test]
    fn a_batch_script_is_alone_unless_it_asks_for_tasks_of_a_size() {
        let script = |variables| share(&format!("ENVIRONMENT=BATCH TASKS_PER_NODE=32 {variables}"));
        assert_eq!(script("CPUS_PER_TASK=4"), (4, 2048));
        assert_eq!(script("NTASKS=32"), (128, 2048));
        assert_eq!(script("NTASKS=32 CPUS_PER_TASK=4"), (4, 64));
    }

    #[test]
    fn a_list_that_makes_no_sense_is_one_task() {
        for list in ["", "0", "many", "2(x", "2(3)", "2,,2", "-2"] {
            assert_eq!(share(&format!("TASKS_PER_NODE={list}")), (128, 2048), "{list}");
        }
    }
}
