//! Times the cutting of a PGN file into games, which is all that a client of `mine` does on one thread.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use plymill_puzzles::GameReader;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a file of games")?;
    let start = Instant::now();
    let games = GameReader::open_in(Path::new(""), path.as_ref(), None)?.count();
    println!("{games} games, {:.0} a second", games as f64 / start.elapsed().as_secs_f64());
    Ok(())
}
