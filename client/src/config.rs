//! Reads a TOML file of settings, and lays it over others.

use std::path::Path;

use plymill_pawnwars::ImpossibleSetting;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::de::DeTable;
use toml::{Table, Value};

use crate::{InputError, text_file};

/// What the file leaves out stays as it is in `base`.
pub fn apply<S: Serialize + DeserializeOwned>(
    path: &Path,
    base: &S,
    validate: fn(&S) -> Result<(), ImpossibleSetting>,
) -> Result<S, InputError> {
    let text = text_file::read(path)?;
    // Only the text knows the line of a wrong name or type.
    parse::<S>(path, &text)?;
    let mut table = Table::try_from(base).map_err(|error| InputError::of_file(path, error))?;
    overlay(&mut table, parse(path, &text)?);
    let settings: S = table.try_into().map_err(|error| InputError::of_file(path, error))?;
    if let Err(error) = validate(&settings) {
        let at = DeTable::parse(&text).ok().and_then(|table| place_of(table.get_ref(), error.path()));
        return Err(refuse(path, &text, at, &error.to_string()));
    }
    Ok(settings)
}

pub(crate) fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, InputError> {
    toml::from_str(text)
        .map_err(|error| refuse(path, text, error.span().map(|span| span.start), error.message()))
}

fn refuse(path: &Path, text: &str, at: Option<usize>, cause: &str) -> InputError {
    match at.and_then(|at| text.get(..at)) {
        Some(before) => InputError::of_line(path, before.split('\n').count(), cause),
        None => InputError::of_file(path, cause),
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

/// The offset of the setting that these keys lead to, if the file has it.
fn place_of(table: &DeTable, keys: &[&str]) -> Option<usize> {
    let (first, rest) = keys.split_first()?;
    let (key, value) = table.iter().find(|(key, _)| key.get_ref() == first)?;
    if rest.is_empty() { Some(key.span().start) } else { place_of(value.get_ref().as_table()?, rest) }
}

#[cfg(test)]
mod tests {
    use plymill_net::Architecture;
    use plymill_train::Settings;

    use super::*;

    fn applied(text: &str) -> Result<Settings, InputError> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        apply(file.path(), &Settings::recipe(Architecture::default()), Settings::validate)
    }

    #[test]
    fn what_a_file_leaves_out_stays() {
        let mut expected = Settings::recipe(Architecture::default());
        expected.selfplay.search.simulations = 7;
        assert_eq!(applied("[selfplay.search]\nsimulations = 7\n").unwrap(), expected);
    }

    #[test]
    fn an_impossible_setting_is_blamed_on_its_own_line_among_others_of_its_name() {
        for (text, wrong) in [
            ("[evaluation]\nsimulations = 5\n[selfplay.search]\nsimulations = 0\n", 4),
            ("[evaluation]\nsimulations = 0\n[selfplay.search]\nsimulations = 5\n", 2),
            ("\n\nselfplay.search.simulations = 0\n", 3),
            ("[learning]\nspeed = 1\n", 2),
        ] {
            let error = applied(text).unwrap_err();
            assert!(matches!(error, InputError::Line { line, .. } if line == wrong), "{error}");
        }
    }
}
