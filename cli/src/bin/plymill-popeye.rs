//! `plymill popeye`, for Olive, which takes only a path.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::launch("popeye")
}
