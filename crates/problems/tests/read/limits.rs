use crate::olive::OLIVE;
use crate::{assert_outcomes, read};

const SOUND: &str = "stip #1 pieces white Kb6 Rh1 black Ka8";

#[test]
fn a_record_past_a_limit_is_one_row_and_the_next_is_read() {
    for (excess, cause) in [
        (" twin polish".repeat(101), "invalid…more than 100 twins"),
        (format!("\nremark {}\n", "x".repeat(70_000)), "invalid…64 KiB a line"),
        (format!("\nremark {}", "x".repeat(40_000)).repeat(2) + "\n", "invalid…tags take more than 64 KiB"),
        (format!("\nremark {}", "x".repeat(40_000)).repeat(30) + "\n", "invalid…1 MiB"),
        (format!(" white{}", " Pa2".repeat(65)), "invalid…more than 64 men"),
    ] {
        assert_outcomes(&format!("BeginProblem {SOUND}{excess} next {SOUND}"), &[cause, "k7"]);
    }
    assert_eq!(read(format!("{SOUND}{}", " twin polish".repeat(100))).len(), 101);
    assert_outcomes(&format!("{SOUND} twin{}", " polish".repeat(101)), &["k7", "invalid…100 changes"]);
}

#[test]
fn twins_are_limited_in_every_format() {
    let twins = " b) PolishType".repeat(101);
    assert_outcomes(&format!("k7/8/1K6/8/8/8/8/7R #1{twins}"), &["invalid…100 twins"]);
    assert_outcomes(&format!("{OLIVE}twins: [{}]", "polish, ".repeat(101)), &["invalid…100 twins"]);
}
