//! Names the settings in which a command contradicts the run that it would continue.

use std::path::Path;

use serde_json::Value;

use crate::exit::Exit;

/// Such as "search.simulations is 32 there, not 64".
pub(crate) fn between(kept: &Value, asked: &Value) -> Vec<String> {
    let mut found = Vec::new();
    compare("", kept, asked, &mut found);
    found
}

pub(crate) fn refuse(folder: &Path, differences: &[String]) -> Result<(), Exit> {
    if differences.is_empty() {
        return Ok(());
    }
    let (folder, list) = (folder.display(), differences.join("\n  "));
    Err(Exit::Usage(format!(
        "{folder} holds a run with other settings:\n  {list}\nLeave these out to continue it, or choose another --out."
    )))
}

fn compare(name: &str, kept: &Value, asked: &Value, found: &mut Vec<String>) {
    let word = |value: &Value| match value {
        Value::Null => "unset".to_owned(),
        Value::Object(_) => "set".to_owned(),
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    };
    match (kept, asked) {
        (Value::Object(fields), Value::Object(_)) => {
            for (field, kept) in fields {
                compare(format!("{name}.{field}").trim_start_matches('.'), kept, &asked[field], found);
            }
        }
        _ if kept != asked => found.push(format!("{name} is {} there, not {}", word(kept), word(asked))),
        _ => {}
    }
}
