//! Reads a YAML document as a flat list of values, within limits.

use saphyr_parser::{Event, Parser};

const DEEPEST_NESTING: usize = 16;
const MOST_VALUES: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub(super) enum YamlError {
    #[error("line {line} is not YAML: {cause:.80}")]
    Syntax { line: u64, cause: String },
    #[error("YAML aliases are not supported")]
    Alias,
    #[error("it is nested more than {DEEPEST_NESTING} deep")]
    TooDeep,
    #[error("it has more than {MOST_VALUES} values")]
    TooManyValues,
}

enum Collection {
    /// With the key that awaits its value.
    Mapping {
        key: Option<String>,
    },
    Sequence,
}

impl Collection {
    fn key(&self) -> Option<&str> {
        match self {
            Self::Mapping { key } => key.as_deref(),
            Self::Sequence => None,
        }
    }
}

/// Every value with the keys that lead to it, such as `algebraic.white`.
pub struct Document(pub Vec<(String, String)>);

impl Document {
    /// Nothing is expanded, so a document takes no more memory than its text.
    pub(super) fn parse(text: &str, first_line: u64) -> Result<Self, YamlError> {
        let mut values = Vec::new();
        let mut open = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, _) = event.map_err(|error| YamlError::Syntax {
                line: first_line + error.marker().line() as u64 - 1,
                cause: error.info().to_owned(),
            })?;
            match event {
                Event::Alias(_) => return Err(YamlError::Alias),
                _ if open.len() > DEEPEST_NESTING => return Err(YamlError::TooDeep),
                _ if values.len() > MOST_VALUES => return Err(YamlError::TooManyValues),
                Event::MappingStart(..) => open.push(Collection::Mapping { key: None }),
                Event::SequenceStart(..) => open.push(Collection::Sequence),
                Event::Scalar(text, ..)
                    if let Some(Collection::Mapping { key: key @ None }) = open.last_mut() =>
                {
                    *key = Some(format!("{:.40}", text.to_lowercase()));
                }
                event @ (Event::Scalar(..) | Event::MappingEnd | Event::SequenceEnd) => {
                    if let Event::Scalar(value, ..) = event {
                        let keys: Vec<_> = open.iter().filter_map(Collection::key).collect();
                        values.push((keys.join("."), value.trim().to_owned()));
                    } else {
                        open.pop();
                    }
                    if let Some(Collection::Mapping { key }) = open.last_mut() {
                        *key = None;
                    }
                }
                _ => {}
            }
        }
        values.retain(|(_, value)| !matches!(value.as_str(), "" | "~"));
        Ok(Self(values))
    }

    pub fn all<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |value| value.0 == path).map(|value| value.1.as_str())
    }
}
