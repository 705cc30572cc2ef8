//! Decides which rows stand under one diagram.

use shakmaty::{Board, Position};

use super::view::View;

/// Where a row stands in a text or a page.
pub(super) enum Place {
    /// Under credits and a diagram of its own.
    First,
    /// The same, for a twin whose change has already been made in that diagram.
    Changed,
    /// Under the diagram of an earlier row of its record, with what its task has that the diagram's has not.
    Further { own_task: Vec<String> },
}

/// Remembers the last diagram.
#[derive(Default)]
pub(super) struct Records(Option<Shown>);

struct Shown {
    source: String,
    board: Option<Board>,
    task: Vec<String>,
    /// Twins are changes to the record's own diagram. That is not shown if it is a zero position, or if its row was left out.
    is_own_diagram: bool,
    /// Of the last row.
    index: u64,
    twin: Option<String>,
}

impl Records {
    pub(super) fn place(&mut self, view: &View) -> Place {
        let (index, problem) = (view.row.index, &view.row.problem);
        let board = view.position.as_ref().map(|position| position.board().clone());
        let twin = problem.twin.as_ref().map(|twin| twin.letter.clone());
        let heading = problem.twin.as_ref().map_or("a)", |twin| twin.heading.trim());
        if let Some(shown) = self.0.as_mut().filter(|shown| problem.continues(&shown.source)) {
            // A continued twin builds on the one before it.
            let has_base =
                !heading.starts_with('+') || index.checked_sub(1) == Some(shown.index) || twin == shown.twin;
            if board.is_none() || board == shown.board || shown.is_own_diagram && has_base {
                (shown.index, shown.twin) = (index, twin);
                let own_task = view.task().into_iter().filter(|part| !shown.task.contains(part)).collect();
                return Place::Further { own_task };
            }
        }
        let is_unchanged = heading == "a)";
        let place = if is_unchanged || board.is_none() { Place::First } else { Place::Changed };
        let is_own_diagram = is_unchanged && board.is_some();
        self.0 = Some(Shown {
            source: problem.source.clone(),
            board,
            task: view.task(),
            is_own_diagram,
            index,
            twin,
        });
        place
    }
}

impl Place {
    pub(super) fn has_diagram(&self) -> bool {
        !matches!(self, Self::Further { .. })
    }

    /// The line above a row's solution, if it is one of several.
    pub(super) fn label(&self, view: &View) -> Option<String> {
        let part = view.part()?;
        let additions = match self {
            Self::First => Vec::new(),
            Self::Changed => vec!["as in the diagram"],
            Self::Further { own_task } => {
                own_task.iter().map(String::as_str).filter(|task| !part.contains(task)).collect()
            }
        };
        Some([vec![&*part], additions].concat().join(", "))
    }
}
