//! Reads a zip archive as a folder: every file that is not hidden, in order of name.

use std::io::{self, BufReader};
use std::path::Path;
use std::sync::{Arc, Mutex};

use zip::ZipArchive;

use super::piped::piped;
use super::{Part, Peeked, SharedFile, Unreadable, foreign, text_of, workbook};

pub(super) type Archive = ZipArchive<BufReader<SharedFile>>;

pub(super) fn parts(file: SharedFile) -> Result<Vec<Part>, Unreadable> {
    let archive = ZipArchive::new(BufReader::new(file))?;
    let has_member = |name: &str| archive.index_for_name(name).is_some();
    foreign::refuse_archive(has_member)?;
    if has_member("xl/workbook.xml") {
        return workbook::sheets(archive);
    }
    let mut members = Vec::new();
    for (index, name) in archive.file_names().enumerate() {
        let name = name?;
        let is_hidden =
            name.split('/').any(|step| step.starts_with('.') && step != "." || step == "__MACOSX");
        members.extend((!is_hidden && !name.ends_with('/')).then(|| (name.into_owned(), index)));
    }
    members.sort();
    let archive = Arc::new(Mutex::new(archive));
    let part = |(name, index): (String, usize)| {
        let archive = archive.clone();
        let path = Path::new(&name).to_owned();
        let open = move || {
            let bytes =
                piped(archive, move |archive, out| io::copy(&mut archive.by_index(index)?, out).map(drop))?;
            text_of(Peeked::new(bytes)?, &path)
        };
        Part { name, open: Box::new(open) }
    };
    Ok(members.into_iter().map(part).collect())
}
