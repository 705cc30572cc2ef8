//! Why a write failed, and to which path.

use std::error::Error;
use std::fmt::{self, Display, Formatter};
use std::io::{self, ErrorKind};
use std::iter;
use std::path::{Path, PathBuf};

/// A quota, or a limit on the size of files, is a full disk to whoever meets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Full {
    Disk,
    Quota,
    FileSize,
}

impl Full {
    pub fn of(error: &io::Error) -> Option<Self> {
        match error.kind() {
            ErrorKind::StorageFull => Some(Self::Disk),
            ErrorKind::QuotaExceeded => Some(Self::Quota),
            ErrorKind::FileTooLarge => Some(Self::FileSize),
            _ => None,
        }
    }
}

impl Display for Full {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Disk => "the disk is full",
            Self::Quota => "the disk is full (the quota is used up)",
            Self::FileSize => "the disk is full (a file may grow no larger)",
        })
    }
}

#[derive(Debug)]
struct AtPath {
    path: PathBuf,
    cause: io::Error,
}

impl AtPath {
    /// An encoder may have wrapped it in errors of its own.
    fn within(error: &io::Error) -> Option<&Self> {
        // The `source` of an `io::Error` passes over the error that it holds.
        let mut chain =
            iter::successors(Some(error as &dyn Error), |&error| match error.downcast_ref::<io::Error>() {
                Some(error) => error.get_ref().map(|held| held as &dyn Error),
                None => error.source(),
            });
        chain.find_map(|error| error.downcast_ref())
    }
}

impl Display for AtPath {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), explain(&self.cause))
    }
}

impl Error for AtPath {}

/// The same kind of error, which now remembers the path that was being written.
pub fn at_path(path: &Path, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), AtPath { path: path.into(), cause })
}

/// The path that was given to [`at_path`].
pub fn path_in(error: &io::Error) -> Option<&Path> {
    AtPath::within(error).map(|found| found.path.as_path())
}

/// The cause for a message, without a path from [`at_path`]. A full disk always has the same words.
pub fn explain(error: &io::Error) -> String {
    let error = AtPath::within(error).map_or(error, |found| &found.cause);
    Full::of(error)
        .map_or_else(|| error.to_string(), |full| format!("{full}; free some space and start again"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_and_the_cause_are_found_inside_other_errors() {
        let full = io::Error::new(ErrorKind::StorageFull, "a library's words");
        let wrapped = io::Error::other(io::Error::other(at_path(Path::new("rows.csv"), full)));
        assert_eq!(path_in(&wrapped), Some(Path::new("rows.csv")));
        assert_eq!(explain(&wrapped), "the disk is full; free some space and start again");
    }
}
