//! What goes into a release beside the program.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::harness::{Process, run, text};

#[test]
fn the_other_two_programs_pass_on_arguments_streams_and_the_exit_status() {
    let start = |program: &str, args: &[&str], input| {
        let mut command = Command::new(program);
        command.args(args);
        let mut process = Process::start(command);
        process.feed(input);
        process.finish()
    };
    let (uci, popeye) = (env!("CARGO_BIN_EXE_plymill-uci"), env!("CARGO_BIN_EXE_plymill-popeye"));
    assert!(start(uci, &[], "uci\n").exits(0).stdout.contains("uciok"));
    let solved = start(popeye, &["-maxmem", "8M"], "begin stip #1 pieces white Kf7 Ra1 black Kh8 end");
    assert!(solved.exits(0).stdout.contains("1.Ra1-h1 # !"));
    start(popeye, &["no such file"], "").exits(2).says("no such file");

    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let alone = folder.path().join(format!("plymill-uci{EXE_SUFFIX}"));
    fs::hard_link(uci, &alone).unwrap();
    start(text(&alone), &[], "").exits(2).says("must be in the same folder");
}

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
