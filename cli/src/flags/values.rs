//! Reads the values of flags, in the same way for every command.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;
use plymill_job_api::JobSelector;

/// What a flag's value should have been. Clap says which flag and value it is.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("expected {0}")]
pub(crate) struct Expected(String);

pub(crate) fn expected(what: impl ToString) -> Expected {
    Expected(what.to_string())
}

/// Reads one of these values by its name, in any letter case.
pub(crate) fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(move |given| {
        all.iter().copied().find(|&value| name(value).eq_ignore_ascii_case(&given)).ok_or("unknown")
    })
}

/// A bare number is seconds.
pub(crate) fn duration(text: &str) -> Result<Duration, Expected> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    duration.ok_or_else(|| expected("a number of seconds, or a time with its unit, such as 50ms or 5m"))
}

pub(crate) fn encoding(label: &str) -> Result<&'static Encoding, Expected> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| expected("an encoding's label, such as latin1 or utf-16le"))
}

pub(crate) fn job_selector(text: &str) -> Result<JobSelector, Expected> {
    plymill_client::job_selector(text).ok_or_else(|| expected("a job's id, or \"last\""))
}

pub(crate) fn ply_range(text: &str) -> Result<[u32; 2], Expected> {
    let (least, most) = text.split_once('-').unwrap_or(("0", text));
    match (least.parse(), most.parse()) {
        (Ok(least), Ok(most)) => Ok([least, most]),
        _ => Err(expected("a number of plies or a range, such as 8 or 2-8")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_seconds_unless_it_has_a_unit() {
        for text in ["1.5", "1500ms", "1s 500ms"] {
            assert_eq!(duration(text), Ok(Duration::from_millis(1500)));
        }
        assert!(["", "-1", "nan", "inf", "soon"].iter().all(|text| duration(text).is_err()));
    }
}
