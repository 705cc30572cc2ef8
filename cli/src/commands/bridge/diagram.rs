//! Draws a position for a notebook.

use std::io;

use clap::Args;
use shakmaty::Square;
use shakmaty::fen::Fen;

use super::answers::Frame;
use crate::exit::Exit;

#[derive(Args)]
pub(crate) struct Diagram {
    #[arg(long)]
    fen: Fen,
    #[arg(long)]
    caption: String,
    #[arg(long)]
    mark: Vec<Square>,
}

impl Diagram {
    pub(super) fn run(self) -> Result<(), Exit> {
        let Self { fen, caption, mark } = self;
        let picture = plymill_draw::Frame { board: fen.into_setup().board, marked: mark, caption };
        Frame::Data.write(picture.to_inline_svg().as_bytes(), io::stdout()).map_err(Exit::of_output)
    }
}
