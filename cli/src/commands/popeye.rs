//! `plymill popeye`

mod arguments;
mod real;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::time::Instant;

use clap::Args;
use plymill_client::{Access, Client, Location, Setup};
use plymill_job_problem::MOST_SOLUTIONS;
use plymill_problems::{PopeyeAnswer, PopeyeRecord, Row, read_popeye};
use plymill_proto::v1;
use tokio::sync::mpsc;

use self::arguments::Arguments;
use self::real::RealPopeye;
use crate::exit::{Exit, note, print};
use crate::flags::Resources;
use crate::help;
use crate::session::Session;
use crate::stoppable::Stoppable;
use crate::{kinds, notices};

/// Stand in for the solver Popeye, for Olive and other programs that run it
#[derive(Args)]
#[command(mut_args = help::hide(help::NOT_FOR_CHESS))]
#[command(after_help = "\
The program plymill-popeye does the same with no subcommand.
What Plymill does not solve goes to the Popeye that PLYMILL_POPEYE names, if it is set.

Examples:
  plymill popeye originals.inp
  plymill popeye --threads 4 -maxmem 1024M -maxtime 600 originals.inp")]
pub(crate) struct Popeye {
    /// Popeye's options, such as -maxmem 1024M and -maxtime SECONDS, and then the file [default: standard input]
    #[arg(value_name = "ARGUMENT", allow_hyphen_values = true)]
    arguments: Vec<OsString>,
    #[command(flatten)]
    resources: Resources,
}

impl Popeye {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let arguments = Arguments::parse(self.arguments)?;
        let (name, input): (_, Box<dyn Read + Send>) = match &arguments.file {
            Some(path) => {
                let file = File::open(path).map_err(|error| Exit::of_file(path, error))?;
                (path.display().to_string(), Box::new(file))
            }
            None => ("stdin".to_owned(), Box::new(io::stdin())),
        };
        let resources = self.resources.or_memory(arguments.memory);
        let setup = Setup { kinds: kinds::all(), access: Access::default(), on_notice: notices::tell };
        let mut session = Session::open(&Location::Temporary, &setup)?;
        let answer_all = async |client: &Client| {
            // Olive drops the first line, so there must be just this one.
            print(format_args!("Plymill {}, a stand-in for Popeye", env!("CARGO_PKG_VERSION")))?;
            let mut records = read_aside(name.clone(), input);
            let mut is_empty = true;
            while let Some(record) = records.recv().await {
                is_empty = false;
                answer(client, &record, &arguments).await?;
            }
            if is_empty { Err(Exit::usage(format!("{name}: it has no problem"))) } else { Ok(()) }
        };
        let outcome = session.run(Some(&resources), answer_all).await;
        session.close(outcome)
    }
}

/// A thread of its own waits for the input, so that a signal is obeyed meanwhile.
fn read_aside(name: String, input: Box<dyn Read + Send>) -> mpsc::Receiver<PopeyeRecord> {
    let (sender, records) = mpsc::channel(1);
    std::thread::spawn(move || {
        read_popeye(&name, input).try_for_each(|record| sender.blocking_send(record).ok())
    });
    records
}

/// Each record is a job of its own, since its options set the job's limits.
async fn answer(client: &Client, record: &PopeyeRecord, arguments: &Arguments) -> Result<(), Exit> {
    let start = Instant::now();
    let mut answer = PopeyeAnswer::new(record);
    if answer.needs_popeye()
        && let Some(popeye) = RealPopeye::start(&arguments.options)
    {
        return popeye.answer(record).await;
    }
    let seconds =
        [record.options.max_time, arguments.seconds].into_iter().flatten().filter(|&limit| limit > 0);
    let settings = v1::ProblemSpec {
        seconds: Some(seconds.min().unwrap_or(0).into()),
        max_solutions: Some(record.options.max_solutions.unwrap_or(MOST_SOLUTIONS).clamp(1, MOST_SOLUTIONS)),
        play: answer.needs_play(),
        ..Default::default()
    };
    for ignored in record.problems.first().iter().flat_map(|problem| &problem.ignored) {
        note(format_args!("note: {ignored}"));
    }
    write(&answer.opening()).map_err(Exit::of_output)?;
    let take = |row: Row| write(&answer.row(&row, note));
    plymill_client::problems::solve(client, settings, record.problems.clone(), take).await?;
    write(&answer.closing(start.elapsed())).map_err(Exit::of_output)
}

fn write(text: &str) -> io::Result<()> {
    Stoppable::Stdout.write_all(text.as_bytes())
}
