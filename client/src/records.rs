//! Opens files, folders and standard input as one stream of records.

use std::io;
use std::path::{Path, PathBuf};

use plymill_problems::{Problem, ProblemReader};
use plymill_puzzles::{Puzzle, ReadError, ReadOptions, Reader};
use walkdir::WalkDir;

use crate::InputError;

pub(crate) type Records<T> = Box<dyn Iterator<Item = T> + Send>;

/// What a job's files are read as.
pub(crate) trait Record: Send + Sized + 'static {
    fn in_file(base: &Path, path: &Path, options: &ReadOptions) -> Result<Records<Self>, ReadError>;

    fn in_stdin(options: &ReadOptions) -> Result<Records<Self>, ReadError>;

    /// The one that stands for a file that cannot be read.
    fn of_error(error: ReadError) -> Self;
}

impl Record for Puzzle {
    fn in_file(base: &Path, path: &Path, options: &ReadOptions) -> Result<Records<Self>, ReadError> {
        Ok(Box::new(Reader::open_in(base, path, options)?))
    }

    fn in_stdin(options: &ReadOptions) -> Result<Records<Self>, ReadError> {
        Ok(Box::new(Reader::of_stream("stdin", io::stdin(), options)?))
    }

    fn of_error(error: ReadError) -> Self {
        error.into_record()
    }
}

impl Record for Problem {
    fn in_file(base: &Path, path: &Path, options: &ReadOptions) -> Result<Records<Self>, ReadError> {
        Ok(Box::new(ProblemReader::open_in(base, path, options)?.map(or_its_error)))
    }

    fn in_stdin(options: &ReadOptions) -> Result<Records<Self>, ReadError> {
        Ok(Box::new(ProblemReader::of_stream("stdin", io::stdin(), options)?.map(or_its_error)))
    }

    fn of_error(error: ReadError) -> Self {
        let Puzzle { source, rejection, .. } = error.into_record();
        Self { source, rejection, ..Self::default() }
    }
}

fn or_its_error(read: Result<Problem, ReadError>) -> Problem {
    read.unwrap_or_else(Problem::of_error)
}

/// Fails if an input that is named cannot be read. The paths start from `base`.
pub(crate) fn open<T: Record>(
    base: &Path,
    paths: &[PathBuf],
    options: &ReadOptions,
) -> Result<Records<T>, InputError> {
    let sources = paths.iter().map(|path| open_path(base, path, options)).collect::<Result<Vec<_>, _>>()?;
    Ok(Box::new(sources.into_iter().flatten()))
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn open_path<T: Record>(base: &Path, path: &Path, options: &ReadOptions) -> Result<Records<T>, InputError> {
    let whole = base.join(path);
    let files = if is_stdin(path) {
        return Ok(T::in_stdin(options)?);
    } else if whole.is_dir() {
        files_below(base, path)?
    } else {
        let reader = T::in_file(base, path, options)?;
        if !whole.is_file() {
            return Ok(reader);
        }
        // A plain file is opened again when its turn comes, so that thousands can be named at once.
        vec![path.to_owned()]
    };
    let (base, options) = (base.to_owned(), options.clone());
    Ok(Box::new(files.into_iter().flat_map(move |file| open_late(&base, &file, &options))))
}

/// As [`files_in`], for a folder that starts from `base`. So do the paths that it gives.
pub(crate) fn files_below(base: &Path, folder: &Path) -> Result<Vec<PathBuf>, InputError> {
    let whole = base.join(folder);
    let relative = |file: PathBuf| folder.join(file.strip_prefix(&whole).unwrap_or(&file));
    Ok(files_in(&whole)?.into_iter().map(relative).collect())
}

/// Every file below a folder that is not hidden, by name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, InputError> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let visible = entries
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let paths = visible.map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(InputError::from));
    paths.filter(|path| path.as_ref().map_or(true, |path| path.is_file())).collect()
}

/// By now the job is running, so a file that cannot be read becomes a row.
pub(crate) fn open_late<T: Record>(base: &Path, path: &Path, options: &ReadOptions) -> Records<T> {
    T::in_file(base, path, options).unwrap_or_else(|error| Box::new(std::iter::once(T::of_error(error))))
}
