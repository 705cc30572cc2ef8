//! The layout of `--help`: the commands in groups, and the shared flags that a command does not list.

use clap::{Arg, Command};

pub(crate) const WIDTH: usize = 100;

const GROUPS: [(&str, &[&str]); 7] = [
    ("Find mates", &["solve", "mine", "problem", "ui"]),
    ("Read proofs", &["show", "graph", "verify"]),
    ("Pawn Wars", &["play", "selfplay", "export", "train", "match", "compare", "net", "ending"]),
    ("Jobs and clusters", &["job", "status", "coordinator", "worker", "store", "credentials"]),
    ("With other programs", &["uci", "popeye", "find"]),
    ("Check the program", &["bench", "perft"]),
    ("Set up a shell", &["completions", "manual"]),
];

pub(crate) const NOT_FOR_CHESS: &[&str] =
    &["device", "onnx-runtime", "onnx-batch", "engine", "engine-option"];
pub(crate) const NOT_FOR_SELF_PLAY: &[&str] = &["engine", "engine-option"];
pub(crate) const NOT_FOR_LEARNING: &[&str] =
    &["onnx-runtime", "onnx-batch", "engine", "engine-option", "detach"];

/// clap has one heading for all of a command's subcommands, so it is made to write each group as a list of its own.
pub(crate) fn group_commands(program: Command) -> Command {
    let style = *program.get_styles().get_header();
    let section = |heading: &str, body: &str| format!("{style}{heading}:{style:#}\n{body}");
    let groups = GROUPS.map(|(heading, names)| section(heading, &list(&program, names))).join("\n");
    let options = section("Options", "{options}");
    program.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}\n{options}{{after-help}}"
    ))
}

fn list(program: &Command, names: &[&'static str]) -> String {
    let entry = |&name: &&'static str| {
        Some(Command::new(name).about(program.find_subcommand(name)?.get_about()?.clone()))
    };
    Command::new("")
        .subcommands(names.iter().filter_map(entry))
        .disable_help_subcommand(true)
        .max_term_width(WIDTH)
        .help_template("{subcommands}")
        .render_help()
        .ansi()
        .to_string()
}

/// For `mut_args`. The flags are still accepted, as scripts may give the same ones to every command.
pub(crate) fn hide(flags: &'static [&str]) -> impl Fn(Arg) -> Arg {
    move |arg| if arg.get_long().is_some_and(|name| flags.contains(&name)) { arg.hide(true) } else { arg }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command_line;

    fn visible(command: &Command) -> impl Iterator<Item = &Command> {
        command.get_subcommands().filter(|command| !command.is_hide_set())
    }

    #[test]
    fn every_command_is_in_one_group() {
        let program = command_line();
        let mut commands = Vec::from_iter(visible(&program).map(Command::get_name));
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, commands);
    }

    #[test]
    fn every_command_and_flag_is_described() {
        let program = command_line();
        let mut commands = vec![&program];
        while let Some(command) = commands.pop() {
            assert!(command.get_about().is_some(), "{command}");
            for arg in command.get_arguments().filter(|arg| !arg.is_hide_set()) {
                let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
                assert!(help.starts_with(char::is_uppercase), "{command} {}: {help}", arg.get_id());
            }
            commands.extend(visible(command));
        }
    }
}
