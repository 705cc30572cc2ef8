//! JSON Lines, the table, PGN and the page.

use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::Limit;

fn movetext(row: Row) -> String {
    written(Format::Pgn, &[row]).split_once("\n\n").unwrap().1.trim_end().replace('\n', " ")
}

#[test]
fn json_lines_have_the_documented_fields_in_order() {
    let row = with_twin(unopposed(HELPMATE, "h#2", &["e4e2 c2d4 e2d2 f2f1"]), 7, "b) wSe1-->c2");
    let expected = concat!(
        r#"{"index":7,"id":null,"source":"in/a.olv:3","tags":{},"twin":"b","#,
        r#""fen":"8/8/7K/8/4r3/8/2N2R2/3k4 b - - 0 1","stipulation":"h#2","status":"solved","keys":[],"#,
        r#""solutions":[["e4e2","c2d4","e2d2","f2f1"]],"play":null,"findings":[],"limit":null,"message":null,"#,
        r#""nodes":0,"seconds":0.0}"#,
        "\n"
    );
    assert_eq!(written(Format::Jsonl, &[row]), expected);
}

#[test]
fn play_is_a_tree_in_json() {
    let row: Value = serde_json::from_str(&written(Format::Jsonl, &[two_mover()])).unwrap();
    let mate = |uci, san| json!([{"uci": uci, "san": san, "zugzwang": false, "threats": [], "variations": [], "refutations": []}]);
    let first_try = json!({
        "uci": "d1e2", "san": "Qe2", "zugzwang": false, "threats": mate("e2h2", "Qh2#"),
        "variations": [{"uci": "f6g4", "san": "Ng4", "continuations": mate("e2g4", "Qxg4#")}],
        "refutations": [{"uci": "h4h3", "san": "Kh3"}],
    });
    let play = &row["play"];
    assert_eq!(play["tries"][0], first_try);
    assert_eq!(
        play["set_play"][0],
        json!({"uci": "f6d5", "san": "Nd5", "continuations": mate("d1g4", "Qg4#")})
    );
    assert_eq!(
        [&play["keys"][0]["san"], &play["set_lines"], &play["cut"]],
        [&json!("Qg1"), &json!([]), &json!(false)]
    );
    assert_eq!(row["keys"], json!([{"uci": "d1g1", "san": "Qg1"}]));
}

#[test]
fn the_table_shows_each_kind_of_row() {
    let twin = with_twin(unopposed(HELPMATE, "h#2", &["e4e2 c2d4 e2d2 f2f1"]), 2, "b) wSe1-->c2");
    let (mut unknown, mut invalid) = (row(HELPMATE, "h#9"), row(HELPMATE, "h#1"));
    (unknown.verdict.status, unknown.verdict.limit) = (Status::Unknown, Some(Limit::Time));
    invalid.verdict =
        Verdict { status: Status::Invalid, message: Some("cause".into()), ..Verdict::default() };
    let expected = "\
index  id                      stipulation  result       solutions and notes
    1  in/a.olv:3              #2           solved       1.Qg1!
    2  in/a.olv:3              b) h#2       solved       1.Re2 Nd4 2.Rd2 Rf1#
    1  in/a.olv:3              h#9          unknown *    * the time ran out, so there may be more
    1  in/a.olv:3              h#1          invalid      in/a.olv:3: cause
";
    assert_eq!(written(Format::Table, &[two_mover(), twin, unknown, invalid.clone()]), expected);
    assert!(Format::ALL.iter().all(|&format| written(format, &[invalid.clone()]).contains("a.olv:3: cause")));
}

#[test]
fn pgn_has_the_key_as_its_main_line_and_the_other_phases_as_variations() {
    let expected = "{ #2 } 1. Qg1 $1 (1. Qe2 $2 1... Kh3 $1 (1... Ng4 2. Qxg4#) (1... -- { threat } 2. Qh2#)) \
                    (1. Qg4+ $2 1... Nxg4 $1) (1. -- { set play } 1... Nd5 (1... Ng4 2. Qxg4#) (1... Nh5 2. Qg4#) 2. Qg4#) \
                    1... Ng4 (1... Kh3 2. Qg3#) (1... -- { threat } 2. Qh2#) 2. Qxg4# *";
    assert_eq!(movetext(two_mover()), expected);
    let game = written(Format::Pgn, &[with_twin(two_mover(), 1, "b) -bPh7")]);
    for tag in [
        "Stipulation \"#2",
        "Twin \"b) -bPh7",
        "Date \"1999.??.??",
        "author \"A. Composer",
        "PlymillSource \"a.olv:3",
    ] {
        assert!(game.contains(&format!("\n[{tag}\"]\n")), "{game}");
    }
}

#[test]
fn a_series_has_null_moves_and_solutions_share_their_start() {
    let row = unopposed(ROOK_AND_KING, "ser-#3", &["a1a2 f6f7 a2h2", "a1a2 f6g6 a2a8", "f6f7 a1h1"]);
    assert_eq!(
        movetext(row),
        "{ ser-#3 } 1. Ra2 (1. Kf7 -- 2. Rh1#) 1... -- 2. Kf7 (2. Kg6 -- 3. Ra8#) 2... -- 3. Rh2# *"
    );
    let row = unopposed("5K1k/8/8/4N3/8/8/1p6/8 b - -", "ser-h#2", &["b2b1b b1h7 e5f7"]);
    assert_eq!(movetext(row), "{ ser-h#2 } 1... b1=B 2. -- Bh7 3. Nf7# *");
}

#[test]
fn a_page_is_written_as_its_rows_come() {
    let mut page = Vec::new();
    let mut writer = RowWriter::new(Format::Html, &mut page).unwrap();
    writer.write(&two_mover()).unwrap();
    drop(writer);
    let page = String::from_utf8(page).unwrap();
    for part in
        ["1. A. Composer", "A Column, 1999", "2nd Prize", "<b>#2</b> <span>(4+3)", "<li>1.Qg1! (2.Qh2#)</li>"]
    {
        assert!(page.contains(part), "{part}");
    }
    for rows in [&[][..], &[two_mover(), two_mover()]] {
        let page = written(Format::Html, rows);
        assert_eq!(["<article>", "</article>"].map(|tag| page.matches(tag).count()), [rows.len(); 2]);
        assert_eq!(["<b>2</b> sound", "<h2>2. "].map(|part| page.contains(part)), [!rows.is_empty(); 2]);
    }
}

#[test]
fn extensions_suggest_formats() {
    let formats =
        ["a.TXT", "a.json", "a.pgn", "a.htm", "a.csv"].map(|name| Format::from_extension(Path::new(name)));
    assert_eq!(
        formats,
        [Some(Format::Text), Some(Format::Jsonl), Some(Format::Pgn), Some(Format::Html), None]
    );
}
