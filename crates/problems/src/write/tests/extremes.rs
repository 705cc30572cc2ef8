//! Rows that are very large, that are illegal, or whose texts look like markup.

use super::*;

#[test]
fn the_deepest_play_fits_the_stack_of_a_thread() {
    let mut attacks = Vec::new();
    for left in (0..250).rev() {
        let [rook, king, other] = [["a1a2", "h8g8", "h8h7"], ["a2a1", "g8h8", "g8h7"]][left % 2];
        attacks = vec![attack(rook, Vec::new(), vec![defence(king, attacks), defence(other, Vec::new())])];
    }
    let row = forced(ROOK_AND_KING, "#250", Vec::new(), attacks);
    assert!(written(Format::Text, std::slice::from_ref(&row)).lines().all(|line| line.len() <= 100));
    for format in [Format::Text, Format::Jsonl, Format::Pgn, Format::Html] {
        assert_eq!(
            written(format, std::slice::from_ref(&row)).matches("Ra2").count(),
            125 + usize::from(format == Format::Jsonl)
        );
    }
}

#[test]
fn the_longest_series_is_written_whole() {
    let line = "a1a2 a2a1 ".repeat(124) + "f6f7 a1h1";
    let row = unopposed(ROOK_AND_KING, "ser-#250", &[&line]);
    assert!(solution(row.clone()).ends_with("250.Rh1#"));
    assert!(written(Format::Pgn, &[row]).replace('\n', " ").contains("250. Rh1# *"));
}

#[test]
fn every_one_of_many_solutions_is_written_but_in_the_table() {
    let squares = ["a2", "a3", "a4", "a5", "a6", "a7"];
    let pairs = Vec::from_iter(squares.iter().flat_map(|one| squares.map(|other| [*one, other])));
    let walks = pairs.iter().flat_map(|first| pairs.iter().map(|last| [*first, *last].concat()));
    let lines =
        Vec::from_iter(walks.filter(|walk| walk.windows(2).all(|pair| pair[0] != pair[1])).map(|walk| {
            format!("a1{0} {0}{1} {1}{2} {2}{3} f6g6 {3}a8", walk[0], walk[1], walk[2], walk[3])
        }));
    let rows = [unopposed(ROOK_AND_KING, "ser-#6", &Vec::from_iter(lines.iter().map(String::as_str)))];
    for format in [Format::Text, Format::Pgn, Format::Html] {
        assert_eq!(written(format, &rows).matches("Ra8#").count(), 750);
    }
    assert!(written(Format::Table, &rows).contains("and 744 more"));
}

#[test]
fn illegal_moves_are_never_shown_as_play() {
    let help = unopposed(HELPMATE, "h#2", &["", "e4e2 a1a1", "0000", "e4h4 h6g5 h4h1 f2f8 d1c1"]);
    assert!(solution(help.clone()).contains("illegal: e4e2 a1a1"));
    let series = unopposed(ROOK_AND_KING, "ser-#3", &["a1a8 a8h8 h8h1"]);
    assert!(solution(series.clone()).contains("illegal: a1a8 a8h8 h8h1"));
    let key =
        attack("a1a8", ends("a8h8"), vec![defence("h8a1", ends("a8a1")), defence("h8h7", ends("b1b2"))]);
    let attacks = vec![key, refuted(ends("a1a2").remove(0), "a1a3")];
    let direct = forced(ROOK_AND_KING, "#2", vec![defence("0000", Vec::new())], attacks);
    assert_eq!(solution(direct.clone()), "Solution\n  1.Ra8+!\n      1...Kh7");
    let mut rows = vec![help, series, direct];
    rows.extend(
        rows.clone()
            .into_iter()
            .map(|row| Row { verdict: Verdict { fen: Some("x".into()), ..row.verdict }, ..row }),
    );
    for format in Format::ALL {
        assert!(written(format, &rows).matches("a.olv:3").count() >= rows.len());
    }
}

#[test]
fn a_record_s_text_stays_text() {
    let text = "<i>\"}\u{1b}[2J\n]";
    let mut row = with_twin(two_mover(), 1, &format!("b) {text}"));
    row.problem.tags.iter_mut().for_each(|tag| tag.1 = text.to_owned());
    (row.problem.id, row.problem.stipulation, row.verdict.message) =
        (Some(text.into()), text.into(), Some(text.into()));
    let options = WriteOptions { title: Some(text.into()), ..WriteOptions::default() };
    let written = |format| written_with(format, options.clone(), std::slice::from_ref(&row));
    assert!(
        Format::ALL
            .iter()
            .all(|&format| !written(format).contains(['\u{1b}']) && !written(format).contains("\n]"))
    );
    assert!(!written(Format::Html).contains("<i>"));
    let movetext = written(Format::Pgn).split_once("\n\n").unwrap().1.to_owned();
    assert_eq!(movetext.matches('{').count(), movetext.matches('}').count());
}
