//! Reads each sheet of an xlsx workbook as CSV, in which a line's number is its row's.

use std::io::{self, BufReader, Read, Seek, Write};
use std::sync::{Arc, Mutex};

use calamine::{DataRef, Reader, SheetType, Xlsx};

use super::archive::Archive;
use super::piped::piped;
use super::{Part, SharedFile, Unreadable};

/// A workbook's strings are held in memory, so it may unpack to only so much: over half a million Lichess rows.
const LARGEST_MIB: u64 = 512;
/// A workbook shrinks about tenfold, and a compression bomb a thousandfold.
const MOST_SHRINKAGE: u64 = 100;
const ALWAYS_ALLOWED_MIB: u64 = 16;
/// As in Excel.
const MOST_COLUMNS: u32 = 16_384;

type Workbook = Xlsx<BufReader<SharedFile>>;

pub(super) fn sheets(archive: Archive) -> Result<Vec<Part>, Unreadable> {
    let mut file = within_limit(archive)?;
    file.rewind()?;
    let workbook = Workbook::new(file)?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names = Vec::from_iter(sheets.map(|sheet| sheet.name.clone()));
    let workbook = Arc::new(Mutex::new(workbook));
    let part = |name: String| {
        let (workbook, sheet) = (workbook.clone(), name.clone());
        let open = move || Ok(piped(workbook, move |workbook, out| write_csv(workbook, &sheet, out))?);
        Part { name, open: Box::new(open) }
    };
    Ok(names.into_iter().map(part).collect())
}

/// It unpacks every file, since the sizes that an archive states may be false.
fn within_limit(mut archive: Archive) -> Result<BufReader<SharedFile>, Unreadable> {
    let mut packed = 0;
    let mut unpacked = 0;
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        packed = member.compressed_size().saturating_add(packed);
        let limit = packed.saturating_mul(MOST_SHRINKAGE).clamp(ALWAYS_ALLOWED_MIB << 20, LARGEST_MIB << 20);
        unpacked += io::copy(&mut member.take(limit + 1 - unpacked), &mut io::sink())?;
        if unpacked > limit {
            return Err(Unreadable::TooLarge(format!(
                "the workbook unpacks to more than {LARGEST_MIB} MiB or {MOST_SHRINKAGE} times its size; save it as CSV"
            )));
        }
    }
    Ok(archive.into_inner())
}

fn write_csv(workbook: &mut Workbook, sheet: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(io::Error::other)?;
    let mut out = csv::WriterBuilder::new().flexible(true).from_writer(out);
    // It keeps its width, so that every row is as wide as the header.
    let mut row = vec![String::new()];
    let mut number = 0;
    while let Some(cell) = cells.next_cell().map_err(io::Error::other)? {
        let (row_number, column) = cell.get_position();
        let Some(text) = text_of(cell.get_value()).filter(|_| column < MOST_COLUMNS) else { continue };
        while number < row_number {
            out.write_record(row.iter_mut().map(std::mem::take))?;
            number += 1;
        }
        row.resize(row.len().max(column as usize + 1), String::new());
        row[column as usize] = text;
    }
    out.write_record(row)?;
    out.flush()
}

fn text_of(value: &DataRef) -> Option<String> {
    let on_one_line = |text: &str| text.replace(['\r', '\n'], " ");
    Some(match value {
        DataRef::Empty => return None,
        DataRef::SharedString(text) => on_one_line(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => on_one_line(text),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (.., hour, minute, second, _) if moment.as_f64() < 1.0 => {
                format!("{hour:02}:{minute:02}:{second:02}")
            }
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
    })
}
