//! Reads a TOML file of settings, and lays it over others.

use std::path::Path;

use plymill_pawnwars::ImpossibleSetting;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::de::DeTable;
use toml::{Table, Value};

use crate::exit::Exit;
use crate::text_file;

/// What the file leaves out stays as it is in `base`.
pub(crate) fn apply<S: Serialize + DeserializeOwned>(
    path: &Path,
    base: &S,
    validate: fn(&S) -> Result<(), ImpossibleSetting>,
) -> Result<S, Exit> {
    let text = text_file::read(path)?;
    // Only the text knows the line of a wrong name or type.
    parse::<S>(path, &text)?;
    let mut table = Table::try_from(base).map_err(|error| Exit::of_file(path, error))?;
    overlay(&mut table, parse(path, &text)?);
    let settings: S = table.try_into().map_err(|error| Exit::of_file(path, error))?;
    if let Err(error) = validate(&settings) {
        let cause = error.to_string();
        let at = DeTable::parse(&text).ok().and_then(|table| named_in(table.get_ref(), &cause));
        return Err(refuse(path, &text, at, &cause));
    }
    Ok(settings)
}

pub(crate) fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Exit> {
    toml::from_str(text)
        .map_err(|error| refuse(path, text, error.span().map(|span| span.start), error.message()))
}

fn refuse(path: &Path, text: &str, at: Option<usize>, cause: &str) -> Exit {
    match at.and_then(|at| text.get(..at)) {
        Some(before) => text_file::refuse_line(path, before.split('\n').count(), cause),
        None => Exit::of_file(path, cause),
    }
}

fn overlay(base: &mut Table, top: Table) {
    for (name, value) in top {
        match (base.get_mut(&name), value) {
            (Some(Value::Table(base)), Value::Table(top)) => overlay(base, top),
            (_, value) => drop(base.insert(name, value)),
        }
    }
}

/// Where the setting stands that a message names.
fn named_in(table: &DeTable, message: &str) -> Option<usize> {
    let mut named = table.iter().filter(|(name, _)| message.contains(name.get_ref().as_ref()));
    named.find_map(|(name, value)| match value.get_ref().as_table() {
        Some(inner) => named_in(inner, message),
        None => Some(name.span().start),
    })
}
