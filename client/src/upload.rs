//! Opens a job's inputs, and sends them to it in chunks.

use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use plymill_job_api::{Job, JobId, NewJob, Spec};
use plymill_job_solve::Chunks;
use plymill_proto::v1;
use plymill_puzzles::{Puzzle, ReadOptions, Reader};
use walkdir::WalkDir;

use crate::client::Jobs;
use crate::origin::Origin;
use crate::{Client, Error, InputError, JobTerms, mining};

type Records = Box<dyn Iterator<Item = Puzzle> + Send>;
type Puzzles = Box<dyn Iterator<Item = v1::Puzzle> + Send>;

enum Items {
    Puzzles(Puzzles),
    Games(mining::Games),
}

/// Inputs that are known to be readable.
pub struct Inputs {
    /// Names them for people.
    title: String,
    items: Items,
    origin: Option<Origin>,
}

impl Inputs {
    /// With no file and no FEN, it reads standard input.
    pub fn open(files: &[PathBuf], fens: &[String], options: &ReadOptions) -> Result<Self, InputError> {
        Self::of_origin(origin_of(files, fens, options)?, open_puzzles)
    }

    /// The same for a mine job.
    pub fn of_games(files: &[PathBuf], encoding: Option<&'static Encoding>) -> Result<Self, InputError> {
        Self::of_origin(
            origin_of(files, &[], &ReadOptions { encoding, ..ReadOptions::default() })?,
            open_games,
        )
    }

    /// The inputs that an unsealed job has as its [origin](Job::origin), if they are as they were.
    pub fn reopen(origin: &str, spec: &Spec) -> Result<Self, InputError> {
        let open = if plymill_job_mine::settings(spec).is_some() { open_games } else { open_puzzles };
        Self::of_origin(Origin::read(origin)?, open)
    }

    /// Fails unless the records could all stand under one header. It looks at the first of each plain file.
    pub fn require_one_format(&self) -> Result<(), InputError> {
        let Some(origin @ Origin { base, files, fens, .. }) = &self.origin else { return Ok(()) };
        let options = origin.options();
        let mut paths = Vec::new();
        for path in files.iter().filter(|path| !is_stdin(path)) {
            paths.extend(if base.join(path).is_dir() {
                files_below(base, path)?
            } else {
                vec![path.clone()]
            });
        }
        let kept = |puzzle: Puzzle| Some((puzzle.original?, puzzle.source));
        let plain = paths.iter().filter(|path| base.join(path).is_file());
        let argument = fens.first().and_then(|fen| kept(Puzzle::from_argument(fen, &options)));
        let mut firsts = argument
            .into_iter()
            .chain(plain.filter_map(|path| open_late(base, path, &options).find_map(kept)));
        let Some((first, source)) = firsts.next() else { return Ok(()) };
        let unlike = firsts.find(|(other, _)| !first.is_like(other));
        unlike.map_or(Ok(()), |(_, other)| Err(InputError::SeveralFormats(source, other)))
    }

    pub fn of_position(fen: String) -> Self {
        Self::of_puzzles(
            "--fen".into(),
            vec![v1::Puzzle { source: "--fen".into(), fen, ..v1::Puzzle::default() }],
        )
    }

    pub fn of_puzzles(title: String, puzzles: Vec<v1::Puzzle>) -> Self {
        Self { title, items: Items::Puzzles(Box::new(puzzles.into_iter())), origin: None }
    }

    /// For a store that will be gone before anyone could send the rest, which spares a look at every file.
    pub fn without_origin(self) -> Self {
        Self { origin: None, ..self }
    }

    fn of_origin(origin: Origin, open: fn(&Origin) -> Result<Items, InputError>) -> Result<Self, InputError> {
        let Origin { files, fens, .. } = &origin;
        let first = match files.first() {
            Some(path) if is_stdin(path) => "stdin".into(),
            Some(path) => path.file_name().unwrap_or_default().to_string_lossy(),
            None => "--fen".into(),
        };
        let title = match files.len() + fens.len() {
            0 | 1 => format!("{first:.50}"),
            inputs => format!("{first:.50} and {} more", inputs - 1),
        };
        Ok(Self { title, items: open(&origin)?, origin: Some(origin) })
    }

    /// Makes the job that [`upload`](Self::upload) is to fill.
    pub async fn create_job(&self, client: &Client, terms: JobTerms, spec: Spec) -> Result<Job, Error> {
        let key = uuid::Uuid::new_v4().to_string();
        let new = terms.new_job(key, self.title.clone(), spec);
        client.create(NewJob { origin: self.origin.as_ref().and_then(Origin::text), ..new }).await
    }

    /// Sends each record that the job lacks as soon as the chunk before it is stored, and then seals the job.
    /// If another command is sending the same, the one that falls behind leaves the rest to the other.
    pub async fn upload(self, client: &Client, job: &Job) -> Result<(), Error> {
        match self.items {
            Items::Puzzles(puzzles) => upload_puzzles(puzzles, client, job).await,
            Items::Games(games) => mining::upload(games, client, job).await,
        }
    }
}

async fn upload_puzzles(puzzles: Puzzles, client: &Client, job: &Job) -> Result<(), Error> {
    let mut chunks = Chunks::new(job.id, job.chunks, puzzles.skip(job.total as usize));
    let mut sent = Sent::to(job);
    while let Some(chunk) = chunks.next().await {
        let records = chunk.puzzles.len();
        let append = async |mut jobs: Jobs, request| jobs.append_puzzles(request).await;
        let now = client.call_for_job(Some(job.id), chunk, append).await?;
        if sent.add_chunk(records, &now).is_break() {
            return Ok(());
        }
    }
    sent.seal(client, chunks.are_incomplete()).await
}

/// What a job has if no other command sends to it.
pub(crate) struct Sent {
    job: JobId,
    chunks: u64,
    items: u64,
}

impl Sent {
    pub(crate) fn to(job: &Job) -> Self {
        Self { job: job.id, chunks: job.chunks, items: job.total }
    }

    /// It breaks if the job, as the chunk has left it, shows that another command is ahead.
    pub(crate) fn add_chunk(&mut self, items: usize, now: &Job) -> ControlFlow<()> {
        self.chunks += 1;
        self.items += items as u64;
        if (now.chunks, now.total) == (self.chunks, self.items) { Continue(()) } else { Break(()) }
    }

    pub(crate) async fn seal(self, client: &Client, incomplete: bool) -> Result<(), Error> {
        let seal = v1::SealJobRequest { job: self.job.0, incomplete, chunks: Some(self.chunks) };
        client.seal(seal).await.map(drop)
    }
}

fn origin_of(files: &[PathBuf], fens: &[String], options: &ReadOptions) -> Result<Origin, InputError> {
    if files.is_empty() && fens.is_empty() {
        Ok(Origin::new(&["-".into()], fens, options))
    } else if files.iter().filter(|path| is_stdin(path)).count() > 1 {
        Err(InputError::StdinTwice)
    } else {
        Ok(Origin::new(files, fens, options))
    }
}

fn open_puzzles(origin @ Origin { base, files, fens, .. }: &Origin) -> Result<Items, InputError> {
    let options = origin.options();
    let sources = files.iter().map(|path| open_path(base, path, &options)).collect::<Result<Vec<_>, _>>()?;
    let arguments: Vec<_> = fens.iter().map(|fen| Puzzle::from_argument(fen, &options)).collect();
    Ok(Items::Puzzles(Box::new(
        sources.into_iter().flatten().chain(arguments).map(plymill_rows::encode_puzzle),
    )))
}

fn open_games(origin: &Origin) -> Result<Items, InputError> {
    mining::open(&origin.base, &origin.files, origin.options().encoding).map(Items::Games)
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn open_path(base: &Path, path: &Path, options: &ReadOptions) -> Result<Records, InputError> {
    let whole = base.join(path);
    let files = if is_stdin(path) {
        return Ok(Box::new(Reader::of_stream("stdin", io::stdin(), options)?));
    } else if whole.is_dir() {
        files_below(base, path)?
    } else {
        let reader = Reader::open_in(base, path, options)?;
        if !whole.is_file() {
            return Ok(Box::new(reader));
        }
        // A plain file is opened again when its turn comes, so that thousands can be named at once.
        vec![path.to_owned()]
    };
    let (base, options) = (base.to_owned(), options.clone());
    Ok(Box::new(files.into_iter().flat_map(move |file| open_late(&base, &file, &options))))
}

/// As [`files_in`], for a folder that starts from `base`. So do the paths that it gives.
pub(crate) fn files_below(base: &Path, folder: &Path) -> Result<Vec<PathBuf>, InputError> {
    let whole = base.join(folder);
    let relative = |file: PathBuf| folder.join(file.strip_prefix(&whole).unwrap_or(&file));
    Ok(files_in(&whole)?.into_iter().map(relative).collect())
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
fn open_late(base: &Path, path: &Path, options: &ReadOptions) -> Records {
    match Reader::open_in(base, path, options) {
        Ok(reader) => Box::new(reader),
        Err(error) => Box::new(std::iter::once(error.into_record())),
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
            let job = inputs
                .create_job(client, JobTerms::default(), plymill_job_solve::spec(settings))
                .await
                .unwrap();
            inputs.upload(client, &job).await.unwrap();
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
