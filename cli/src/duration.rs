//! Reads a length of time, in the same way for every flag.

use std::time::Duration;

/// A bare number is seconds.
pub(crate) fn parse(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    duration.ok_or("expected a number of seconds, or a time with its unit, such as 50ms or 5m")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_seconds_unless_it_has_a_unit() {
        for text in ["1.5", "1500ms", "1s 500ms"] {
            assert_eq!(parse(text), Ok(Duration::from_millis(1500)));
        }
        assert!(["", "-1", "nan", "inf", "soon"].iter().all(|text| parse(text).is_err()));
    }
}
