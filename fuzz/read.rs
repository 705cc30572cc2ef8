//! Reads any bytes as a puzzle file, replays the solutions and writes the rows. The seeds decide which reader is reached.
#![no_main]

use plymill_puzzles::{Format, ReadOptions, Reader, Row, RowWriter, StoredLine, Verdict};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(reader) = Reader::of_stream("", std::io::Cursor::new(bytes.to_vec()), &ReadOptions::default())
    else {
        return;
    };
    let mut writers = [Format::Csv, Format::Epd, Format::Pgn, Format::Text]
        .map(|format| RowWriter::new(format, std::io::sink()).unwrap());
    for puzzle in reader.take(20) {
        let mut verdict = Verdict::default();
        if let Ok(admitted) = puzzle.admit() {
            let lines = StoredLine::replay_all(&admitted.position, &puzzle.solution);
            verdict.findings = lines.into_iter().flat_map(|line| line.fault).collect();
            verdict.fen = Some(admitted.fen);
        }
        let row = Row { index: 1, puzzle, verdict };
        writers.iter_mut().for_each(|writer| writer.write(&row).unwrap());
    }
});
