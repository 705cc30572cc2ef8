//! A job's results in brief, and the pieces that kinds make their phrases of.

use crate::{Headway, Job, Kinds, Rechecks};

/// A worker's words may be of any length.
const LONGEST_CAUSE: usize = 500;

/// Such as "12 puzzles in 0.04 s: 11 mate, 1 no_mate; 1 cooked".
pub fn line(kinds: &Kinds, job: &Job) -> String {
    let Headway { done, total, noun } = kinds.headway(job);
    let count = amount(done, total, noun);
    let took = job.seconds().map_or_else(|| " so far".into(), |seconds| format!(" in {seconds:.2} s"));
    let phrases = kinds.of(&job.spec).map_or_else(Vec::new, |kind| kind.summary_phrases(job));
    let phrases = join(phrases.into_iter().chain([rechecks([job])]));
    format!("{count}{took}{}{phrases}", if phrases.is_empty() { "" } else { ": " })
}

/// Empty if nothing was to be rechecked.
pub fn rechecks<'a>(jobs: impl IntoIterator<Item = &'a Job>) -> String {
    let all: Vec<_> = jobs.into_iter().map(|job| job.rechecks).collect();
    let sum = |count: fn(&Rechecks) -> u64| all.iter().map(count).sum();
    counts([
        ("rechecks agreed", sum(|rechecks| rechecks.agreed)),
        ("rechecks contradicted", sum(|rechecks| rechecks.contradicted)),
        ("rechecks not made, for lack of a second suitable worker", sum(|rechecks| rechecks.unchecked)),
    ])
}

/// Such as "1 game" or "12 games".
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Such as "12 games" or "3 of 12 games".
pub fn amount(done: u64, total: u64, noun: &str) -> String {
    if done == total { count(total, noun) } else { format!("{done} of {}", count(total, noun)) }
}

pub fn join(phrases: impl IntoIterator<Item = String>) -> String {
    phrases.into_iter().filter(|phrase| !phrase.is_empty()).collect::<Vec<_>>().join("; ")
}

/// Such as "11 mate, 1 no_mate". Counts of 0 are left out.
pub fn counts<'a>(counts: impl IntoIterator<Item = (&'a str, u64)>) -> String {
    let counts =
        counts.into_iter().filter(|(_, count)| *count > 0).map(|(name, count)| format!("{count} {name}"));
    counts.collect::<Vec<_>>().join(", ")
}

/// Such as "1,250,000".
pub fn with_commas(count: u64) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", with_commas(count / 1000), count % 1000)
    }
}

/// Makes a cause that a worker has given fit for users' terminals.
pub fn tidy(cause: &str) -> String {
    format!("{cause:.LONGEST_CAUSE$}").replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_of_an_unknown_kind_still_has_its_line() {
        let rechecks = Rechecks { agreed: 2, ..Rechecks::default() };
        let job = Job { done: 3, total: 12, rechecks, ..Job::default() };
        assert_eq!(line(&Kinds::new(Vec::new()), &job), "3 of 12 items so far: 2 rechecks agreed");
    }

    #[test]
    fn thousands_are_set_apart() {
        assert_eq!([0, 999, 1000, 12_000_050].map(with_commas), ["0", "999", "1,000", "12,000,050"]);
    }
}
