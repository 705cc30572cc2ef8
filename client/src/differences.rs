//! Names the settings in which a command contradicts the run that it would continue.

use std::path::Path;

use serde_json::Value;

use crate::InputError;

/// Such as "search.simulations is 32 there, not 64".
pub(crate) fn between(kept: &Value, asked: &Value) -> Vec<String> {
    let mut found = Vec::new();
    compare("", kept, asked, &mut found);
    found
}

pub(crate) fn refuse(folder: &Path, differences: Vec<String>) -> Result<(), InputError> {
    if differences.is_empty() {
        return Ok(());
    }
    Err(InputError::OtherSettings { folder: folder.into(), differences })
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_difference_is_named_by_its_path() {
        let kept = json!({ "seed": 1, "search": { "simulations": 32 }, "server": null });
        let asked = json!({ "seed": 1, "search": { "simulations": 64 }, "server": "host" });
        assert_eq!(
            between(&kept, &asked),
            ["search.simulations is 32 there, not 64", "server is unset there, not host"]
        );
    }
}
