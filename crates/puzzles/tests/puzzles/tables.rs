//! Tables that are not from Lichess.

use plymill_puzzles::{ColumnChoices, InputFormat, ReadOptions};

use crate::lichess::MATE;
use crate::pgn::MORPHY;
use crate::{BACK_RANK, assert_invalid, assert_skipped, claimed, claims, lines, read, read_with, tag};

#[test]
fn columns_are_found_by_name_or_by_what_they_hold() {
    for separator in [",", ";", "\t", "|"] {
        for table in [
            format!(
                "Week 3,,\n\nName,Mate in,FEN,Solution\n,,,\na,2,{MORPHY},1. Ra6 bxa6 2. b7#\nb,1,{BACK_RANK},a1a8"
            ),
            format!("MOVES,POSITION\nRa6 bxa6 b7#,{MORPHY}\nRa8#,{BACK_RANK}"),
            format!("fen,moves\n{MORPHY},2\n{BACK_RANK},1"),
            format!("Stellung,Stipulation\n{MORPHY},#2\n{BACK_RANK},mate in one"),
            format!("#7 Club,{MORPHY},Ra6 bxa6 b7#\n#8 Club,{BACK_RANK},Ra8#"),
            format!("{MORPHY},#2\n{BACK_RANK},#1"),
            format!("first,{MORPHY},a1a6 b7a6 b6b7\nsecond,{BACK_RANK},a1a8"),
        ] {
            let puzzles = read(table.replace(',', separator));
            assert_eq!(claims(&puzzles), [Some(2), Some(1)], "{separator} {table}");
            assert_eq!(puzzles[0].admit().unwrap().fen, MORPHY);
        }
    }
    let puzzles = read(format!("id,fen,stipulation,key,Pupil\n007,{MORPHY},#2,Ra6,Ann\n8,{MORPHY},s#2,,"));
    assert_eq!(
        (puzzles[0].id.as_deref(), tag(&puzzles[0], "Pupil"), lines(&puzzles[0])),
        (Some("007"), Some("Ann"), vec!["Ra6".into()])
    );
    assert_skipped(&puzzles[1], "s#2");
}

#[test]
fn what_is_ambiguous_is_named_and_a_flag_settles_it() {
    let choose = |columns| ReadOptions { columns, ..Default::default() };
    let name = |name: &str| Some(name.to_owned());
    for (table, flag, choices) in [
        (format!("{MORPHY},2"), "--claim-column 2", ColumnChoices { claim: name("2"), ..Default::default() }),
        (
            format!("fen,mate,dm\n{MORPHY},3,2"),
            "--claim-column",
            ColumnChoices { claim: name("DM"), ..Default::default() },
        ),
        (
            format!("a,b,mate\n{BACK_RANK},{MORPHY},2"),
            "--fen-column",
            ColumnChoices { fen: name("b"), ..Default::default() },
        ),
    ] {
        assert!(
            read_with(&table, &ReadOptions::default()).unwrap_err().to_string().contains(flag),
            "{table}"
        );
        let puzzle = &read_with(&table, &choose(choices)).unwrap()[0];
        assert_eq!((&*puzzle.fen, claimed(puzzle)), (MORPHY, Some(2)));
    }
    let missing = choose(ColumnChoices { id: name("nr"), ..Default::default() });
    assert!(
        read_with(&format!("fen,mate\n{MORPHY},2"), &missing)
            .unwrap_err()
            .to_string()
            .contains("--id-column names no column")
    );
}

#[test]
fn only_a_lichess_table_starts_one_move_early() {
    let table = format!("id,fen,moves\n{MATE}");
    assert_invalid(&read(&table)[0], "--input-format lichess");
    let claim = |format| {
        let options = ReadOptions { format: Some(format), ..Default::default() };
        claimed(&read_with(&table, &options).unwrap()[0])
    };
    assert_eq!([InputFormat::Lichess, InputFormat::Csv].map(claim), [Some(1), Some(-1)]);
}

#[test]
fn a_claim_that_cannot_be_read_is_a_fault_and_no_other_genre() {
    let puzzles = read(format!("fen,mate\n{MORPHY},2.00E+00\n{MORPHY},n/a\n{MORPHY},2.5\n{MORPHY},="));
    assert_eq!(claimed(&puzzles[0]), Some(2));
    assert_invalid(&puzzles[1], "'n/a', is neither");
    assert_invalid(&puzzles[2], "'2.5', is neither");
    assert_skipped(&puzzles[3], "'='");
}

#[test]
fn a_quoted_cell_may_span_lines_before_the_position_or_hold_one() {
    for header in ["title,fen,solution\n", ""] {
        let puzzles =
            read(format!("{header}\"One, two\nthree\",{MORPHY},Ra6 bxa6 b7#\nplain,{BACK_RANK},Ra8#"));
        assert_eq!(claims(&puzzles), [Some(2), Some(1)], "{header}");
        assert_eq!(puzzles[0].id.as_deref().or(tag(&puzzles[0], "column1")), Some("One, two\nthree"));
    }
    assert_eq!(read(format!("fen,note\n{MORPHY},\"Compare\n{BACK_RANK}\"\n")).len(), 1);
}
