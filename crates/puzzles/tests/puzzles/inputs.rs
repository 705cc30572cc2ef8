//! Encodings, compression, limits, and inputs that cannot be read.

use std::io::Write;

use plymill_puzzles::{LONGEST_LINE, Reader};

use crate::{BACK_RANK, assert_invalid, read, read_file};

fn sample() -> String {
    format!("{BACK_RANK} id \"é\";\n\n{BACK_RANK} dm 1;\n")
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &str) -> Vec<u8> {
    let skippable_frame = [0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 9, 9];
    [&skippable_frame[..], &zstd::encode_all(text.as_bytes(), 1).unwrap()].concat()
}

#[test]
fn line_endings_and_byte_order_marks_change_nothing() {
    let marked = format!("\u{feff}{}", sample());
    for variant in [
        sample().replace('\n', "\r\n").into_bytes(),
        sample().replace('\n', "\r").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ] {
        assert_eq!(read(variant), read(sample()));
    }
}

#[test]
fn a_stray_byte_costs_no_puzzle() {
    let puzzles = read([BACK_RANK.as_bytes(), b" id \"R\xe9ti\";"].concat());
    assert_eq!(puzzles[0].id.as_deref(), Some("R\u{fffd}ti"));
    for text in [format!("A\0title\n{BACK_RANK}"), crate::olive::PROBLEM.replace("One", "O\0ne")] {
        assert!(read(text)[0].admit().is_ok());
    }
}

#[test]
fn every_member_of_a_compressed_file_is_read() {
    let expected = read(sample().repeat(2));
    assert_eq!(read_file("a.epd.GZ", gzip(&sample()).repeat(2)).unwrap(), expected);
    assert_eq!(read_file("a.zst", zstd(&sample()).repeat(2)).unwrap(), expected);
    assert_eq!(read(zstd(&sample()).repeat(2)), expected);
}

#[test]
fn a_truncated_archive_ends_with_an_invalid_record() {
    let text: String = (0..9000).map(|number| format!("{BACK_RANK} id \"{number}\";\n")).collect();
    for packed in [gzip(&text), zstd(&text)] {
        let puzzles = read(&packed[..packed.len() - 100]);
        let (last, sound) = puzzles.split_last().unwrap();
        assert!(sound.len() > 1000 && sound.iter().all(|puzzle| puzzle.admit().is_ok()));
        assert_invalid(last, "cannot be read from here on");
        assert_eq!(last.source, format!("in:{}", puzzles.len()));
    }
}

#[test]
fn a_long_line_is_one_invalid_record() {
    let padded = |length: usize| format!("{BACK_RANK}{}\r\n", " ".repeat(length - BACK_RANK.len()));
    let puzzles = read([LONGEST_LINE * 5, LONGEST_LINE, LONGEST_LINE + 1, 50].map(padded).concat());
    let admitted: Vec<_> = puzzles.iter().map(|puzzle| puzzle.admit().is_ok()).collect();
    assert_eq!(admitted, [false, true, false, true]);
    assert_invalid(&puzzles[0], "longer than 64 KiB");
    assert_eq!(puzzles[3].source, "in:4");
}

#[test]
fn an_empty_file_has_no_records() {
    assert_eq!(read(""), []);
    assert_eq!(read("# nothing yet\n\n"), []);
}

#[test]
fn unreadable_inputs_name_the_file_and_the_cause() {
    for (name, content, cause) in [
        ("a.gz", sample(), "not gzip"),
        ("a.zst", sample(), "not zstd"),
        ("a.csv", "\x7fELF\0\0".to_owned(), "binary"),
        ("a.csv", "PK\x03\x04\0\0".to_owned(), "damaged zip"),
        ("a.bz2", sample(), "not bzip2"),
        ("a.xlsx", sample(), "not xlsx"),
        (
            "a.csv",
            "PAR1\x15\x04".to_owned(),
            "a Parquet file, which Plymill does not read; convert it to CSV",
        ),
        (
            "Mates.CBH",
            "\0\0,".to_owned(),
            "a ChessBase database, which Plymill does not read; export its games as PGN",
        ),
        ("a.db", "SQLite format 3\0".to_owned(), "SQLite"),
        ("a.csv", format!("7,{BACK_RANK},a1a8\n"), "line 1: there is no header, and column 1 could be"),
        ("a.csv", "PuzzleId,FEN,Moves,fen\n".to_owned(), "columns 2 and 4"),
        ("a.txt", "Dear all,\n".repeat(5000), "line 1 is 'Dear all,'"),
    ] {
        let message = read_file(name, content).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
    let folder = tempfile::tempdir().unwrap();
    assert!(
        Reader::open(&folder.path().join("gone"), &Default::default())
            .err()
            .unwrap()
            .to_string()
            .contains("gone")
    );
}

#[test]
fn an_encoding_can_be_named() {
    let options =
        plymill_puzzles::ReadOptions { encoding: Some(encoding_rs::WINDOWS_1252), ..Default::default() };
    let bytes = [BACK_RANK.as_bytes(), b" id \"R\xe9ti\";"].concat();
    assert_eq!(
        Reader::of_stream("in", std::io::Cursor::new(bytes), &options).unwrap().next().unwrap().id.unwrap(),
        "Réti"
    );
}

#[test]
fn a_compression_bomb_is_given_up_after_its_records() {
    let endless = zstd(&"\n".repeat(1 << 20)).repeat(100_000);
    let puzzles = read([zstd(&sample()), endless.clone()].concat());
    assert_eq!(puzzles.len(), 3);
    assert_invalid(&puzzles[2], "too long without a record");
    assert!(read_file("in", endless).unwrap_err().to_string().contains("too long without a record"));
}
