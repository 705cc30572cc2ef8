//! Prints a listing as text or as JSON. Both come from one value, so they have the same fields.

use clap::Args;
use serde_json::{Map, Value};

use crate::exit::{Exit, print};

#[derive(Args)]
pub(crate) struct Listing {
    /// Print JSON instead of text, with the same fields
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Listing {
    /// Prints an array as a table, and an object one field to a line.
    pub(crate) fn print(&self, value: &Value) -> Result<(), Exit> {
        if self.json {
            return print(format_args!("{value:#}"));
        }
        let lines = match value {
            Value::Object(fields) => record(fields),
            Value::Array(rows) => table(rows),
            _ => vec![cell(value)],
        };
        lines.iter().try_for_each(print)
    }
}

fn record(fields: &Map<String, Value>) -> Vec<String> {
    let width = fields.keys().map(String::len).max().unwrap_or(0);
    let field = |(name, value): (&String, &Value)| match value {
        Value::Array(rows) if rows.first().is_some_and(Value::is_object) => nested(name, table(rows)),
        Value::Object(fields) if !fields.is_empty() => nested(name, record(fields)),
        _ => vec![format!("{name:width$}  {}", cell(value))],
    };
    fields.iter().flat_map(field).collect()
}

fn nested(name: &str, lines: Vec<String>) -> Vec<String> {
    std::iter::once(name.to_owned()).chain(lines.into_iter().map(|line| format!("  {line}"))).collect()
}

fn table(rows: &[Value]) -> Vec<String> {
    let Some(Value::Object(first)) = rows.first() else { return vec!["none".into()] };
    let mut cells: Vec<Vec<String>> = vec![first.keys().cloned().collect()];
    cells.extend(rows.iter().map(|row| first.keys().map(|name| cell(&row[name])).collect()));
    let width = |column: usize| cells.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..first.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let padded: Vec<String> =
            row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        padded.join("  ").trim_end().to_owned()
    };
    cells.iter().map(line).collect()
}

fn cell(value: &Value) -> String {
    match value {
        // Titles and names come from other users, and must not steer the terminal.
        Value::String(text) => text.replace(char::is_control, "\u{fffd}"),
        Value::Array(items) if !items.is_empty() => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        Value::Null | Value::Array(_) | Value::Object(_) => "-".into(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}
