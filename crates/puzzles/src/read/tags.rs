//! The names of a record's tags and columns.

use std::collections::{HashMap, HashSet};

/// So few names are quicker to compare than to hash.
const FEW: usize = 32;

/// Renames the second `note` to `note_2`, and so on.
pub fn make_unique<'a>(names: impl IntoIterator<Item = &'a mut String>) {
    let names = Vec::from_iter(names);
    if names.len() <= FEW && (1..names.len()).all(|at| !names[..at].contains(&names[at])) {
        return;
    }
    let mut taken = HashSet::new();
    let mut repeats = HashMap::new();
    for name in names {
        let mut unique = name.clone();
        while !taken.insert(unique.clone()) {
            let count = repeats.entry(name.clone()).or_insert(1);
            *count += 1;
            unique = format!("{name}_{count}");
        }
        *name = unique;
    }
}

/// A name without letter case, spaces or punctuation.
pub(super) fn plain_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The value of the tag of this name, in any letter case, unless it is empty or a question mark.
pub fn known_value<'a>(tags: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let found = tags.iter().find(|tag| tag.0.eq_ignore_ascii_case(name));
    found.map(|tag| tag.1.trim()).filter(|value| !matches!(*value, "" | "?"))
}
