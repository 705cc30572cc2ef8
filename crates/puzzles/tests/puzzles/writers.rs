//! The output formats.

use std::io::{self, Write};
use std::path::Path;

use plymill_chess::MateIn;
use plymill_puzzles::{Finding, FindingKind, Format, Key, Limit, Puzzle, Row, RowWriter, Status, Verdict};

pub(crate) fn written(format: Format, rows: &[Row]) -> String {
    let mut writer = RowWriter::new(format, Vec::new()).unwrap();
    rows.iter().for_each(|row| writer.write(row).unwrap());
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

fn row(id: Option<&str>, verdict: Verdict) -> Row {
    let puzzle = Puzzle { id: id.map(String::from), source: "a.epd:3".into(), ..Puzzle::default() };
    Row { index: 1, puzzle, verdict }
}

fn cooked() -> Row {
    let key = |uci: &str, san: &str, mate_in| Key { uci: uci.into(), san: san.into(), mate_in };
    let finding = |kind, moves| Finding { kind, message: "why".into(), ply: None, moves };
    let mut row = row(
        Some("demo"),
        Verdict {
            fen: Some("FEN".into()),
            status: Status::Mate,
            mate_in: MateIn::from_signed(1),
            no_mate_within: Some(0),
            shortest: true,
            all_keys: true,
            keys: vec![key("a1a7", "Ra7", 2), key("a1a8", "Ra8#", 1)],
            line: vec!["a1a8".into()],
            findings: vec![
                finding(FindingKind::Cooked, vec!["a1a7".into()]),
                finding(FindingKind::Clock, vec![]),
            ],
            nodes: 412,
            seconds: 0.000_100_04,
            ..Verdict::default()
        },
    );
    row.puzzle.claimed = MateIn::from_signed(2);
    row.puzzle.tags = vec![("z".into(), "1".into()), ("a".into(), "2".into())];
    row
}

#[test]
fn json_lines_have_the_documented_fields_in_order() {
    let expected = concat!(
        r#"{"index":1,"id":"demo","source":"a.epd:3","tags":{"z":"1","a":"2"},"fen":"FEN","claimed":2,"#,
        r#""status":"mate","mate_in":1,"no_mate_within":0,"shortest":true,"all_keys":true,"#,
        r#""keys":[{"uci":"a1a7","san":"Ra7","mate_in":2},{"uci":"a1a8","san":"Ra8#","mate_in":1}],"line":["a1a8"],"#,
        r#""findings":[{"kind":"cooked","message":"why","moves":["a1a7"]},{"kind":"clock","message":"why"}],"#,
        r#""limit":null,"message":null,"nodes":412,"seconds":0.0001,"claim_inferred":false}"#,
        "\n"
    );
    assert_eq!(written(Format::Jsonl, &[cooked()]), expected);
}

#[test]
fn csv_has_the_same_fields_and_always_a_header() {
    let header = "index,id,source,tags,fen,claimed,status,mate_in,no_mate_within,shortest,all_keys,\
                  keys,line,findings,limit,message,nodes,seconds,claim_inferred\n";
    let cells = r#"1,demo,a.epd:3,"{""z"":""1"",""a"":""2""}",FEN,2,mate,1,0,true,true,a1a7 a1a8,a1a8,cooked clock,,,412,0.0001,false"#;
    assert_eq!(written(Format::Csv, &[]), header);
    assert_eq!(written(Format::Csv, &[cooked()]), format!("{header}{cells}\n"));
}

#[test]
fn csv_keeps_formulas_as_text_and_numbers_as_numbers() {
    for (id, cell) in
        [("=1+1", "'=1+1"), ("@a", "'@a"), ("+a", "'+a"), ("-1+1", "'-1+1"), ("\t=a", "'\t=a"), ("-3", "-3")]
    {
        let csv = written(
            Format::Csv,
            &[row(Some(id), Verdict { mate_in: MateIn::from_signed(-3), ..Verdict::default() })],
        );
        assert!(csv.contains(&format!("\n1,{cell},")) && csv.contains(",unknown,-3,"), "{csv}");
    }
}

#[test]
fn the_table_shows_each_kind_of_row() {
    let blank = Verdict::default;
    let cause = "the side to move must be w or b, not 'x', and this wraps";
    let rows = [
        cooked(),
        row(
            Some("\x1b[2J\nx"),
            Verdict { status: Status::Mate, mate_in: MateIn::from_signed(-2), shortest: true, ..blank() },
        ),
        row(
            Some("an identifier that goes on"),
            Verdict { status: Status::NoMate, no_mate_within: Some(3), ..blank() },
        ),
        row(Some("詰将棋"), Verdict { limit: Some(Limit::Time), no_mate_within: Some(4), ..blank() }),
        row(None, Verdict { status: Status::Invalid, message: Some(cause.into()), ..blank() }),
    ];
    let expected = "\
index  id                      result           keys and notes
    1  demo                    #1               Ra8#, Ra7 (#2)
                                                cooked: why
                                                clock: why
    1  \u{fffd}[2J x                  -#2
    1  an identifier that go…  no mate in 3
    1  詰将棋                  unknown *        * stopped by the time limit; no mate in 4
    1  a.epd:3                 invalid          a.epd:3: the side to move must be w or b, not 'x',
                                                and this wraps
";
    assert_eq!(written(Format::Table, &rows), expected);
}

#[test]
fn invalid_rows_name_their_source_in_every_format() {
    let rows =
        [row(None, Verdict { status: Status::Invalid, message: Some("cause".into()), ..Verdict::default() })];
    // These two hold puzzles, and no results.
    for format in Format::ALL.into_iter().filter(|format| ![Format::Same, Format::Lichess].contains(format)) {
        assert!(written(format, &rows).contains("a.epd:3: cause"));
    }
}

#[test]
fn a_closed_pipe_keeps_its_error_kind() {
    struct Closed;
    impl Write for Closed {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::BrokenPipe.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let row = Row { puzzle: crate::originals(crate::lichess::MATE).remove(0), ..cooked() };
    for format in Format::ALL {
        let mut writer = RowWriter::new(format, Closed).unwrap();
        let error = (0..1000).find_map(|_| writer.write(&row).err());
        assert_eq!(
            error.map(|error| error.kind()),
            (format != Format::Html).then_some(io::ErrorKind::BrokenPipe)
        );
        assert_eq!(writer.finish().err().unwrap().kind(), io::ErrorKind::BrokenPipe);
    }
}

#[test]
fn extensions_suggest_formats() {
    let formats =
        ["a.CSV", "a.jsonl", "a.txt", "a.doc", "csv"].map(|name| Format::from_extension(Path::new(name)));
    assert_eq!(formats, [Some(Format::Csv), Some(Format::Jsonl), Some(Format::Table), None, None]);
}
