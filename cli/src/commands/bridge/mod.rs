//! `plymill bridge`, which the Python package runs. The two are installed together, so what passes between them
//! is no part of what releases keep. A bridge stops its work and cleans up when its standard input ends.

mod answers;
mod batches;
mod diagram;
mod requests;
mod rows;

use std::{io, thread};

use clap::Subcommand;

use self::answers::Frame;
use super::selfplay::{OnStop, SelfPlay};
use crate::exit::Exit;
use crate::signals::{self, Stop};

/// For the Python package
#[derive(Subcommand)]
pub(crate) enum Bridge {
    Rows(Box<rows::Rows>),
    Selfplay(Box<SelfPlay>),
    Batches(Box<batches::Batches>),
    Diagram(diagram::Diagram),
}

impl Bridge {
    pub(super) async fn run(self) -> Result<(), Exit> {
        match self {
            Self::Rows(command) => return command.run().await,
            Self::Selfplay(command) => {
                stop_when_input_ends();
                command.run(OnStop::Pause).await?;
            }
            Self::Batches(command) => {
                stop_when_input_ends();
                command.run().await?;
            }
            Self::Diagram(command) => command.run()?,
        }
        Frame::Done.write(&[], io::stdout()).map_err(Exit::of_output)
    }
}

fn stop_when_input_ends() {
    thread::spawn(|| {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        signals::raise(Stop::Terminate);
    });
}
