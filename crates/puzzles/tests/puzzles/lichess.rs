//! The Lichess puzzle table.

use plymill_puzzles::{InputFormat, Puzzle, ReadOptions, Rejection};

use crate::{assert_invalid, claimed, read, read_with, tag, without_sources};

pub(crate) const HEADER: &str = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl";
pub(crate) const MATE: &str =
    "00123,6k1/1p3ppp/8/8/8/8/8/R3K3 b - - 0 30,b7b6 a1a8,600,80,90,12,mate mateIn1,url";
pub(crate) const QUIET: &str =
    "0a1Bc,6k1/1p3ppp/8/8/8/8/8/R3K3 b - - 0 30,b7b6 a1a7,900,80,90,12,endgame,url";

fn clean() -> Vec<Puzzle> {
    without_sources(read(format!("{HEADER}\n{MATE}\n{QUIET}\n")))
}

#[test]
fn a_puzzle_starts_after_the_first_move() {
    let puzzle = &clean()[0];
    assert_eq!((puzzle.id.as_deref(), claimed(puzzle)), (Some("00123"), Some(1)));
    assert_eq!(puzzle.admit().unwrap().fen, "6k1/5ppp/1p6/8/8/8/8/R3K3 w - - 0 31");
    assert_eq!(
        ["Moves", "Rating", "FEN"].map(|name| tag(puzzle, name)),
        [Some("b7b6 a1a8"), Some("600"), None]
    );
}

#[test]
fn other_puzzles_are_skipped_with_their_position() {
    let refused = clean()[1].admit().unwrap_err();
    assert_eq!(refused.rejection, Rejection::Skipped("not a mate puzzle".into()));
    assert_eq!(refused.fen.unwrap(), "6k1/5ppp/1p6/8/8/8/8/R3K3 w - - 0 31");
}

#[test]
fn the_claim_is_counted_from_the_moves() {
    let long = MATE.replace("b7b6 a1a8", &"b7b6 a1a8 ".repeat(6)).replace("mate mateIn1", "mateIn5");
    let unlabelled = MATE.replace("mate mateIn1", "");
    let puzzles = read(format!("{long}\n{unlabelled}"));
    assert_eq!([claimed(&puzzles[0]), claimed(&puzzles[1])], [Some(6), Some(1)]);
}

#[test]
fn a_mate_under_other_themes_is_skipped_and_says_so() {
    let puzzles = read(MATE.replace("mate mateIn1", "endgame"));
    let cause = "its themes name no mate, although its moves end in one";
    assert_eq!(puzzles[0].rejection, Some(Rejection::Skipped(cause.into())));
}

#[test]
fn tables_as_people_save_them_read_like_the_clean_one() {
    let table = format!("{HEADER}\n{MATE}\n{QUIET}\n");
    for variant in [
        format!("{MATE}\n{QUIET}"),
        format!("sep=,\nMy puzzles,,,\n{MATE}\n{QUIET}"),
        table.replace(',', ";"),
        table.replace(',', "\t"),
        table.replace(',', " , "),
        table.replace(' ', "\u{a0}"),
        table.replace('\n', ",,\n"),
        table.replace('\n', "\n\n,,,\n"),
        table.replace(HEADER, &HEADER.to_uppercase()),
        table.replace("PuzzleId", "puzzle_id"),
        table.lines().map(|row| format!("\"{}\"\n", row.replace(',', "\",\""))).collect(),
        table.lines().map(|row| format!("\"{}\"\n", row.replace(',', "\", \""))).collect(),
        format!("sep=,\nExport of 1/2/2024,,\n\n{table}"),
        format!("{HEADER}\n{MATE}\n# second file\n\u{feff}{HEADER}\n{QUIET}"),
    ] {
        assert_eq!(without_sources(read(&variant)), clean(), "{variant}");
    }
}

#[test]
fn columns_may_stand_in_any_order() {
    let reverse = |row: &str| row.rsplit(',').collect::<Vec<_>>().join(",") + "\n";
    let mut puzzles = without_sources(read([HEADER, MATE, QUIET].map(reverse).concat()));
    puzzles.iter_mut().for_each(|puzzle| puzzle.tags.reverse());
    assert_eq!(puzzles, clean());
}

#[test]
fn a_quoted_cell_may_span_lines() {
    let puzzles = read(format!("{HEADER},Note\n{MATE},\"one,\n\n\"\"two\"\"\",extra\n{MATE}"));
    assert_eq!(tag(&puzzles[0], "Note"), Some("one,\n\n\"two\""));
    assert_eq!(tag(&puzzles[0], "column11"), Some("extra"));
    assert_eq!(puzzles[1].source, "in:5");

    let headerless = read(format!("{MATE},\"one\ntwo\"\n{MATE}"));
    assert_eq!(tag(&headerless[0], "OpeningTags"), Some("one\ntwo"));
}

#[test]
fn an_open_quote_does_not_swallow_the_next_record() {
    let puzzles = read(format!("{HEADER}\n{MATE},\"open\n{MATE}\n{MATE},\"open"));
    assert_invalid(&puzzles[0], "quote is not closed");
    assert!(puzzles[1].admit().is_ok());
    assert_invalid(&puzzles[2], "quote is not closed");
}

#[test]
fn damaged_rows_are_not_lost_to_a_title_or_an_open_quote() {
    let damaged = "00999,,b7b6 a1a8,600";
    let puzzles = read(format!("{damaged}\n{MATE}\n{MATE},\"open\n{damaged}\n{MATE}"));
    assert_eq!(puzzles.len(), 5);
    assert_invalid(&puzzles[0], "no FEN in column 2: '00999");
    assert_invalid(&puzzles[3], "no FEN in column 2: '00999");
}

#[test]
fn faulty_rows_name_their_cause() {
    for (row, cause) in [
        (MATE.replace("b7b6", "b7b3"), "the first move, 'b7b3'"),
        (MATE.replace("b7b6 a1a8", ""), "no moves"),
        (MATE.replace(" a1a8", ""), "odd number"),
        (QUIET.replace("a1a7", "a1b7"), "move 2 of Moves"),
        (QUIET.replace("6k1", "8"), "black has no king"),
        ("Total,,2".to_owned(), "no FEN"),
    ] {
        assert_invalid(&read(format!("{HEADER}\n{row}"))[0], cause);
    }
}

#[test]
fn a_row_without_a_header_may_lack_cells() {
    let bare = MATE.split(",600").next().unwrap();
    let named = ReadOptions { format: Some(InputFormat::Lichess), ..Default::default() };
    for puzzle in [
        &read(MATE.replace(",600,", ",,"))[0],
        &read(format!("{bare},1500,69,mate mateIn1 short,1500"))[0],
        &read_with(&format!("{bare},15,69"), &named).unwrap()[0],
    ] {
        assert_eq!(
            (puzzle.id.as_deref(), puzzle.first_move.as_deref(), claimed(puzzle)),
            (Some("00123"), Some("b7b6"), Some(1))
        );
    }
}

#[test]
fn a_claim_is_inferred_unless_a_theme_states_it() {
    let puzzles = read(format!("{MATE}\n{}", MATE.replace(" mateIn1", "")));
    assert_eq!([puzzles[0].claim_inferred, puzzles[1].claim_inferred], [false, true]);
}
