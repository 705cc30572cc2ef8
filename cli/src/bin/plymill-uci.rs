//! `plymill uci`, for chess GUIs that take only a path.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::launch("uci")
}
