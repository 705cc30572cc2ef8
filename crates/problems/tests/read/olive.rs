use std::num::NonZeroU32;

use crate::{MORPHY, assert_outcomes, headings, outcomes, read, tag};

pub(crate) const OLIVE: &str = "---
authors:
  - Morphy, Paul
source:
  name: New York Clipper
  date: {year: 1856, month: 6}
award:
  distinction: None
algebraic:
  white: [Kc8, Ra1, Pb6]
  black: [Ka8, Bb8, Pa7, Pb7]
stipulation: \"#2\"
";

#[test]
fn the_caption_gets_the_names_that_writers_know() {
    assert_eq!(outcomes(OLIVE), [format!("{MORPHY} w - - #2")]);
    let problem = &read(OLIVE)[0];
    let found = ["author", "source", "date", "award"].map(|name| tag(problem, name).unwrap());
    assert_eq!(found, ["Morphy, Paul", "New York Clipper", "1856-06", "None"]);
}

#[test]
fn twins_are_read_in_the_spellings_that_collections_have() {
    let twins = "twins:
  c: Continue Move a2 a3
  a: diagram
  b: cont move a1 a2
  d: Ra1-h1
  e: WSa1
  f: Shift a2=a1
  g: Remove a7, Add wPe3
  h: Stipulation s#2 Black
  i: Qa1-h1
";
    let text = format!("{OLIVE}{twins}");
    let expected = [
        "a)",
        "+b) wRa1-->a2",
        "+c) wRa2-->a3",
        "d) wRa1-->h1",
        "e) wSa1",
        "f) Shift a2=a1",
        "g) -bPa7  +wPe3",
    ];
    assert_eq!(headings(&text)[..7], expected);
    let outcomes = outcomes(&text);
    assert!(outcomes[5].contains("would leave the board") && outcomes[8].contains("the man on a1 is a wR"));
    assert_eq!(outcomes[7], format!("{MORPHY} b - - s#2"));
    assert_eq!(headings(&format!("{OLIVE}twins:\n  a: Remove a7\n  b: Remove b7")), ["a) -bPa7", "b) -bPb7"]);
}

#[test]
fn stipulations_and_options_keep_their_meaning() {
    for (stipulation, more, expected) in [
        ("Ser-h#4*", "", &["…b - - ser-h#4"][..]),
        ("#2 by Black", "", &["…b - - #2"]),
        ("#2 b) Black", "", &["…w - - #2", "…b - - #2"]),
        ("h#2", "options: [SetPlay, duplex, Defence 1]", &["…b - - h#2", "…w - - h#2"]),
        ("h#2", "options: [Maximummer]", &["skipped…Maximummer"]),
        ("#1 How many?", "", &["skipped…How many?"]),
        ("+", "", &["skipped: it is a study"]),
        ("Last move?", "", &["skipped: it is a retro"]),
        ("PG 6.5", "", &["skipped: it is a proof game"]),
        ("#2", "twins: [nonsense]", &["kbK5", "invalid…nonsense"]),
        ("#2", "date: [", &["invalid…not YAML"]),
    ] {
        assert_outcomes(&format!("{}{more}", OLIVE.replace("#2", stipulation)), expected);
    }
}

#[test]
fn intended_solutions_count_keys_or_whole_lines() {
    for (stipulation, written, count) in [
        ("h#2", "2.1.1.1", 2),
        ("h#2", "2.2.1...", 4),
        ("h#1.5", "0.3.1.1", 3),
        ("#2", "2", 2),
        ("#2", "1.2.1", 1),
        ("#2", "some", 0),
    ] {
        let text = format!("{}intended-solutions: {written}", OLIVE.replace("#2", stipulation));
        assert_eq!(read(text)[0].intended, NonZeroU32::new(count), "{written}");
    }
}
