//! The flags that choose among a job's rows, and lay them out as a worksheet.

use std::ops::RangeInclusive;

use clap::{Args, ValueEnum};
use plymill_grade::Theme;
use plymill_puzzles::{Choice, Diagrams, Order, Paper, Sheet};

use super::values::{Expected, expected};

#[derive(Args)]
#[command(next_help_heading = "Choosing rows (write a RANGE as 2, 2-3, 1500- or -1500)")]
pub(crate) struct ChoiceFlags {
    /// Keep only the mates with one of these themes, such as backRankMate,sacrifice
    #[arg(long, alias = "themes", value_name = "LIST", value_delimiter = ',', value_parser = theme)]
    theme: Vec<Theme>,
    /// Keep only the mates that take this many moves
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true, value_parser = range)]
    length: Option<RangeInclusive<u32>>,
    /// Keep only the mates of this difficulty, which is an estimated Lichess rating
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true, value_parser = range)]
    difficulty: Option<RangeInclusive<u32>>,
    /// Sort the rows by difficulty, with the easiest or the hardest first
    #[arg(long, ignore_case = true, value_name = "ORDER")]
    sort: Option<Sort>,
    /// Keep only the first N rows, after any sorting
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    first: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Sort {
    #[value(alias = "difficulty")]
    Easiest,
    Hardest,
}

impl ChoiceFlags {
    pub(crate) fn choice(&self) -> Choice {
        Choice {
            themes: self.theme.clone(),
            length: self.length.clone(),
            difficulty: self.difficulty.clone(),
            order: self.sort.map(|sort| match sort {
                Sort::Easiest => Order::Easiest,
                Sort::Hardest => Order::Hardest,
            }),
            first: self.first,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Worksheet (--format html, printed from a browser)")]
pub(crate) struct SheetFlags {
    /// The title of the worksheet, or of the study in PGN [default: Mate puzzles]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The number of diagrams on each page: 4, 6, 9 or 12
    #[arg(long, value_name = "N", default_value = "6", value_parser = diagrams)]
    per_page: Diagrams,
    /// The size of the paper
    #[arg(long, ignore_case = true, default_value = "a4")]
    paper: PaperSize,
}

#[derive(Clone, Copy, ValueEnum)]
enum PaperSize {
    A4,
    Letter,
}

impl SheetFlags {
    pub(crate) fn sheet(&self) -> Sheet {
        let paper = match self.paper {
            PaperSize::A4 => Paper::A4,
            PaperSize::Letter => Paper::Letter,
        };
        Sheet { title: self.title.clone(), diagrams: self.per_page, paper }
    }
}

fn theme(written: &str) -> Result<Theme, Expected> {
    let name = written.replace([' ', '-', '_'], "");
    Theme::from_name(&name).or_else(|| Theme::from_name(&(name + "Mate"))).ok_or_else(|| {
        expected(format!("one of {}", Vec::from_iter(Theme::ALL.iter().map(|theme| theme.name())).join(", ")))
    })
}

fn range(text: &str) -> Result<RangeInclusive<u32>, Expected> {
    let (least, most) = text.split_once("..").or(text.split_once(['-', '–'])).unwrap_or((text, text));
    let bound = |text: &str, open| if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() };
    let range = bound(least, 0).zip(bound(most, u32::MAX)).map(|(least, most)| least..=most);
    let is_range =
        |range: &RangeInclusive<u32>| !range.is_empty() && text.contains(|c: char| c.is_ascii_digit());
    range.filter(is_range).ok_or_else(|| expected("a number or a range, such as 2, 2-3, 1500- or -1500"))
}

fn diagrams(text: &str) -> Result<Diagrams, Expected> {
    Diagrams::ALL
        .into_iter()
        .find(|diagrams| text.parse() == Ok(diagrams.count()))
        .ok_or_else(|| expected("4, 6, 9 or 12"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_may_be_open_at_either_end() {
        let ranges = ["2", "2-3", "2..3", "1500-", "-1500"].map(|text| range(text).unwrap());
        assert_eq!(ranges, [2..=2, 2..=3, 2..=3, 1500..=u32::MAX, 0..=1500]);
        assert!(["", "-", "3-2", "easy", "1-2-3"].iter().all(|text| range(text).is_err()));
    }

    #[test]
    fn a_theme_is_known_however_it_is_typed() {
        for text in ["backRankMate", "back-rank", " Back Rank Mate"] {
            assert_eq!(theme(text), Ok(Theme::BackRankMate));
        }
        assert!(theme("fork").is_err());
    }
}
