//! What the recipes in `deploy` and `docs/deploy.md` rely on.

use std::fs;
use std::path::Path;

use crate::access::site::{NOBODY, Site};
use crate::harness::Process;

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

#[test]
fn the_tasks_of_an_srun_share_their_nodes_cpus() {
    let site = Site::open(&[]);
    let mut command = site.command(NOBODY, &["worker", "--memory", "16MB"]);
    command
        .env_remove("SLURM_CPUS_PER_TASK")
        .env_remove("SLURM_STEP_TASKS_PER_NODE")
        .env_remove("ENVIRONMENT");
    command.envs([("SLURM_CPUS_ON_NODE", "8"), ("SLURM_TASKS_PER_NODE", "2(x3),8"), ("SLURM_NODEID", "3")]);
    let worker = Process::start(command);
    worker.wait_to_say("registered");
    assert_eq!(site.run(NOBODY, &["status", "--json"]).exits(0).json()["threads"], 1);
}

#[test]
fn the_units_use_only_specifiers_that_systemd_249_has() {
    for unit in ["coordinator", "worker"] {
        let text = read(&format!("deploy/systemd/plymill-{unit}.service"));
        for rest in text.split('%').skip(1) {
            assert!(
                rest.starts_with(|letter| "aAbBCEfgGhHiIjJlLmMnNopPsStTuUvVwW".contains(letter)),
                "%{rest}"
            );
        }
    }
}

#[test]
fn neither_git_nor_docker_takes_the_secrets_that_the_docs_make() {
    let docs = ["docs/deploy.md", "docs/cluster.md"].map(read).concat();
    let commands = || docs.lines().filter_map(|line| line.strip_prefix("plymill credentials "));
    let folders: Vec<_> =
        commands().filter_map(|line| line.strip_prefix("init ")?.split(' ').next()).collect();
    let tokens: Vec<_> = commands().filter_map(|line| Some(line.split_once("--output ")?.1)).collect();
    assert!(!folders.is_empty() && !tokens.is_empty());
    assert!(tokens.iter().all(|token| token.ends_with(".token")), "{tokens:?}");
    for (file, at_root, anywhere) in [(".gitignore", "/", ""), (".dockerignore", "", "**/")] {
        let patterns = read(file);
        let folders = folders.iter().map(|folder| format!("{at_root}{folder}"));
        for wanted in
            folders.chain(["*.token", "key.pem", "ca-key.pem"].map(|name| format!("{anywhere}{name}")))
        {
            assert!(patterns.lines().any(|line| line == wanted), "{file} lacks {wanted}");
        }
    }
}
