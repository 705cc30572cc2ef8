//! Holds back the reports on a sample of items until another worker has repeated them.

use std::collections::BTreeMap;

use plymill_job_api::{Comparison, Job, Planner, Rechecks, Report, UnitId, WorkerId};

use super::Author;
use crate::scheduler::Placement;

/// A third worker may need several slices to reach the point in dispute.
const MOST_THIRD_RUNS: u32 = 20;

pub(super) enum Ruling {
    Accept { report: Report, outvoted: Option<WorkerId> },
    Repeat(Placement),
    Unsettled(&'static str),
}

type Opinion = (Author, Report);

#[derive(Default)]
struct Case {
    /// One that awaits a second, or two that contradict each other.
    opinions: Vec<Opinion>,
    third_runs: u32,
    /// The other worker whose table has worked on the unit.
    partner: Option<WorkerId>,
}

pub(super) struct Rechecker {
    fraction: f64,
    /// So that no worker can tell which items are sampled.
    secret: u64,
    cases: BTreeMap<UnitId, Case>,
    pub counts: Rechecks,
}

impl Rechecker {
    pub(super) fn new(job: &Job, secret: u64) -> Self {
        Self { fraction: job.recheck, secret, cases: BTreeMap::new(), counts: job.rechecks }
    }

    /// The workers whose reports on the unit are being held.
    pub(super) fn authors(&self, unit: UnitId) -> impl Iterator<Item = WorkerId> {
        self.cases.get(&unit).into_iter().flat_map(|case| &case.opinions).map(|(author, _)| author.id)
    }

    pub(super) fn forget(&mut self, item: u64) {
        self.cases.extract_if(UnitId::all_of(item), |_, _| true).for_each(drop);
    }

    /// `has_other` says whether a worker besides the given ones could run the unit.
    pub(super) fn rule(
        &mut self,
        author: &Author,
        unit: UnitId,
        report: Report,
        planner: &dyn Planner,
        has_other: impl Fn(&[Option<WorkerId>]) -> bool,
    ) -> Ruling {
        let accept = |report| Ruling::Accept { report, outvoted: None };
        let sampled = fastrand::Rng::with_seed(self.secret ^ unit.item).f64() < self.fraction;
        if !sampled || !report.is_worth_repeating() {
            return accept(report);
        }
        let case = self.cases.entry(unit).or_default();
        let counts = &mut self.counts;
        let compare = |(earlier, theirs): &Opinion| {
            planner.compare(unit, [theirs, &report], earlier.release == author.release)
        };
        let is_new = case.opinions.iter().all(|(earlier, _)| earlier.id != author.id);
        let me = Some(author.id);
        let ruling = match &case.opinions[..] {
            [] if has_other(&[me]) => {
                Ruling::Repeat(Placement { preferred: case.partner, avoid: [me, None] })
            }
            [first] if is_new => {
                case.partner = Some(first.0.id);
                match compare(first) {
                    Comparison::Agreed(common) => {
                        counts.agreed += 1;
                        accept(common)
                    }
                    Comparison::Incomparable => {
                        counts.unchecked += 1;
                        accept(report.clone())
                    }
                    Comparison::Contradiction => {
                        counts.contradicted += 1;
                        Ruling::Repeat(Placement { preferred: None, avoid: [case.partner, me] })
                    }
                }
            }
            [] | [_] => {
                counts.unchecked += 1;
                accept(report.clone())
            }
            [first, second] if is_new => {
                case.third_runs += 1;
                let first_id = Some(first.0.id);
                let second_id = Some(second.0.id);
                match (compare(first), compare(second)) {
                    (Comparison::Contradiction, Comparison::Agreed(report)) => {
                        Ruling::Accept { report, outvoted: first_id }
                    }
                    (Comparison::Agreed(report), Comparison::Contradiction) => {
                        Ruling::Accept { report, outvoted: second_id }
                    }
                    _ if case.third_runs < MOST_THIRD_RUNS => {
                        return Ruling::Repeat(Placement { preferred: me, avoid: [first_id, second_id] });
                    }
                    _ => Ruling::Unsettled(
                        "two workers contradict each other, and a third could not settle it",
                    ),
                }
            }
            _ => Ruling::Unsettled("two workers contradict each other, and there is no third to settle it"),
        };
        match ruling {
            Ruling::Repeat(_) => case.opinions.push((author.clone(), report)),
            _ => *case = Case { partner: case.partner, ..Case::default() },
        }
        ruling
    }
}
