//! Runs jobs of rows, one after another on one cluster, since starting that takes longer than an easy puzzle.

use std::cell::Cell;
use std::io::ErrorKind;
use std::ops::ControlFlow::Continue;
use std::time::Duration;

use clap::{Args, CommandFactory, FromArgMatches, Parser};
use plymill_client::follow::{self, RowsWanted};
use plymill_client::{Client, Error, Inputs, JobTerms};
use plymill_job_api::{JobId, Spec};
use plymill_puzzles::{Puzzle, RowKind};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::answers::{self, Answer, Frame};
use super::requests::{self, Request};
use crate::exit::Exit;
use crate::flags::{ClusterFlags, MineFlags, ProblemFlags, Resources, SolveFlags};
use crate::session::Session;
use crate::submit::FAREWELL;

const IDLE: Duration = Duration::from_secs(1);

#[derive(Args)]
pub(crate) struct Rows {
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    resources: Resources,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
enum Call {
    /// Without a file or a FEN, it solves the request's records.
    Solve {
        #[command(flatten)]
        task: SolveFlags,
        #[arg(long)]
        grade: bool,
    },
    Mine(MineFlags),
    Problem(ProblemFlags),
}

/// The stream that has a call's rows.
#[derive(Clone, Copy)]
enum Stream {
    Puzzles { kind: RowKind, trees: bool },
    Finds,
    Problems,
}

impl Rows {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let mut session = Session::open(&self.cluster.location(), &self.cluster.setup())?;
        let mut requests = requests::listen();
        // Another thread writes, so that a slow reader does not stall the search.
        let (answers, unwritten) = mpsc::channel(2);
        let writer = tokio::task::spawn_blocking(|| answers::write_all(unwritten));
        let server = Server { answers, unfinished: Cell::new(None) };
        let serve = async |client: &Client| {
            tokio::select! {
                biased;
                written = writer => written.map_err(Exit::failed)?.map_err(Exit::of_output),
                served = server.serve(client, &mut requests) => served,
            }
        };
        let outcome = session.run(Some(&self.resources), serve).await;
        if let Some(job) = server.unfinished.get().filter(|_| session.client().is_remote()) {
            timeout(FAREWELL, session.client().cancel(job)).await.ok();
        }
        session.close(outcome)
    }
}

struct Server {
    answers: mpsc::Sender<Answer>,
    unfinished: Cell<Option<JobId>>,
}

impl Server {
    async fn serve(
        &self,
        client: &Client,
        requests: &mut mpsc::UnboundedReceiver<Request>,
    ) -> Result<(), Exit> {
        let mut parser = Call::command();
        loop {
            let frame = match timeout(IDLE, requests.recv()).await {
                Ok(request) => {
                    let (spec, inputs, stream) = read(&mut parser, request.ok_or(Exit::Interrupted)?)?;
                    self.run_job(client, spec, inputs.without_origin(), stream).await?;
                    Frame::Done
                }
                Err(_) => Frame::Idle,
            };
            self.send(Answer::Bare(frame)).await?;
        }
    }

    async fn run_job(
        &self,
        client: &Client,
        spec: Spec,
        inputs: Inputs,
        stream: Stream,
    ) -> Result<(), Error> {
        let job = inputs.create_job(client, JobTerms::default(), spec).await?;
        self.unfinished.set(Some(job.id));
        client.check_for_worker(&job).await?;
        let ((), (), ended) = tokio::try_join!(
            inputs.upload(client, &job),
            self.pass_on(client, job.id, stream),
            follow::until_ended(client, job.id, |_| {}),
        )?;
        self.unfinished.set(None);
        follow::fail_if_unsuccessful(&ended)
    }

    async fn pass_on(&self, client: &Client, job: JobId, stream: Stream) -> Result<(), Error> {
        match stream {
            Stream::Puzzles { kind, trees } => {
                let send = async |batch| self.send(Answer::Puzzles(batch, kind)).await;
                follow::rows(client, job, RowsWanted { wait: true, trees }, send).await
            }
            Stream::Finds => {
                let send =
                    async |batch| self.send(Answer::Puzzles(batch, RowKind::Mined)).await.map(Continue);
                follow::finds(client, job, true, send).await
            }
            Stream::Problems => {
                follow::problem_rows(client, job, true, async |batch| {
                    self.send(Answer::Problems(batch)).await
                })
                .await
            }
        }
    }

    async fn send(&self, answer: Answer) -> Result<(), Error> {
        self.answers.send(answer).await.map_err(|_| Error::Output(ErrorKind::BrokenPipe.into()))
    }
}

fn read(parser: &mut clap::Command, request: Request) -> Result<(Spec, Inputs, Stream), Exit> {
    let matches = parser.try_get_matches_from_mut(request.arguments).map_err(Exit::of_arguments)?;
    Ok(match Call::from_arg_matches(&matches).map_err(Exit::of_arguments)? {
        Call::Solve { task, grade } => {
            let (settings, options) = (task.spec(), task.options());
            let inputs = if task.files.is_empty() && task.fen.is_empty() {
                let puzzles = request.records.into_iter().flatten().zip(1u64..).map(move |(text, number)| {
                    plymill_rows::encode_puzzle(Puzzle::from_item(text, format!("item {number}"), &options))
                });
                Inputs::of_puzzles("Python".into(), puzzles)
            } else {
                Inputs::open(&task.files, &task.fen, &options)?
            };
            let kind = if grade { RowKind::Graded } else { RowKind::Solved };
            let stream = Stream::Puzzles { kind, trees: settings.trees.is_some() };
            (plymill_job_solve::spec(settings), inputs, stream)
        }
        Call::Mine(task) => (task.spec(), task.inputs()?, Stream::Finds),
        Call::Problem(task) => (plymill_job_problem::spec(task.spec()), task.inputs()?, Stream::Problems),
    })
}
