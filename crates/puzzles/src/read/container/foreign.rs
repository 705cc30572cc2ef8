//! The kinds of file that people bring and Plymill does not read, so that each is refused by name.

use std::path::Path;

use super::Unreadable;

#[derive(Debug)]
pub(in crate::read) struct Foreign {
    pub name: &'static str,
    pub advice: &'static str,
    sign: Sign,
}

#[derive(Debug)]
enum Sign {
    /// Bytes at an offset.
    Magic(usize, &'static [u8]),
    Extensions(&'static [&'static str]),
    /// A file that only this kind of zip archive has.
    Member(&'static str),
}

const fn foreign(name: &'static str, advice: &'static str, sign: Sign) -> Foreign {
    Foreign { name, advice, sign }
}

const TO_CSV: &str = "convert it to CSV or JSON Lines";
const TO_XLSX: &str = "save it as CSV, or as xlsx without a password";
const TO_PGN: &str = "export its games as PGN";
const TO_TEXT: &str = "save it as plain text";
const UNPACK: &str = "unpack it first";

static KINDS: [Foreign; 17] = [
    foreign("a Parquet file", TO_CSV, Sign::Magic(0, b"PAR1\x15")),
    foreign("a Parquet file", TO_CSV, Sign::Extensions(&["parquet"])),
    foreign("an Arrow or Feather file", TO_CSV, Sign::Magic(0, b"ARROW1\0")),
    foreign("an SQLite database", TO_CSV, Sign::Magic(0, b"SQLite format 3")),
    foreign(
        "a ChessBase database",
        TO_PGN,
        Sign::Extensions(&["cbh", "cbg", "cbv", "cbz", "cbf", "cbone", "2cbh", "2cbg"]),
    ),
    foreign("a Scid database", TO_PGN, Sign::Extensions(&["si3", "sg3", "si4", "sg4", "si5", "sg5"])),
    foreign("an xls, doc or encrypted Office file", TO_XLSX, Sign::Magic(0, b"\xd0\xcf\x11\xe0")),
    foreign("a binary Excel workbook (xlsb)", TO_XLSX, Sign::Member("xl/workbook.bin")),
    foreign(
        "an OpenDocument file (ods or odt)",
        "save it as xlsx, CSV or plain text",
        Sign::Member("content.xml"),
    ),
    foreign(
        "a Numbers or Pages document",
        "export it as xlsx, CSV or plain text",
        Sign::Member("Index/Document.iwa"),
    ),
    foreign("a Word document", TO_TEXT, Sign::Member("word/document.xml")),
    foreign("a PDF document", TO_TEXT, Sign::Magic(0, b"%PDF-")),
    foreign("a 7-Zip archive", UNPACK, Sign::Magic(0, b"7z\xbc\xaf")),
    foreign("a RAR archive", UNPACK, Sign::Magic(0, b"Rar!\x1a")),
    foreign("an xz archive", UNPACK, Sign::Magic(0, b"\xfd7zXZ")),
    foreign("a tar archive", UNPACK, Sign::Magic(257, b"ustar")),
    foreign("an archive or workbook inside another", "unpack the outer one", Sign::Magic(0, b"PK\x03\x04")),
];

pub(super) fn refuse(start: &[u8], path: &Path) -> Result<(), Unreadable> {
    let extension = path.extension().unwrap_or_default();
    refuse_if(|sign| match sign {
        Sign::Magic(at, magic) => start.get(*at..).is_some_and(|rest| rest.starts_with(magic)),
        Sign::Extensions(all) => all.iter().any(|own| extension.eq_ignore_ascii_case(own)),
        Sign::Member(_) => false,
    })
}

pub(super) fn refuse_archive(has_member: impl Fn(&str) -> bool) -> Result<(), Unreadable> {
    refuse_if(|sign| matches!(sign, Sign::Member(name) if has_member(name)))
}

fn refuse_if(shows: impl Fn(&Sign) -> bool) -> Result<(), Unreadable> {
    KINDS.iter().find(|kind| shows(&kind.sign)).map_or(Ok(()), |kind| Err(Unreadable::Foreign(kind)))
}
