//! What `--help` shows, and the flags that are accepted although it does not.

use crate::harness::run;
use crate::samples::MORPHY;

fn help(command: &str) -> String {
    run(&Vec::from_iter(command.split_whitespace().chain(["--help"]))).exits(0).stdout
}

/// The entries of the lists that stand before the options.
fn listed_commands(help: &str) -> impl Iterator<Item = &str> {
    let lists = help.lines().take_while(|line| !["Arguments:", "Options:"].contains(line));
    let names = lists.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name))
}

#[test]
fn every_help_has_an_example() {
    let mut commands = vec![String::new()];
    let mut seen = 0;
    while let Some(command) = commands.pop() {
        let help = help(&command);
        assert!(help.contains("Example"), "{command}");
        commands.extend(listed_commands(&help).map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen >= 51, "{seen}");
}

#[test]
fn the_commands_stand_under_headings() {
    let help = help("");
    assert!(help.contains("\n\nFind mates:\n  solve "), "{help}");
    assert!(help.contains("\n\nPawn Wars:\n  play "), "{help}");
    assert_eq!(run(&["help"]).exits(0).stdout, help);
}

#[test]
fn a_command_lists_only_the_flags_that_concern_it() {
    let flags = ["--device", "--onnx-runtime", "--onnx-batch", "--engine", "--engine-option"];
    for (commands, listed) in [
        (&["solve", "mine", "problem", "popeye", "find", "job retry"][..], &flags[..0]),
        (&["train", "compare"], &flags[..1]),
        (&["selfplay", "play", "uci"], &flags[..3]),
        (&["match", "worker", "ui", "job resume"], &flags),
    ] {
        for command in commands {
            let help = help(command);
            let shown = Vec::from_iter(flags.into_iter().filter(|flag| help.contains(&format!("{flag} <"))));
            assert_eq!(shown, listed, "{command}");
        }
    }
    assert!(help("selfplay").contains("--detach") && !help("train").contains("--detach"));
}

#[test]
fn a_hidden_flag_is_still_accepted() {
    let engine = format!("own={}", env!("CARGO_BIN_EXE_plymill-uci"));
    let hidden =
        ["--device", "cpu", "--onnx-batch", "8", "--engine", &engine, "--engine-option", "own:Hash=1"];
    run(&[&["solve", "--fen", MORPHY], &hidden[..]].concat()).exits(0).says("1 mate");
}
