//! What each crate must not know, by `cargo metadata`. A crate knows all that it is built with, however indirectly.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use walkdir::WalkDir;

const TERMINAL: [&str; 4] = ["clap", "indicatif", "console", "tracing-subscriber"];

struct Workspace {
    root: PathBuf,
    /// By their folders.
    crates: BTreeMap<String, Value>,
}

impl Workspace {
    fn read() -> Self {
        let metadata = Command::new(env!("CARGO"))
            .args(["metadata", "--no-deps", "--format-version=1"])
            .output()
            .unwrap();
        let metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
        let root = PathBuf::from(metadata["workspace_root"].as_str().unwrap());
        let by_folder = |package: &Value| {
            (
                folder_of(&root, Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap()),
                package.clone(),
            )
        };
        Self { crates: metadata["packages"].as_array().unwrap().iter().map(by_folder).collect(), root }
    }

    fn folders_in<'a>(&'a self, parent: &'a str) -> impl Iterator<Item = &'a str> {
        self.crates.keys().map(String::as_str).filter(move |folder| folder.starts_with(parent))
    }

    /// The folders of the workspace's crates, and the names of others. Only with `for_tests` do those count
    /// that the crate's own tests need.
    fn direct(&self, folder: &str, for_tests: bool) -> BTreeSet<String> {
        let dependencies = self.crates[folder]["dependencies"].as_array().unwrap().iter();
        let name = |dependency: &Value| match dependency["path"].as_str() {
            Some(path) => folder_of(&self.root, Path::new(path)),
            None => dependency["name"].as_str().unwrap().to_owned(),
        };
        dependencies.filter(|dependency| for_tests || dependency["kind"] != "dev").map(name).collect()
    }

    /// With all that the workspace's crates among them depend on in turn.
    fn known_to(&self, folder: &str, for_tests: bool) -> BTreeSet<String> {
        let direct = self.direct(folder, for_tests);
        let own = direct.iter().filter(|name| self.crates.contains_key(*name));
        own.flat_map(|name| self.known_to(name, false)).chain(direct.clone()).collect()
    }

    fn own_crates_known_to(&self, folder: &str) -> Vec<String> {
        self.known_to(folder, true).into_iter().filter(|name| self.crates.contains_key(name)).collect()
    }

    #[track_caller]
    fn knows_none(&self, folder: &str, prefixes: &[&str]) {
        for name in self.known_to(folder, false) {
            assert!(!prefixes.iter().any(|prefix| name.starts_with(prefix)), "{folder} knows {name}");
        }
    }

    #[track_caller]
    fn never_says(&self, folder: &str, words: &[&str]) {
        let entries = WalkDir::new(self.root.join(folder)).into_iter().map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let source = fs::read_to_string(file.path()).unwrap();
            for word in words {
                assert!(!source.contains(word), "{} says {word}", file.path().display());
            }
        }
    }
}

fn folder_of(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap().iter().map(|part| part.to_str().unwrap()).collect::<Vec<_>>().join("/")
}

#[test]
fn the_coordinator_and_the_worker_know_no_chess_and_no_kind_even_in_their_tests() {
    let workspace = Workspace::read();
    assert_eq!(
        workspace.own_crates_known_to("coordinator"),
        ["crates/control", "crates/disk", "crates/system", "jobs/api", "proto", "scheduler"]
    );
    assert_eq!(workspace.own_crates_known_to("worker"), ["crates/control", "jobs/api", "proto", "transport"]);
    workspace.knows_none("worker", &["sled"]);
    // The kinds' messages are in `proto`, where no dependency shows who reads them.
    let messages = [
        "::Solve",
        "::SelfPlay",
        "::Match",
        "::BestMove",
        "::Move",
        "::Mate",
        "::Game",
        "::Puzzle",
        "::Problem",
        "::Row",
    ];
    for folder in ["coordinator", "scheduler", "worker", "jobs/api"] {
        workspace.knows_none(folder, &["shakmaty"]);
        workspace.never_says(&format!("{folder}/src"), &messages);
    }
}

#[test]
fn the_engine_and_the_scheduler_have_types_of_their_own() {
    let workspace = Workspace::read();
    workspace.never_says("coordinator/src/engine", &["v1::", "tonic"]);
    assert_eq!(
        Vec::from_iter(workspace.direct("scheduler", true)),
        ["fastrand", "jobs/api", "thiserror", "tracing"]
    );
    workspace.never_says("scheduler/src", &["Instant", "SystemTime", "std::fs", "std::net"]);
}

#[test]
fn the_architecture_page_has_a_row_for_each_crate() {
    let workspace = Workspace::read();
    let page = fs::read_to_string(workspace.root.join("docs/architecture.md")).unwrap();
    for folder in workspace.folders_in("") {
        assert!(page.contains(&format!("| `{folder}` |")), "{folder}");
    }
}

#[test]
fn proto_is_the_protocol_alone_and_transport_knows_not_even_that() {
    assert_eq!(Workspace::read().own_crates_known_to("transport"), [""; 0]);
    let known = Vec::from_iter(Workspace::read().known_to("proto", true));
    assert!(
        known.iter().all(|name| ["pro", "tonic"].iter().any(|family| name.starts_with(family))),
        "{known:?}"
    );
}

#[test]
fn a_kind_knows_neither_the_cluster_nor_another_kind() {
    let workspace = Workspace::read();
    let kinds: Vec<_> = workspace.folders_in("jobs/").filter(|folder| *folder != "jobs/api").collect();
    assert!(kinds.len() >= 2);
    for kind in &kinds {
        workspace.knows_none(kind, &["coordinator", "scheduler", "worker", "client", "web", "sled"]);
        workspace.knows_none(kind, &kinds);
    }
}

#[test]
fn the_libraries_know_nothing_of_the_cluster() {
    let workspace = Workspace::read();
    assert!(workspace.folders_in("crates/").count() >= 2);
    for library in workspace.folders_in("crates/") {
        workspace.knows_none(library, &["tokio", "tonic", "prost", "sled"]);
        assert!(
            workspace.own_crates_known_to(library).iter().all(|name| name.starts_with("crates/")),
            "{library}"
        );
    }
}

#[test]
fn the_referee_knows_only_positions_and_trees() {
    let workspace = Workspace::read();
    assert_eq!(workspace.own_crates_known_to("crates/referee"), ["crates/chess", "crates/tree"]);
    assert_eq!(workspace.own_crates_known_to("crates/chess"), [""; 0]);
}

#[test]
fn only_one_crate_calls_the_system_directly() {
    let workspace = Workspace::read();
    for folder in workspace.folders_in("").filter(|folder| *folder != "crates/system") {
        let direct = workspace.direct(folder, false);
        assert!(!direct.contains("libc") && !direct.contains("windows-sys"), "{folder}");
        workspace.never_says(&format!("{folder}/src"), &["os::unix", "os::windows", "os::fd"]);
    }
}

#[test]
fn only_the_command_has_a_terminal() {
    let workspace = Workspace::read();
    for folder in workspace.folders_in("").filter(|folder| *folder != "cli") {
        workspace.knows_none(folder, &TERMINAL);
    }
    workspace.never_says(
        "client/src",
        &["println!", "stdout", "stderr", "IsTerminal", "ExitCode", "process::exit"],
    );
}

#[test]
fn only_the_trainer_knows_burn_and_only_the_client_and_the_command_know_the_trainer() {
    let workspace = Workspace::read();
    let users = |name| {
        Vec::from_iter(
            workspace.folders_in("").filter(|folder| workspace.direct(folder, true).contains(name)),
        )
    };
    assert_eq!(users("crates/train"), ["cli", "client"]);
    assert_eq!(users("burn-tensor"), ["crates/train"]);
    let dependencies = workspace.crates["crates/train"]["dependencies"].as_array().unwrap();
    assert!(dependencies.iter().any(|each| each["name"] == "burn-tensor" && each["optional"] == true));
}
