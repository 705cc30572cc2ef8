//! Finds the faults of a problem that only its solutions show.

use plymill_chess::Stipulation;
use plymill_puzzles::{Finding, FindingKind};

use crate::{Admitted, Problem, Verdict};

/// The findings that a verdict's keys, solutions and play give.
pub fn solution_findings(problem: &Problem, admitted: &Admitted, verdict: &Verdict) -> Vec<Finding> {
    let found = match admitted.stipulation {
        Stipulation::Forced(_) => verdict.keys.len(),
        Stipulation::Unopposed(_) => verdict.solutions.len(),
    };
    let intended = problem.intended.map_or(1, |intended| intended.get() as usize);
    let cooked = || Finding::new(FindingKind::Cooked, format!("{found} solutions, of {intended} intended"));
    (found > intended).then(cooked).into_iter().collect()
}
