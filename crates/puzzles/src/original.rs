//! A record as its input has it, so that it can be handed back unchanged.

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Records of one syntax can stand in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// FEN and EPD lines, and positions among other text.
    Lines,
    Table,
    Pgn,
    Olive,
    JsonLines,
    /// A list of records.
    Json,
}

/// The input's own bytes if it is in UTF-8 or was read as that, and otherwise UTF-8.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Original {
    pub syntax: Syntax,
    /// What a file with this record starts with: a byte order mark, a table's header, the opening of a list.
    pub header: Vec<u8>,
    /// What stands after the record before it and belongs to neither, such as a heading.
    pub before: Vec<u8>,
    /// With its line ending.
    pub text: Vec<u8>,
    /// What closes its list in JSON, or else the comments that end its file.
    pub footer: Vec<u8>,
}

impl Syntax {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Lines => "EPD or text",
            Self::Table => "a table",
            Self::Pgn => "PGN",
            Self::Olive => "Olive",
            Self::JsonLines => "JSON Lines",
            Self::Json => "JSON",
        }
    }
}

impl Original {
    pub(crate) fn new(syntax: Syntax, text: Vec<u8>) -> Self {
        Self { syntax, header: Vec::new(), before: Vec::new(), text, footer: Vec::new() }
    }

    /// Whether the two records could stand under one header.
    pub fn is_like(&self, other: &Self) -> bool {
        self.syntax == other.syntax && self.heading().trim_ascii() == other.heading().trim_ascii()
    }

    /// As in its header.
    pub(crate) fn line_ending(&self) -> &'static [u8] {
        if self.header.contains(&b'\r') { b"\r\n" } else { b"\n" }
    }

    /// The header without its byte order mark.
    pub(crate) fn heading(&self) -> &[u8] {
        self.header.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.header)
    }
}
