//! Reads a solve job's inputs, and sends them to a job in chunks.

use std::io;
use std::path::{Path, PathBuf};

use plymill_job_api::{Job, JobId};
use plymill_job_solve::Chunks;
use plymill_proto::v1;
use plymill_puzzles::{Puzzle, ReadError, ReadOptions, Reader, Rejection};
use walkdir::WalkDir;

use crate::{Client, Error, InputError, JobTerms};

type Records = Box<dyn Iterator<Item = Puzzle> + Send>;

/// Inputs that are known to be readable.
pub struct Inputs {
    /// Names them for people.
    title: String,
    sources: Vec<Records>,
}

impl Inputs {
    /// With no file and no FEN, it reads standard input.
    pub fn open(files: &[PathBuf], fens: &[String], options: &ReadOptions) -> Result<Self, InputError> {
        if files.is_empty() && fens.is_empty() {
            return Self::open(&["-".into()], fens, options);
        }
        if files.iter().filter(|path| is_stdin(path)).count() > 1 {
            return Err(InputError::StdinTwice);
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

    pub fn of_position(fen: String) -> Self {
        let puzzle = Puzzle { source: "--fen".into(), fen, ..Puzzle::default() };
        Self { title: "--fen".into(), sources: vec![Box::new(std::iter::once(puzzle))] }
    }

    /// Makes the job that [`upload`](Self::upload) is to fill.
    pub async fn create_job(
        &self,
        client: &Client,
        terms: JobTerms,
        settings: v1::SolveSpec,
    ) -> Result<Job, Error> {
        let key = uuid::Uuid::new_v4().to_string();
        client.create(terms.new_job(key, self.title.clone(), plymill_job_solve::spec(settings))).await
    }

    /// Sends each record as soon as the chunk before it is stored, and then seals the job.
    pub async fn upload(self, client: &Client, job: JobId) -> Result<(), Error> {
        let mut chunks = Chunks::new(job, self.sources.into_iter().flatten());
        while let Some(chunk) = chunks.next().await {
            client.call_for_job(chunk, async |mut jobs, request| jobs.append_puzzles(request).await).await?;
        }
        client.seal(job, chunks.are_incomplete()).await.map(drop)
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn open_path(path: &Path, options: &ReadOptions) -> Result<Records, InputError> {
    if path.is_dir() {
        let files = files_in(path)?;
        let options = options.clone();
        return Ok(Box::new(files.into_iter().flat_map(move |file| open_late(&file, &options))));
    }
    let reader = if is_stdin(path) {
        Reader::of_stream("stdin", io::stdin(), options)
    } else {
        Reader::open(path, options)
    }?;
    if is_stdin(path) || !path.is_file() {
        return Ok(Box::new(reader));
    }
    // A plain file is opened again when its turn comes, so that thousands can be named at once.
    let options = options.clone();
    Ok(Box::new(std::iter::once(path.to_owned()).flat_map(move |path| open_late(&path, &options))))
}

/// Every file below a folder that is not hidden, by name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, InputError> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let visible = entries
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let paths = visible.map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(InputError::from));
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

#[cfg(test)]
mod tests {
    use plymill_job_solve::RowDecoder;
    use plymill_puzzles::Status;

    use super::*;
    use crate::follow::{self, RowsWanted};
    use crate::testing::with_cluster;

    const MATE_IN_ONE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";

    #[tokio::test]
    async fn a_folders_files_come_back_as_rows_in_order_and_one_without_puzzles_is_a_row_too() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [("a.epd", MATE_IN_ONE), ("b.txt", "no position"), (".hidden.epd", MATE_IN_ONE)] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let inputs =
            Inputs::open(&[folder.path().into()], &[MATE_IN_ONE.into()], &ReadOptions::default()).unwrap();
        with_cluster(async |client| {
            let settings = v1::SolveSpec { trees: Some(v1::Extent::Proof.into()), ..Default::default() };
            let job = inputs.create_job(client, JobTerms::default(), settings).await.unwrap();
            inputs.upload(client, job.id).await.unwrap();
            let mut decoder = RowDecoder::default();
            let mut rows = Vec::new();
            let keep = async |batch| {
                rows.extend(
                    decoder
                        .take(batch)
                        .map(Result::unwrap)
                        .map(|(row, tree)| (row.verdict.status, tree.is_some())),
                );
                Ok(())
            };
            follow::rows(client, job.id, RowsWanted { wait: true, trees: true }, keep).await.unwrap();
            assert_eq!(rows, [(Status::Mate, true), (Status::Skipped, false), (Status::Mate, true)]);
        })
        .await;
    }
}
