//! How a page is laid out as a worksheet.

/// In millimetres.
const MARGIN: f32 = 12.0;
/// The title and the line for a name.
const HEAD: f32 = 16.0;
const GAP: f32 = 6.0;
/// Above and below a board: the caption, the task, and at least one line for the answer.
const TEXT: f32 = 19.5;

#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub title: Option<String>,
    pub diagrams: Diagrams,
    pub paper: Paper,
}

/// On each page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Diagrams {
    Four,
    #[default]
    Six,
    Nine,
    Twelve,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paper {
    #[default]
    A4,
    Letter,
}

impl Diagrams {
    pub const ALL: [Self; 4] = [Self::Four, Self::Six, Self::Nine, Self::Twelve];

    pub fn count(self) -> u8 {
        let (columns, rows) = self.grid();
        columns * rows
    }

    fn grid(self) -> (u8, u8) {
        match self {
            Self::Four => (2, 2),
            Self::Six => (2, 3),
            Self::Nine => (3, 3),
            Self::Twelve => (3, 4),
        }
    }
}

impl Sheet {
    /// The measures that the page's style sheet needs.
    pub(super) fn css(&self) -> String {
        let (size, width, height) = match self.paper {
            Paper::A4 => ("A4", 210.0, 297.0),
            Paper::Letter => ("letter", 215.9, 279.4),
        };
        let (columns, rows) = self.diagrams.grid();
        let share = |whole: f32, parts: u8| (whole + GAP) / f32::from(parts) - GAP;
        // A millimetre is spared, so that rounding starts no empty page.
        let height = height - 2.0 * MARGIN - 1.0;
        let board = share(width - 2.0 * MARGIN, columns).min(share(height - HEAD, rows) - TEXT);
        format!(
            "@page {{ size: {size}; margin: {MARGIN}mm; }}\n:root {{ --height: {height:.1}mm; --head: {}mm; --gap: {GAP}mm; \
             --columns: {columns}; --rows: {rows}; --board: {board:.1}mm; }}\n",
            HEAD - GAP
        )
    }
}
