//! Opens a job's inputs, and sends them to it in chunks.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;

use encoding_rs::Encoding;
use plymill_job_api::{Job, JobId, NewJob, Spec};
use plymill_problems::Problem;
use plymill_proto::v1;
use plymill_puzzles::{Puzzle, ReadOptions};
use plymill_rows::Chunks;
use prost::Message;

use crate::origin::Origin;
use crate::records::{self, Records, files_below, is_stdin, open_late};
use crate::{Client, Error, InputError, JobTerms, RowJob, mining};

const APPEND_PUZZLES: &str = "/plymill.v1.Jobs/AppendPuzzles";
const APPEND_PROBLEMS: &str = "/plymill.v1.Jobs/AppendProblems";

enum Items {
    Puzzles(Records<v1::Puzzle>),
    Problems(Records<v1::Problem>),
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

    /// The same for a problem job. The stipulation is that of the positions, unless it is empty.
    pub fn of_problem_files(
        files: &[PathBuf],
        positions: &[String],
        stipulation: &str,
        options: &ReadOptions,
    ) -> Result<Self, InputError> {
        Self::of_origin(origin_of(files, positions, options)?.with_stipulation(stipulation), open_problems)
    }

    /// The inputs that an unsealed job has as its [origin](Job::origin), if they are as they were.
    pub fn reopen(origin: &str, spec: &Spec) -> Result<Self, InputError> {
        let open = match RowJob::of(spec).ok_or(InputError::OtherOrigin)? {
            RowJob::Solve => open_puzzles,
            RowJob::Mine => open_games,
            RowJob::Problem => open_problems,
        };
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

    /// Another thread takes the puzzles, so they may be slow to come.
    pub fn of_puzzles(
        title: String,
        puzzles: impl IntoIterator<Item = v1::Puzzle, IntoIter: Send + 'static>,
    ) -> Self {
        Self { title, items: Items::Puzzles(Box::new(puzzles.into_iter())), origin: None }
    }

    pub fn of_problems(title: String, problems: Vec<Problem>) -> Self {
        let problems = problems.into_iter().map(plymill_job_problem::encode_problem);
        Self { title, items: Items::Problems(Box::new(problems)), origin: None }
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
            Items::Puzzles(puzzles) => upload_records(puzzles, client, job, APPEND_PUZZLES).await,
            Items::Problems(problems) => upload_records(problems, client, job, APPEND_PROBLEMS).await,
            Items::Games(games) => mining::upload(games, client, job).await,
        }
    }
}

/// `append` is the path of the call that takes them.
async fn upload_records<T: Message + 'static>(
    records: Records<T>,
    client: &Client,
    job: &Job,
    append: &'static str,
) -> Result<(), Error> {
    let mut chunks = Chunks::new(job.id, job.chunks, records.skip(job.total as usize));
    let mut sent = Sent::to(job);
    while let Some(chunk) = chunks.next().await {
        let items = chunk.records.len();
        let call = |_, request| client.connection().unary(append, request);
        if sent.add_chunk(items, &client.call_for_job(Some(job.id), chunk, call).await?).is_break() {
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
    let arguments: Vec<_> = fens.iter().map(|fen| Puzzle::from_argument(fen, &options)).collect();
    Ok(Items::Puzzles(Box::new(
        records::open(base, files, &options)?.chain(arguments).map(plymill_rows::encode_puzzle),
    )))
}

fn open_problems(
    origin @ Origin { base, files, fens, stipulation, .. }: &Origin,
) -> Result<Items, InputError> {
    let arguments: Vec<_> =
        fens.iter().flat_map(|fen| Problem::all_from_arguments(fen, stipulation)).collect();
    let problems = records::open(base, files, &origin.options())?.chain(arguments);
    Ok(Items::Problems(Box::new(problems.map(plymill_job_problem::encode_problem))))
}

fn open_games(origin: &Origin) -> Result<Items, InputError> {
    mining::open(&origin.base, &origin.files, origin.options().encoding).map(Items::Games)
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
