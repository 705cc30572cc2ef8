//! What Python is told, on standard output: frames of a kind, a length in eight bytes, and so many bytes.

use std::io::{self, Write};

use plymill_problems::{Format, RowWriter};
use plymill_proto::v1;
use plymill_puzzles::RowKind;
use tokio::sync::mpsc;

/// `python/plymill/_program.py` has the same.
#[derive(Clone, Copy)]
pub(super) enum Frame {
    Data = 0,
    /// The call has given all its data.
    Done = 1,
    /// No call has come for a while. Python ends the bridge unless it has just taken it for one.
    Idle = 2,
}

impl Frame {
    pub(super) fn write(self, bytes: &[u8], mut out: impl Write) -> io::Result<()> {
        out.write_all(&[&[self as u8], &(bytes.len() as u64).to_le_bytes()[..], bytes].concat())?;
        out.flush()
    }
}

pub(super) enum Answer {
    Puzzles(v1::RowBatch, RowKind),
    Problems(v1::ProblemRowBatch),
    Bare(Frame),
}

/// Rows go as a JSON list. A puzzle's row is paired with its tree or null.
pub(super) fn write_all(mut answers: mpsc::Receiver<Answer>) -> io::Result<()> {
    let mut puzzles = plymill_job_solve::RowDecoder::default();
    let mut problems = plymill_job_problem::RowDecoder::default();
    while let Some(answer) = answers.blocking_recv() {
        let (frame, bytes) = match answer {
            Answer::Puzzles(batch, kind) => {
                let pair = |decoded: Result<(plymill_puzzles::Row, Option<plymill_tree::Tree>), _>,
                            out: &mut Vec<u8>| {
                    let (mut row, tree) = decoded.map_err(io::Error::other)?;
                    if kind == RowKind::Graded {
                        row.verdict.grade = row.grade();
                    }
                    out.push(b'[');
                    kind.write_json_line(&row, out)?;
                    out.push(b',');
                    match tree {
                        Some(tree) => tree.write(row.puzzle.id.as_deref(), &mut *out)?,
                        None => out.extend(b"null"),
                    }
                    out.write_all(b"]")
                };
                (Frame::Data, list(puzzles.take(batch), pair)?)
            }
            Answer::Problems(batch) => {
                let write = |row: Result<_, _>, out: &mut Vec<u8>| {
                    RowWriter::new(Format::Jsonl, out)?.write(&row.map_err(io::Error::other)?)
                };
                (Frame::Data, list(problems.take(batch), write)?)
            }
            Answer::Bare(frame) => (frame, Vec::new()),
        };
        frame.write(&bytes, io::stdout().lock())?;
    }
    Ok(())
}

fn list<T>(
    items: impl Iterator<Item = T>,
    write: impl Fn(T, &mut Vec<u8>) -> io::Result<()>,
) -> io::Result<Vec<u8>> {
    let mut json = vec![b'['];
    for (place, item) in items.enumerate() {
        json.extend((place > 0).then_some(b','));
        write(item, &mut json)?;
    }
    json.push(b']');
    Ok(json)
}
