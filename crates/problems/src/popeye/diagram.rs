//! The credits and the board that stand above a solution.

use plymill_puzzles::layout::printable_text;
use shakmaty::{Board, Color, File, Rank, Square};

use crate::{Duplex, Language, Problem};

const WIDTH: usize = 37;

/// A black man has a dash before its letter.
pub(super) fn diagram(language: Language, board: &Board, problem: &Problem) -> String {
    let credit = |name| problem.tags.iter().find(|tag| tag.0 == name).map(|tag| centred(&tag.1));
    let credits = String::from_iter(["author", "source", "award", "title"].into_iter().filter_map(credit));
    let edge = format!("+---{}+\n", String::from_iter(File::ALL.map(|file| format!("{file}---"))));
    let gap = format!("|{:1$}|\n", "", WIDTH - 2);
    let cell = |square| match board.piece_at(square) {
        Some(man) => format!("  {}{}", man.color.fold_wb(' ', '-'), language.letter(man.role)),
        None => "   .".to_owned(),
    };
    let rank = |rank: Rank| {
        let cells = String::from_iter(File::ALL.map(|file| cell(Square::from_coords(file, rank))));
        format!("{rank}{cells}   {rank}\n{gap}")
    };
    let ranks = String::from_iter(Rank::ALL.into_iter().rev().map(rank));
    let [white, black] = [Color::White, Color::Black].map(|side| board.by_color(side).count());
    let stipulation = printable_text(&problem.stipulation);
    format!("\n{credits}\n{edge}{gap}{ranks}{edge}  {stipulation:24}{:>9}\n", format!("{white} + {black}"))
}

pub(super) fn duplex(language: Language, duplex: Duplex) -> String {
    centred(match duplex {
        Duplex::AsWell => "Duplex",
        Duplex::Instead => language.pick(["HalfDuplex", "HalbDuplex", "DemiDuplex"]),
    })
}

fn centred(text: &str) -> String {
    format!("{}\n", format!("{:^WIDTH$}", printable_text(text)).trim_end())
}
