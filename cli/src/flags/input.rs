//! The flags that say how to read puzzle files.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;
use plymill_puzzles::{ColumnChoices, InputFormat, ReadOptions};

use super::values;

#[derive(Args)]
#[command(next_help_heading = "Input (a COLUMN is a name, a number from 1, or \"none\")")]
pub(crate) struct InputFlags {
    /// The format of the input [default: recognised from its first lines]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = format_parser())]
    input_format: Option<InputFormat>,
    /// The text encoding of the input, such as latin1 or windows-1251 [default: UTF-8, or what a byte order
    /// mark says]
    #[arg(long, value_name = "LABEL", value_parser = values::encoding)]
    encoding: Option<&'static Encoding>,
    /// Take the first move of each stored solution as the opponent's, which leads to the position to solve
    #[arg(long)]
    opponent_first: bool,
    /// The column of a table that holds the positions
    #[arg(long, value_name = "COLUMN")]
    fen_column: Option<String>,
    /// The column that holds the puzzles' ids
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// The column that holds the claimed length of each mate, such as 2, #2 or "mate in two"
    #[arg(long, alias = "mate-column", value_name = "COLUMN")]
    claim_column: Option<String>,
    /// The column that holds the solutions, in SAN or UCI
    #[arg(long, alias = "moves-column", value_name = "COLUMN")]
    solution_column: Option<String>,
}

fn format_parser() -> impl TypedValueParser<Value = InputFormat> {
    PossibleValuesParser::new(InputFormat::NAMES.map(|(name, _)| name)).try_map(|given| {
        InputFormat::NAMES
            .into_iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&given))
            .map(|(_, format)| format)
            .ok_or("unknown")
    })
}

impl InputFlags {
    pub(crate) fn options(&self) -> ReadOptions {
        let [fen, id, claim, solution] =
            [&self.fen_column, &self.id_column, &self.claim_column, &self.solution_column].map(Clone::clone);
        ReadOptions {
            format: self.input_format,
            encoding: self.encoding,
            columns: ColumnChoices { fen, id, claim, solution },
            opponent_first: self.opponent_first,
            ..ReadOptions::default()
        }
    }
}
