//! What goes into a release beside the program.

use std::fs;

use tempfile::TempDir;

use crate::harness::{run, text};

#[test]
fn every_shell_gets_the_commands_and_their_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = run(&["completions", shell]).exits(0).stdout;
        assert!(script.contains("selfplay") && script.contains("fail-on"), "{shell}");
    }
}

#[test]
fn each_command_has_a_manual_page() {
    let folder = TempDir::new().unwrap();
    run(&["manual", "--out", text(&folder.path().join("man1"))]).exits(0);
    for (page, words) in
        [("plymill", "Exit status"), ("plymill-solve", "goal"), ("plymill-job-results", "Example")]
    {
        assert!(
            fs::read_to_string(folder.path().join(format!("man1/{page}.1"))).unwrap().contains(words),
            "{page}"
        );
    }
}
