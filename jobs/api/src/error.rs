//! The ways in which a kind says no. The type decides who bears the fault.

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use crate::JobId;

macro_rules! error_with_cause {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
        #[error("{0}")]
        pub struct $name(String);

        impl $name {
            pub fn new(cause: impl Display) -> Self {
                Self(cause.to_string())
            }
        }
    };
}

error_with_cause! {
    /// A job's settings are impossible, so the job is not made.
    BadSettings
}

error_with_cause! {
    /// An answer cannot be true. Its unit is run again, and its worker may be shut out.
    BadAnswer
}

error_with_cause! {
    /// A stored record is not what its kind wrote.
    BadRecord
}

error_with_cause! {
    /// A worker could not run a unit, which is no mark against it. Another worker gets the unit.
    RunError
}

impl From<prost::DecodeError> for BadRecord {
    fn from(error: prost::DecodeError) -> Self {
        Self::new(error)
    }
}

impl From<BadSettings> for RunError {
    fn from(error: BadSettings) -> Self {
        Self::new(error)
    }
}

impl BadSettings {
    /// For a stored job whose other fields contradict them.
    pub fn unlike_job() -> Self {
        Self::new("they do not fit its total or its summary")
    }
}

impl BadAnswer {
    pub fn wrong_kind() -> Self {
        Self::new("the answer is of the wrong kind")
    }
}

impl RunError {
    pub fn unknown_question() -> Self {
        Self::new("this worker does not know the unit's kind")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the coordinator panicked; its log has the details")]
pub struct Panicked;

/// Runs a kind's code for the coordinator, which must outlive any fault in it.
pub fn guarded<T>(call: impl FnOnce() -> T) -> Result<T, Panicked> {
    panic::catch_unwind(AssertUnwindSafe(call)).map_err(|_| Panicked)
}

/// Why a kind turns down a client's call.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Undecodable(#[from] prost::DecodeError),
    #[error(transparent)]
    Settings(#[from] BadSettings),
    /// What came with the settings, such as an input, cannot be used.
    #[error("{0}")]
    Input(String),
    #[error("there is no job {0}")]
    NoSuchJob(JobId),
    /// The job is of another kind than the call is about. The text reads on from "job 7".
    #[error("job {0} {1}")]
    OtherKind(JobId, &'static str),
}
