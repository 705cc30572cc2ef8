//! Sends a file that a command would write, at the reader's pace.

use std::io::{self, BufWriter, Write};

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use http::{HeaderValue, header};
use plymill_coordinator::JobService;
use plymill_job_api::{Job, JobState};
use plymill_puzzles::Format;
use serde::Deserialize;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::{Answer, Visit};

const PIECE_BYTES: usize = 64 << 10;
/// A report has its styles in it, and runs no script.
const REPORT_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'";

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Download {
    /// It holds all that is finished, with any gaps, and its name says if that is not the whole job.
    partial: bool,
    /// A web page is shown in the browser, to be printed.
    inline: bool,
}

pub(crate) fn extension(format: Format) -> &'static str {
    match format {
        Format::Table | Format::Text | Format::Same => "txt",
        Format::Lichess => "csv",
        _ => format.name(),
    }
}

impl Download {
    pub(crate) fn last_item(self, job: &Job) -> u64 {
        if self.partial { job.total } else { job.last_readable() }
    }

    fn is_marked(self, job: &Job) -> bool {
        self.partial && job.state != JobState::Done
    }

    /// A report loses its file's name when it is printed, so its title carries the mark too.
    pub(crate) fn title(self, job: &Job, given: Option<String>) -> Option<String> {
        let mark = |title: &str| format!("{title} (partial)");
        if self.is_marked(job) { Some(mark(given.as_deref().unwrap_or(&job.title))) } else { given }
    }

    /// If anything fails, the connection is broken off, so that a part cannot pass for the whole.
    pub(crate) async fn send(
        self,
        visit: &Visit,
        job: &Job,
        suffix: &str,
        write: impl FnOnce(&mut Pipe) -> io::Result<()> + Send + 'static,
    ) -> Answer<Response> {
        let (watched, (sender, pieces)) = (visit.watch(job.id).await?, mpsc::channel(2));
        let unsynced = (self.partial && !job.has_ended()).then(|| visit.jobs().clone());
        tokio::task::spawn_blocking(move || {
            let mut out = BufWriter::with_capacity(PIECE_BYTES, Pieces { sender: sender.clone(), unsynced });
            let written = write(&mut out).and_then(|()| out.flush());
            // A job that is deleted meanwhile seems only to have fewer results.
            if let Err(error) = written.and(watched.has_changed().map_err(io::Error::other)) {
                sender.blocking_send(Err(error)).ok();
            }
        });
        let is_shown = self.inline && suffix == ".html";
        let (kind, disposition) = match is_shown {
            true => ("text/html; charset=utf-8", "inline"),
            false => ("application/octet-stream", "attachment"),
        };
        let name = format!("job-{}{}{suffix}", job.id, if self.is_marked(job) { "-partial" } else { "" });
        let headers = [
            (header::CONTENT_TYPE, kind.into()),
            (header::CONTENT_DISPOSITION, format!("{disposition}; filename=\"{name}\"")),
        ];
        let policy =
            is_shown.then(|| [(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(REPORT_POLICY))]);
        Ok((headers, policy, Body::from_stream(ReceiverStream::new(pieces))).into_response())
    }
}

pub(crate) type Pipe = BufWriter<Pieces>;

pub(crate) struct Pieces {
    sender: mpsc::Sender<io::Result<Vec<u8>>>,
    /// Set if what is read may be ahead of the disk.
    unsynced: Option<JobService>,
}

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(jobs) = &self.unsynced {
            Handle::current().block_on(jobs.synced()).map_err(io::Error::other)?;
        }
        self.sender.blocking_send(Ok(bytes.into())).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
