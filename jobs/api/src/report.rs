//! An answer that its kind has verified, on its way to the planner.

use std::any::Any;
use std::sync::Arc;

use crate::BadAnswer;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Microseconds.
    Slight,
    /// It needs a thread of its own.
    Heavy,
}

/// It holds a type of the kind's own.
#[derive(Clone)]
pub struct Report {
    content: Arc<dyn Any + Send + Sync>,
    is_worth_repeating: bool,
}

impl Report {
    /// It rests on the worker's word, which only a second worker can test.
    pub fn on_trust(content: impl Any + Send + Sync) -> Self {
        Self { content: Arc::new(content), is_worth_repeating: true }
    }

    /// A second worker would add nothing, as with a proof that has been checked.
    pub fn conclusive(content: impl Any + Send + Sync) -> Self {
        Self { content: Arc::new(content), is_worth_repeating: false }
    }

    pub fn is_worth_repeating(&self) -> bool {
        self.is_worth_repeating
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        self.content.downcast_ref()
    }

    /// Fails if a worker has answered another sort of question than it was asked.
    pub fn take<T: Any + Clone + Send + Sync>(self) -> Result<T, BadAnswer> {
        let content = self.content.downcast().map_err(|_| BadAnswer::wrong_kind())?;
        Ok(Arc::unwrap_or_clone(content))
    }
}
