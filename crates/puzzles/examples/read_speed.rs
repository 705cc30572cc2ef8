//! Times the readers alone on one file.

use std::error::Error;
use std::time::Instant;

use plymill_puzzles::{ReadOptions, Reader};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a file")?;
    let start = Instant::now();
    let records = Reader::open(path.as_ref(), &ReadOptions::default())?.count();
    println!("{records} records, {:.0} a second", records as f64 / start.elapsed().as_secs_f64());
    Ok(())
}
