//! Zip archives, workbooks and bzip2.

use std::io::{Cursor, Write};

use plymill_puzzles::Reader;
use zip::write::SimpleFileOptions;

use crate::pgn::MORPHY;
use crate::{BACK_RANK, assert_invalid, assert_skipped, claims, read, read_file, tag};

pub(crate) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, SimpleFileOptions::default().compression_level(Some(3))).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The least that is a workbook. Each sheet is the XML of its rows, in which string 0 is a position.
pub(crate) fn workbook(sheets: &[&[u8]]) -> Vec<u8> {
    let each = |entry: fn(usize) -> String| (1..=sheets.len()).map(entry).collect::<String>();
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let names = each(|n| format!(r#"<sheet name="Week {n}" sheetId="{n}" r:id="r{n}"/>"#));
    let links =
        each(|n| format!(r#"<Relationship Id="r{n}" Type="KIND/worksheet" Target="worksheets/{n}.xml"/>"#));
    let root = format!(r#"<Relationship Id="r" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>"#);
    let mut files = Vec::from(
        [
            ("_rels/.rels", format!("<Relationships>{root}</Relationships>")),
            ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{kind}"><sheets>{names}</sheets></workbook>"#)),
            (
                "xl/_rels/workbook.xml.rels",
                format!("<Relationships>{}</Relationships>", links.replace("KIND", kind)),
            ),
            ("xl/sharedStrings.xml", format!("<sst><si><t>{MORPHY}</t></si></sst>")),
        ]
        .map(|(name, text)| (name.to_owned(), text.into_bytes())),
    );
    for (number, rows) in (1..).zip(sheets) {
        let xml = [b"<worksheet><sheetData>", *rows, b"</sheetData></worksheet>"].concat();
        files.push((format!("xl/worksheets/{number}.xml"), xml));
    }
    zip(&Vec::from_iter(files.iter().map(|(name, content)| (name.as_str(), content.as_slice()))))
}

pub(crate) const SHEET: &str = r#"<row r="1"><c r="A1" t="str"><v>Homework</v></c></row>
<row r="3"><c r="B3" t="str"><v>Mate in</v></c><c r="C3" t="str"><v>FEN</v></c><c r="D3" t="str"><v>Note</v></c></row>
<row r="4"><c r="B4"><v>2</v></c><c r="C4" t="s"><v>0</v></c><c r="D4" t="str"><v>a, "b"&#10;c</v></c></row>
<row r="9"><c r="B9"><v>3.0</v></c><c r="C9" t="s"><v>0</v></c></row>"#;

#[test]
fn bzip2_is_read_to_its_last_member() {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    writeln!(encoder, "{BACK_RANK} dm 1;").unwrap();
    assert_eq!(claims(&read_file("a.bz2", encoder.finish().unwrap().repeat(2)).unwrap()), [Some(1); 2]);
}

#[test]
fn an_archive_is_read_like_a_folder_from_a_file_or_a_stream() {
    let epd = format!("{BACK_RANK} dm 1;");
    let pgn = format!("[Event \"#2\"]\n[FEN \"{MORPHY}\"]\n");
    let inner = zip(&[("a.epd", epd.as_bytes())]);
    let archive = zip(&[
        ("b/two.pgn", pgn.as_bytes()),
        ("a.epd", epd.as_bytes()),
        ("__MACOSX/b/two.pgn", b"\0"),
        (".hidden", epd.as_bytes()),
        ("c.txt", b"Read me"),
        ("d.zip", &inner),
    ]);
    let puzzles = read(&archive);
    let sources = Vec::from_iter(puzzles.iter().map(|puzzle| &*puzzle.source));
    assert_eq!(sources, ["in/a.epd:1", "in/b/two.pgn:1", "in/c.txt", "in/d.zip"]);
    assert_eq!(claims(&puzzles[..2]), [Some(1), Some(2)]);
    assert_skipped(&puzzles[3], "inside another");
    let streamed = Reader::of_stream("in", Cursor::new(archive), &Default::default()).unwrap();
    assert_eq!(Vec::from_iter(streamed.take(2)), puzzles[..2]);
    assert_eq!(read(inner)[0].source, "in:1");
    let document = read_file("a.docx", zip(&[("word/document.xml", b"")])).unwrap_err();
    assert!(document.to_string().contains("a Word document"), "{document}");
}

#[test]
fn a_damaged_file_of_an_archive_is_told() {
    let text: String = (0..9000).map(|number| format!("{BACK_RANK} id \"{number}\";\n")).collect();
    let mut archive = zip(&[("a.epd", text.as_bytes())]);
    let middle = archive.len() / 2;
    archive[middle] ^= 0xff;
    assert_invalid(read(archive).last().unwrap(), "cannot be read from here on");
}

#[test]
fn the_files_of_an_archive_share_the_limit_on_input_without_a_record() {
    let empty = "\n".repeat(400_000);
    let names = Vec::from_iter((0..50).map(|number| format!("{number}.epd")));
    let puzzles = read(zip(&Vec::from_iter(names.iter().map(|name| (name.as_str(), empty.as_bytes())))));
    assert_eq!(puzzles.len(), 1);
    assert_invalid(&puzzles[0], "too long without a record");
}

#[test]
fn each_sheet_is_a_table_whose_lines_are_its_rows() {
    let puzzles = read(workbook(&[SHEET.as_bytes(), b"", SHEET.as_bytes()]));
    let sources = Vec::from_iter(puzzles.iter().map(|puzzle| &*puzzle.source));
    assert_eq!(sources, ["in/Week 1:4", "in/Week 1:9", "in/Week 3:4", "in/Week 3:9"]);
    assert_eq!(
        (claims(&puzzles[..2]), tag(&puzzles[0], "Note")),
        (vec![Some(2), Some(3)], Some("a, \"b\" c"))
    );
}

#[test]
fn a_workbook_that_is_a_compression_bomb_is_refused() {
    let error = read_file("a.xlsx", workbook(&[&vec![b' '; 17 << 20]])).unwrap_err();
    assert!(error.to_string().contains("100 times its size"), "{error}");
}
