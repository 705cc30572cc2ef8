//! Reads any bytes as games, as problems and as a puzzle file, replays the solutions and writes the rows.
//! The seeds decide which reader is reached.
#![no_main]

use std::io::{Cursor, Write};

use plymill_chess::MateIn;
use plymill_problems::{ProblemReader, read_popeye};
use plymill_puzzles::{
    Format, GameReader, InputFormat, ReadOptions, Reader, Row, RowWriter, Status, StoredLine, Verdict,
};
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

const FORMATS: [Format; 6] =
    [Format::Csv, Format::Epd, Format::Pgn, Format::Text, Format::Same, Format::Lichess];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = bytes.strip_prefix(b"ZIP\n").map_or_else(|| bytes.to_vec(), archive);
    for game in GameReader::of_stream("", Cursor::new(input.clone()), None).into_iter().flatten().take(20) {
        drop(game.replay());
    }
    read_problems(&input);
    let Ok(reader) = Reader::of_stream("", Cursor::new(input), &options(bytes.len())) else { return };
    let mut writers = FORMATS.map(|format| RowWriter::new(format, std::io::sink()).unwrap());
    for puzzle in reader.take(20) {
        let mut verdict = Verdict { status: Status::Invalid, ..Verdict::default() };
        if let Ok(admitted) = puzzle.admit() {
            let lines = StoredLine::replay_all(&admitted.position, &puzzle.solution);
            verdict.line = lines
                .iter()
                .take(1)
                .flat_map(|line| line.moves.iter().copied())
                .map(plymill_chess::uci_text)
                .collect();
            verdict.findings = lines.into_iter().flat_map(|line| line.fault).collect();
            verdict.fen = Some(admitted.fen);
        }
        let row = Row { index: 1, puzzle, verdict };
        for (format, writer) in FORMATS.into_iter().zip(&mut writers) {
            // An archive may hold several formats.
            assert!(writer.write(&row).is_ok() || format == Format::Same);
        }
    }
});

fn read_problems(input: &[u8]) {
    let reader = ProblemReader::of_stream("", Cursor::new(input.to_vec()), &ReadOptions::default());
    let for_stand_in = read_popeye("", Cursor::new(input.to_vec())).flat_map(|record| record.problems);
    for problem in reader.into_iter().flatten().flatten().take(20).chain(for_stand_in.take(20)) {
        drop(problem.admit());
    }
}

/// The input's length picks them, so that a seed is a plain file.
fn options(length: usize) -> ReadOptions {
    ReadOptions {
        format: InputFormat::NAMES.get(length / 8 % 32).map(|(_, format)| *format),
        opponent_first: length % 4 == 1,
        mate: MateIn::from_signed((length % 3) as i32 - 1),
        keeps_originals: true,
        ..ReadOptions::default()
    }
}

/// A checksum would stop every change to a real archive, so its files come as text: each is a line with its
/// name, and a line with its content.
fn archive(files: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut lines = files.split(|&byte| byte == b'\n');
    while let Some((name, content)) = lines.next().zip(lines.next()) {
        if archive.start_file(String::from_utf8_lossy(name), stored).is_ok() {
            archive.write_all(content).unwrap();
        }
    }
    archive.finish().unwrap().into_inner()
}
