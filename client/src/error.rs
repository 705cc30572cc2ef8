//! The ways in which a client's work fails.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use plymill_coordinator::StoreError;
use plymill_disk::{explain, path_in};
use plymill_job_api::JobId;
use plymill_job_games::DamagedGame;
use plymill_job_games::matches::ImpossibleMatch;
use plymill_pawnwars::ImpossibleSetting;
use plymill_train::TrainError;
use plymill_transport::{BadToken, ServerUrl};
use plymill_worker::WorkerError;
use tonic::Status;

use crate::access::TOKEN_VARIABLE;
use crate::train::Stopped;

/// What the caller has given cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("{path}: {cause}")]
    File { path: PathBuf, cause: String },
    /// Lines count from 1.
    #[error("{path}:{line}: {cause}")]
    Line { path: PathBuf, line: usize, cause: String },
    #[error("cannot write {0}: {cause}", cause = explain(.1))]
    Unwritable(PathBuf, io::Error),
    #[error(transparent)]
    Puzzles(#[from] plymill_puzzles::ReadError),
    #[error(transparent)]
    Folder(#[from] walkdir::Error),
    #[error("they are not as they were when the job began")]
    FilesChanged,
    #[error("another release began the job")]
    OtherOrigin,
    #[error("--format same needs inputs of one format and with one header, but {0} and {1} differ")]
    SeveralFormats(String, String),
    #[error("standard input can be read only once")]
    StdinTwice,
    #[error("{TOKEN_VARIABLE}: {0}")]
    Token(BadToken),
    #[error("there is no store in {0}")]
    NoStore(PathBuf),
    #[error(transparent)]
    Setting(#[from] ImpossibleSetting),
    #[error(transparent)]
    Match(#[from] ImpossibleMatch),
    /// Such as a device that this build lacks.
    #[error(transparent)]
    Trainer(#[from] TrainError),
    #[error(
        "{folder} holds a run with other settings:\n  {}\nLeave these out to continue it, or choose another --out.",
        .differences.join("\n  ")
    )]
    OtherSettings { folder: PathBuf, differences: Vec<String> },
    #[error("job {0} has rows, not games; write them with `plymill job results {0}`")]
    RowsNotGames(JobId),
    #[error("job {0} has no games")]
    NoGames(JobId),
    #[error("--from: it holds no finished game")]
    NothingToLearnFrom,
}

impl InputError {
    pub(crate) fn of_file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }

    /// For a run's copy of a file.
    pub(crate) fn altered(path: &Path) -> Self {
        Self::of_file(path, "it has changed since the run began")
    }

    pub(crate) fn of_line(path: &Path, line: usize, cause: impl Display) -> Self {
        Self::Line { path: path.into(), line, cause: cause.to_string() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] InputError),

    #[error(
        "the token would travel to {0} in clear text; \
         use an https:// address, leave the token out, or allow it with --insecure-token"
    )]
    TokenInClearText(ServerUrl),
    #[error("this system trusts no authority; give the coordinator's ca.pem with --ca or PLYMILL_CA")]
    NoAuthority,
    #[error("cannot reach the coordinator at {address}: {cause}")]
    Unreachable { address: String, cause: String },
    #[error("{}", if .0.message().is_empty() { .0.code().description() } else { .0.message() })]
    Refused(Status),

    #[error("cannot make a temporary store in {}: {}", std::env::temp_dir().display(), explain(.0))]
    TemporaryStore(io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Worker(#[from] WorkerError),
    #[error("the coordinator stopped")]
    CoordinatorStopped,

    #[error("the coordinator is of an earlier release, and knows neither exact endings nor sequential tests")]
    EarlierCoordinator,
    #[error("job {0} was cancelled")]
    JobCancelled(JobId),
    #[error("job {0} failed: {1}")]
    JobFailed(JobId, String),
    #[error("job {0} is gone: the coordinator's store was restored or replaced")]
    JobGone(JobId),
    #[error("job {0} has lost part of its input, as the coordinator's store was restored; submit it again")]
    InputLost(JobId),
    /// A coordinator with a new store gives the same ids to other jobs.
    #[error("job {0} is not the job that {1} describes")]
    OtherJob(JobId, &'static str),
    #[error("game {number} of job {job} is damaged: {cause}")]
    DamagedGame { job: JobId, number: u64, cause: DamagedGame },

    /// From the caller's own writer.
    #[error("cannot write {}: {}", path_in(.0).unwrap_or(Path::new("the output")).display(), explain(.0))]
    Output(io::Error),
    #[error("cannot write {0}: {cause}", cause = explain(.1))]
    Write(PathBuf, io::Error),

    #[error("no game of this generation could be played")]
    EmptyGeneration,
    #[error("no game of the match against the best network could be played")]
    EmptyMatch,
    #[error(transparent)]
    Trainer(TrainError),
    #[error(transparent)]
    TrainingStopped(Stopped),
    #[error(transparent)]
    Panicked(#[from] tokio::task::JoinError),
}
