//! The comment that opens a run's record, and tells damage to it from a flag that contradicts it.

use plymill_net::content_hash;

const START: &str = "# Checksum ";
/// A user changes these when the jobs have moved.
const FREE_LINES: [&str; 2] = ["server =", "data ="];

#[derive(Debug, thiserror::Error)]
#[error(
    "it is damaged, and does not match its checksum; if you changed it on purpose, delete its first line"
)]
pub(crate) struct Mismatch;

pub(crate) fn add(text: &str) -> String {
    format!("{}\n{text}", line_for(text))
}

/// A text that has no such line passes.
pub(crate) fn check(text: &str) -> Result<(), Mismatch> {
    match text.split_once('\n') {
        Some((first, rest)) if first.starts_with(START) && first != line_for(rest) => Err(Mismatch),
        _ => Ok(()),
    }
}

fn line_for(text: &str) -> String {
    let is_fixed = |line: &&str| !line.is_empty() && !FREE_LINES.iter().any(|key| line.starts_with(key));
    let fixed: Vec<_> = text.lines().filter(is_fixed).collect();
    format!("{START}{:.16}, of all but server and data.", content_hash(fixed.join("\n").as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_place_of_the_jobs_may_change() {
        let text = add("id = 'a'\nserver = 'here'\n\n[settings]\nrate = 0.005\n");
        assert!(check(&text).is_ok());
        assert!(check(&text.replace("here", "there")).is_ok());
        assert!(check(&text.replace("0.005", "0.007")).is_err());
        assert!(check(text.replace("0.005", "0.007").split_once('\n').unwrap().1).is_ok());
    }
}
