//! Runs one unit of any kind.

use std::error::Error;
use std::sync::Arc;

use plymill_mate::{Control, Question, Searcher, SubtreeQuestion, Table, Unbuilt};
use plymill_proto::v1::{self, unit, unit_result::Outcome};
use plymill_tree::Size;

/// What one thread keeps from unit to unit.
pub(crate) struct Runner {
    searcher: Searcher,
}

impl Runner {
    pub(crate) fn new(table: Arc<Table>) -> Self {
        Self { searcher: Searcher::new(table) }
    }

    /// `None` if the unit was cancelled with nothing to show.
    pub(crate) fn run(
        &mut self,
        unit: &v1::Unit,
        control: &Control,
    ) -> Result<Option<Outcome>, Box<dyn Error>> {
        Ok(match unit.question.as_ref().ok_or("this worker does not know the unit's kind")? {
            unit::Question::Mate(question) => {
                Some(Outcome::Mate((&self.searcher.answer(&Question::try_from(question)?, control)).into()))
            }
            unit::Question::Subtree(question) => {
                let built =
                    self.searcher.subtree(&SubtreeQuestion::try_from(question)?, Size::LIMIT, control);
                let cancelled = matches!(built, Err(Unbuilt::Cancelled));
                (!cancelled).then(|| {
                    Outcome::Subtree(v1::SubtreeAnswer { tree: built.ok().map(|tree| (&tree).into()) })
                })
            }
        })
    }
}
