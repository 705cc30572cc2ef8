//! Decides which worker runs which unit, and what becomes of each answer. It has no socket, disk or clock,
//! so it can be simulated from a seed.

mod scheduler;
mod tracker;

pub use scheduler::{Delivery, Expired, Grant, LeaseId, Moment, Scheduler, Stage, Terms, UnknownWorker};
pub use tracker::{Author, Effect, JobTracker, NoReport};
