//! When the wanted questions are worked out anew, which costs the coordinator far more than taking an answer does.

use super::Capacity;

/// A search of more questions than this lets answers pass whatever they say, one for every so many questions.
/// So an answer costs no more in a large search than in one of this size.
const QUESTIONS_PER_ANSWER: usize = 128;

/// What has happened since the questions were worked out.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pace {
    questions: usize,
    answers: usize,
    settled: usize,
}

impl Pace {
    pub(super) fn new(questions: usize) -> Self {
        Self { questions, ..Self::default() }
    }

    /// Notes an answer, and tells whether the questions may stand. `has_effects` says that it may have brought
    /// new ones or ended others. An answer without any only changes ranks, which can wait for half of the threads.
    pub(super) fn lets_pass(&mut self, has_effects: bool, settles: bool, capacity: Capacity) -> bool {
        self.answers += 1;
        self.settled += usize::from(settles);
        let is_routine = !has_effects && !capacity.has_idle;
        self.answers * QUESTIONS_PER_ANSWER < self.questions
            || (is_routine && 2 * self.answers < self.questions.min(capacity.threads))
    }

    /// Whether threads will soon lack questions. More in hand would part searches that share positions.
    pub(super) fn runs_low(self, capacity: Capacity) -> bool {
        self.questions.saturating_sub(self.settled) < capacity.threads.saturating_add(capacity.threads / 2)
    }
}
