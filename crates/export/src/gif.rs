//! Turns a game into the frames of a GIF.

use std::io::{self, Write};

use plymill_draw::Frame;
use plymill_pawnwars::Game;

use crate::{move_number, result};

pub fn write_gif(game: &Game, out: impl Write) -> io::Result<()> {
    let caption = format!("Pawn Wars, game {}", game.number());
    let mut frames = vec![Frame { board: game.start().board(), marked: Vec::new(), caption }];
    frames.extend(game.plies().map(|ply| Frame {
        board: ply.position.play(ply.played).board(),
        marked: vec![ply.played.from(), ply.played.to()],
        caption: format!("{} {}", move_number(&ply), ply.position.san(ply.played)),
    }));
    if let Some(last) = frames.last_mut() {
        last.caption += &format!("    {} ({})", result(game), game.ending().name().replace('_', " "));
    }
    plymill_draw::write_gif(&frames, out)
}
