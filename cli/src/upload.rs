//! Reads a solve command's inputs, and sends them to a job in chunks.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use plymill_proto::Chunks;
use plymill_puzzles::{Puzzle, ReadError, ReadOptions, Reader, Rejection};
use walkdir::WalkDir;

use crate::cluster::Client;
use crate::exit::Exit;

type Records = Box<dyn Iterator<Item = Puzzle> + Send>;

/// Inputs that are known to be readable.
pub(crate) struct Inputs {
    /// Names them for people.
    pub title: String,
    sources: Vec<Records>,
}

impl Inputs {
    pub(crate) fn open(files: &[PathBuf], fens: &[String], options: &ReadOptions) -> Result<Self, Exit> {
        if files.is_empty() && fens.is_empty() {
            if io::stdin().is_terminal() {
                return Err(Exit::usage("nothing to solve: give a file, --fen, or - for standard input"));
            }
            return Self::open(&["-".into()], fens, options);
        }
        if files.iter().filter(|path| is_stdin(path)).count() > 1 {
            return Err(Exit::usage("standard input can be read only once"));
        }
        let mut sources = files.iter().map(|path| open_path(path, options)).collect::<Result<Vec<_>, _>>()?;
        sources.push(Box::new(
            fens.iter().map(|fen| Puzzle::from_argument(fen)).collect::<Vec<_>>().into_iter(),
        ));
        let first = match files.first() {
            Some(path) if is_stdin(path) => "stdin".into(),
            Some(path) => path.file_name().unwrap_or_default().to_string_lossy(),
            None => "--fen".into(),
        };
        let title = match files.len() + fens.len() - 1 {
            0 => format!("{first:.50}"),
            more => format!("{first:.50} and {more} more"),
        };
        Ok(Self { title, sources })
    }

    pub(crate) fn of_position(fen: String) -> Self {
        let puzzle = Puzzle { source: "--fen".into(), fen, ..Puzzle::default() };
        Self { title: "--fen".into(), sources: vec![Box::new(std::iter::once(puzzle))] }
    }

    /// Sends each record as soon as the chunk before it is stored, and then seals the job.
    pub(crate) async fn upload(self, client: &Client, job: u64) -> Result<(), Exit> {
        let mut chunks = Chunks::new(job, self.sources.into_iter().flatten());
        while let Some(chunk) = chunks.next().await {
            client.call(chunk, async |mut jobs, request| jobs.append_puzzles(request).await).await?;
        }
        client.seal(job, chunks.are_incomplete()).await.map(drop)
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn open_path(path: &Path, options: &ReadOptions) -> Result<Records, Exit> {
    if path.is_dir() {
        let (files, options) = (files_in(path)?, options.clone());
        return Ok(Box::new(files.into_iter().flat_map(move |file| open_late(&file, &options))));
    }
    let reader = if is_stdin(path) {
        Reader::of_stream("stdin", io::stdin(), options)
    } else {
        Reader::open(path, options)
    }
    .map_err(Exit::usage)?;
    if is_stdin(path) || !path.is_file() {
        return Ok(Box::new(reader));
    }
    // A plain file is opened again when its turn comes, so that thousands can be named at once.
    let options = options.clone();
    Ok(Box::new(std::iter::once(path.to_owned()).flat_map(move |path| open_late(&path, &options))))
}

/// Every file below a folder that is not hidden, by name.
pub(crate) fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Exit> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let visible = entries
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let paths = visible.map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(Exit::usage));
    paths.filter(|path| path.as_ref().map_or(true, |path| path.is_file())).collect()
}

/// By now the job is running, so a file that cannot be read becomes a row.
fn open_late(path: &Path, options: &ReadOptions) -> Records {
    let refusal = |error: ReadError| {
        let rejection = if error.holds_no_puzzles() { Rejection::Skipped } else { Rejection::Invalid };
        Puzzle {
            source: path.display().to_string(),
            rejection: Some(rejection(error.to_string())),
            ..Puzzle::default()
        }
    };
    match Reader::open(path, options) {
        Ok(reader) => Box::new(reader),
        Err(error) => Box::new(std::iter::once(refusal(error))),
    }
}
