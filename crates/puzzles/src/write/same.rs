//! Writes the input's own records, as they were written, under its header.

use std::io::{self, Write};

use super::unwritable;
use crate::original::BYTE_ORDER_MARK;
use crate::{Original, Syntax};

#[derive(Default)]
pub(super) struct Same {
    /// The last record that has come, without its text.
    last: Option<Original>,
    has_records: bool,
    lacks_line_ending: bool,
    /// In JSON, the list has an element already.
    needs_comma: bool,
}

impl Same {
    /// Writes what belongs to the file and not to the record, which may then be left out.
    pub(super) fn pass(&mut self, out: &mut impl Write, original: &Original, source: &str) -> io::Result<()> {
        if original.syntax != Syntax::Json {
            self.finish(out)?;
        }
        match &self.last {
            None => self.put(out, &original.header, original.syntax)?,
            Some(last) if last.is_like(original) => {}
            // Tables that were joined have a header in the middle.
            Some(last) if (last.syntax, original.syntax) == (Syntax::Table, Syntax::Table) => {
                self.put(out, original.heading(), Syntax::Table)?
            }
            Some(last) => {
                let (name, others) = (original.syntax.name(), last.syntax.name());
                return Err(unwritable(format!(
                    "--format same needs inputs of one format, but {source} is {name}, and starts otherwise than {others} before it"
                )));
            }
        }
        self.put(out, &original.before, original.syntax)?;
        self.needs_comma &= original.before.is_empty();
        if self
            .last
            .as_ref()
            .is_none_or(|last| (&last.header, &last.footer) != (&original.header, &original.footer))
        {
            self.last = Some(Original { before: Vec::new(), text: Vec::new(), ..original.clone() });
        }
        Ok(())
    }

    /// After [`pass`](Self::pass).
    pub(super) fn write(&mut self, out: &mut impl Write, original: &Original) -> io::Result<()> {
        match original.syntax {
            Syntax::Json if std::mem::replace(&mut self.needs_comma, true) => {
                let indent = original.header.rsplit(|byte| b"[\n".contains(byte)).next().unwrap_or_default();
                out.write_all(&[b",", original.line_ending(), indent].concat())?
            }
            // Only a file's first problem may lack it.
            Syntax::Olive if self.has_records && !original.text.starts_with(b"---") => {
                self.put(out, b"---\n", Syntax::Olive)?
            }
            _ => {}
        }
        self.has_records = true;
        self.put(out, &original.text, original.syntax)
    }

    /// Also after each of several files, unless their records share one list.
    pub(super) fn finish(&mut self, out: &mut impl Write) -> io::Result<()> {
        let Some(Original { footer, syntax, .. }) = &mut self.last else { return Ok(()) };
        let (footer, syntax) = (std::mem::take(footer), *syntax);
        self.put(out, &footer, syntax)
    }

    /// The last line of a file may have no ending, and another file may follow it.
    fn put(&mut self, out: &mut impl Write, bytes: &[u8], syntax: Syntax) -> io::Result<()> {
        let Some(last) = bytes.last() else { return Ok(()) };
        let is_open = syntax != Syntax::Json && bytes != BYTE_ORDER_MARK && !b"\r\n".contains(last);
        if std::mem::replace(&mut self.lacks_line_ending, is_open) {
            out.write_all(b"\n")?;
        }
        out.write_all(bytes)
    }
}
