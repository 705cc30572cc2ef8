//! The texts of one input: the file itself, the files of an archive, or the sheets of a workbook.

use std::io::Read;
use std::path::Path;

use super::container::{self, Part};
use super::records::Records;
use super::text::Idle;
use super::{ReadError, ReadOptions, Unreadable};

/// An input with only one text is refused if that cannot be read. Among several, each gives its own error.
pub struct Texts {
    name: String,
    options: ReadOptions,
    /// Whether a line gives a position in some way that only the caller knows. Its text is then prose.
    starts_position: fn(&str) -> bool,
    only: Option<Records>,
    parts: std::vec::IntoIter<Part>,
    idle: Idle,
}

impl Texts {
    pub fn open_in(
        base: &Path,
        path: &Path,
        options: &ReadOptions,
        starts_position: fn(&str) -> bool,
    ) -> Result<Self, ReadError> {
        Self::new(path.display().to_string(), container::of_file(&base.join(path)), options, starts_position)
    }

    pub fn of_stream(
        name: &str,
        stream: impl Read + Send + 'static,
        options: &ReadOptions,
        starts_position: fn(&str) -> bool,
    ) -> Result<Self, ReadError> {
        Self::new(name.into(), container::of_stream(Box::new(stream)), options, starts_position)
    }

    fn new(
        name: String,
        parts: Result<Vec<Part>, Unreadable>,
        options: &ReadOptions,
        starts_position: fn(&str) -> bool,
    ) -> Result<Self, ReadError> {
        let mut parts = parts.map_err(|cause| ReadError::new(name.clone(), cause))?.into_iter();
        let idle = Idle::default();
        let only = if parts.len() == 1 { parts.next() } else { None };
        let only = only
            .map(|part| Records::open(name.clone(), part, options, &idle, starts_position))
            .transpose()?;
        Ok(Self { name, options: options.clone(), starts_position, only, parts, idle })
    }
}

impl Iterator for Texts {
    type Item = Result<Records, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.only.take().map(Ok).or_else(|| {
            let part = self.parts.next().filter(|_| !self.idle.is_over())?;
            Some(Records::open(
                part.name_in(&self.name),
                part,
                &self.options,
                &self.idle,
                self.starts_position,
            ))
        })
    }
}
