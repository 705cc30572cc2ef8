//! Runs one unit of any kind.

use std::sync::Arc;

use plymill_mate::{Control, Question, Searcher, Table};
use plymill_proto::v1::{self, unit, unit_result::Outcome};

/// What one thread keeps from unit to unit.
pub(crate) struct Runner {
    searcher: Searcher,
}

impl Runner {
    pub(crate) fn new(table: Arc<Table>) -> Self {
        Self { searcher: Searcher::new(table) }
    }

    pub(crate) fn run(&mut self, unit: &v1::Unit, control: &Control) -> Result<Outcome, String> {
        match unit.question.as_ref().ok_or("this worker does not know the unit's kind")? {
            unit::Question::Mate(question) => {
                let question = Question::try_from(question).map_err(|error| error.to_string())?;
                Ok(Outcome::Mate((&self.searcher.answer(&question, control)).into()))
            }
        }
    }
}
