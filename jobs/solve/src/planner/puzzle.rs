//! One open puzzle: first its search, then its review, and then its tree.

use std::time::Duration;

use plymill_job_api::{
    BadAnswer, BadRecord, Offer, PartId, Parts, Progress, Question, Report, Source, Step, WorkerId,
};
use plymill_mate::{Capacity, Change, Plan, Problem, Review, Standing, TreePlan, Wanted};
use plymill_proto::v1::{self, open_search};
use plymill_puzzles::{Admitted, Finding, Puzzle, StoredLine, Task, Verdict};
use plymill_tree::Extent;

use super::exchange::Exchange;
use super::gathering::Gathering;
use super::journal::{self, Entry, Journal, TreeEntry};
use super::review::Reviewing;
use super::settings::Settings;
use super::verdict;
use crate::report::SubtreeSlice;
use crate::wire;

/// A review or a tree that has taken this long travels in no bundle, and is shown in the job's summary.
const EASY_TIME: Duration = Duration::from_millis(50);

pub(super) struct OpenPuzzle {
    pub(super) plan: Plan,
    pub(super) fen: String,
    pub(super) task: Task,
    /// The job asks for variations.
    pub(super) has_study: bool,
    /// About the position itself.
    pub(super) findings: Vec<Finding>,
    pub(super) stored: Vec<StoredLine>,
    pub(super) review: Option<Review>,
    pub(super) has_head_start: bool,
    stage: Stage,
    units: Parts<Unit>,
    exchange: Exchange,
    journal: Journal,
}

#[derive(PartialEq, Eq, Hash)]
enum Unit {
    /// A part of the position that these moves lead to.
    Search(Vec<usize>, plymill_mate::Part),
    Review,
    /// Below one root move.
    Subtree(usize),
}

enum Stage {
    Searching,
    Reviewing(Box<Reviewing>),
    Solved,
    Gathering(Box<Gathering>),
}

pub(super) enum Next {
    Step(Step),
    Row(Verdict),
}

/// Summed over answers.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub time: Duration,
    pub nodes: u64,
}

impl Cost {
    pub(super) fn add(&mut self, time: Duration, nodes: u64) {
        *self = Self { time: self.time.saturating_add(time), nodes: self.nodes.saturating_add(nodes) };
    }
}

impl OpenPuzzle {
    pub(super) fn new(record: &Puzzle, admitted: Admitted, settings: &Settings) -> Self {
        let Puzzle { claimed, intended_keys, .. } = *record;
        let stored = StoredLine::replay_all(&admitted.position, &record.solution);
        Self {
            plan: settings.plan(admitted.position, claimed),
            fen: admitted.fen,
            task: Task { claimed, intended_keys, slack: settings.slack },
            has_study: settings.study.is_some(),
            findings: admitted.findings,
            stored,
            review: None,
            has_head_start: false,
            stage: Stage::Searching,
            units: Parts::default(),
            exchange: Exchange::default(),
            journal: Journal::default(),
        }
    }

    /// Goes through the stored answers again.
    pub(super) fn resume(&mut self, progress: &[u8], settings: &Settings) -> Result<(), BadRecord> {
        let mut entries = journal::read(progress)?.into_iter().peekable();
        let mut searches = Vec::new();
        while let Some(Entry::Search(answer)) = entries.next_if(|entry| matches!(entry, Entry::Search(_))) {
            searches.push(wire::decode_answer(&answer, self.plan.problem())?);
        }
        self.plan.resume(&searches).map_err(BadRecord::new)?;
        for entry in entries {
            self.advance(settings);
            match (&mut self.stage, entry) {
                (Stage::Reviewing(reviewing), Entry::Review(answer)) => {
                    self.review = reviewing.accept(&answer)?
                }
                (Stage::Gathering(tree), Entry::Tree(TreeEntry { root_move, answer })) => {
                    tree.take_notes(root_move as usize, &answer)?
                }
                _ => return Err(BadRecord::new("its entries are out of order")),
            }
        }
        self.journal = Journal::resumed(progress);
        Ok(())
    }

    pub(super) fn progress(&mut self) -> Option<Progress> {
        self.journal
            .take(matches!(self.stage, Stage::Searching), || wire::encode_answer(&self.plan.progress()))
    }

    pub(super) fn set_aside(&mut self) -> Option<Vec<u8>> {
        if let Stage::Gathering(tree) = &mut self.stage { tree.to_set_aside.take() } else { None }
    }

    pub(super) fn is_easy(&self) -> bool {
        self.plan.is_easy() && self.cost_of_stage().time < EASY_TIME
    }

    pub(super) fn question(&mut self, part: PartId, worker: WorkerId) -> Question {
        match (&self.stage, self.units.get(part)) {
            (Stage::Reviewing(reviewing), _) => reviewing.question(),
            (Stage::Gathering(tree), Some(&Unit::Subtree(index))) => tree.question(index),
            _ => {
                let mut question = self.plan.question(&self.wanted(part).expect("the unit is on offer"));
                self.exchange.brief(worker, &mut question);
                Question::Mate(wire::encode_question(&question))
            }
        }
    }

    /// `None` unless the unit is one of the search.
    pub(super) fn problem_of(&self, part: PartId) -> Option<&Problem> {
        self.wanted(part).map(|wanted| self.plan.problem_of(&wanted))
    }

    pub(super) fn standing(&self, index: u64) -> v1::OpenSearch {
        let solution = self.plan.solution();
        let (time, nodes) = self.plan.cost();
        let mut cost = self.cost_of_stage();
        cost.add(time, nodes);
        self.review.iter().for_each(|review| cost.add(review.time, review.nodes));
        let Standing { distance, share_settled } = self.plan.standing();
        let mut standing = v1::OpenSearch {
            index,
            mate_in: solution.mate_in.map(u32::from),
            no_mate_within: solution.no_mate_within.into(),
            distance: distance.map(u32::from),
            share_settled,
            units: self.units.count() as u32,
            nodes: cost.nodes,
            seconds: cost.time.as_secs_f64(),
            ..v1::OpenSearch::default()
        };
        match &self.stage {
            Stage::Searching | Stage::Solved => {}
            Stage::Reviewing(_) => standing.set_stage(open_search::Stage::Review),
            Stage::Gathering(tree) => {
                standing.set_stage(open_search::Stage::Tree);
                standing.distance = None;
                standing.share_settled = tree.plan.share_settled();
                standing.tree_nodes = tree.plan.nodes() as u64;
            }
        }
        standing
    }

    /// What is to be done now, with every unit that matters.
    pub(super) fn next(&mut self, settings: &Settings) -> Next {
        self.advance(settings);
        let units: Vec<_> = match &self.stage {
            Stage::Searching => {
                let unit = |wanted: &Wanted| (Unit::Search(wanted.path.clone(), wanted.part), wanted.rank);
                self.plan.wanted().iter().map(unit).collect()
            }
            Stage::Reviewing(_) => vec![(Unit::Review, 0)],
            Stage::Solved if self.tree_wanted(settings).is_some() => {
                return Next::Row(verdict::with_unknown_wins(self));
            }
            Stage::Solved => return Next::Row(verdict::of_search(self)),
            Stage::Gathering(tree) => match tree.obstacle() {
                Some(obstacle) => {
                    return Next::Row(verdict::with_obstacle(self, obstacle, settings.extent()));
                }
                None if tree.plan.wanted().next().is_none() => {
                    return Next::Step(Step::Background(tree.merge()));
                }
                None => tree.plan.wanted().map(|index| (Unit::Subtree(index), 0)).collect(),
            },
        };
        let (units, ranks): (Vec<_>, Vec<_>) = units.into_iter().unzip();
        let easy = self.is_easy();
        let parts = self.units.offer(units).into_iter();
        Next::Step(Step::Open(parts.zip(ranks).map(|(part, rank)| Offer { part, rank, easy }).collect()))
    }

    pub(super) fn accept(
        &mut self,
        part: PartId,
        report: Report,
        source: Source,
        settings: &Settings,
    ) -> Result<Next, BadAnswer> {
        match (&mut self.stage, self.units.get(part)) {
            (Stage::Searching, _) => match self.accept_search(part, &report.take()?, source)? {
                Change::Replanned => {}
                Change::Settled => {
                    self.units.withdraw(part);
                    return Ok(Next::Step(Step::Unchanged { except: Some(part) }));
                }
                Change::Nothing => return Ok(Next::Step(Step::Unchanged { except: None })),
            },
            (Stage::Reviewing(reviewing), _) => {
                let answer = report.take()?;
                self.review = reviewing.accept(&answer)?;
                self.journal.add(Entry::Review(answer));
            }
            (Stage::Gathering(tree), Some(&Unit::Subtree(index))) => {
                let SubtreeSlice { outcome, answer } = report.take()?;
                tree.accept(index, outcome, &answer)?;
                // Only a subtree's last notes may be left out, since any others are built on.
                if answer.paused || tree.cost.time >= EASY_TIME {
                    self.journal.add(Entry::Tree(TreeEntry { root_move: index as u32, answer }));
                }
            }
            _ => return Err(BadAnswer::wrong_kind()),
        }
        Ok(self.next(settings))
    }

    /// A fault after the search costs the row only what was still to come.
    pub(super) fn verdict_after(&self, fault: &str, settings: &Settings) -> Verdict {
        match self.stage {
            Stage::Searching => verdict::of_failure(Some(self), fault),
            Stage::Reviewing(_) => {
                verdict::with_failed_review(self, fault, self.tree_wanted(settings).is_some())
            }
            Stage::Solved | Stage::Gathering(_) => verdict::with_failed_tree(self, fault),
        }
    }

    /// Moves on through the stages that have nothing left to ask.
    fn advance(&mut self, settings: &Settings) {
        while matches!(self.stage, Stage::Searching) && self.plan.wanted().is_empty() {
            self.end_search(settings);
        }
        if matches!(self.stage, Stage::Reviewing(_)) && self.review.is_some() {
            self.stage = Stage::Solved;
        }
        if matches!(self.stage, Stage::Solved)
            && let Some(extent) = self.tree_wanted(settings)
            // That would take the whole search that the limit cut short.
            && !(matches!(extent, Extent::Fastest | Extent::Wins) && self.plan.limit().is_some())
        {
            let plan = TreePlan::new(self.plan.problem().clone(), self.plan.known().clone(), extent);
            self.stage = Stage::Gathering(Box::new(Gathering::new(plan, settings.tree_time)));
        }
    }

    fn tree_wanted(&self, settings: &Settings) -> Option<Extent> {
        settings.tree_for(&self.plan, || verdict::of_search(self))
    }

    fn cost_of_stage(&self) -> Cost {
        match &self.stage {
            Stage::Searching | Stage::Solved => Cost::default(),
            Stage::Reviewing(reviewing) => reviewing.cost,
            Stage::Gathering(tree) => tree.cost,
        }
    }

    fn wanted(&self, part: PartId) -> Option<Wanted> {
        let Unit::Search(path, part) = self.units.get(part)? else { return None };
        Some(Wanted { path: path.clone(), part: *part, rank: 0 })
    }

    fn end_search(&mut self, settings: &Settings) {
        // Without a claim, the slack counts from the shortest mate.
        let unclaimed =
            settings.slack > 0 && self.plan.problem().within().is_none() && self.plan.limit().is_none();
        if let Some(shortest) = unclaimed.then(|| self.plan.solution().mate_in).flatten() {
            self.plan.widen(shortest.saturating_add(settings.slack));
        } else {
            let reviewing = Reviewing::new(&self.plan, &self.stored, settings.study);
            self.stage = reviewing.map_or(Stage::Solved, |reviewing| Stage::Reviewing(Box::new(reviewing)));
            self.exchange = Exchange::default();
        }
    }

    fn accept_search(
        &mut self,
        part: PartId,
        answer: &v1::MateAnswer,
        source: Source,
    ) -> Result<Change, BadAnswer> {
        let wanted = self.wanted(part).expect("the unit is on offer");
        let answer = wire::decode_answer(answer, self.plan.problem_of(&wanted))?;
        let plymill_job_api::Capacity { threads, workers, has_idle } = source.capacity;
        let change = self
            .plan
            .accept(&wanted, &answer, Capacity { threads, workers, has_idle })
            .map_err(BadAnswer::new)?;
        if !self.plan.is_easy() {
            self.journal.add(Entry::Search(wire::encode_answer(&self.plan.progress_after(&wanted))));
            // A puzzle that stays with one worker has nothing to pass on.
            if let Some(worker) = source.worker.filter(|_| self.plan.is_split()) {
                self.exchange.receive(worker, &answer.facts, workers);
            }
        }
        Ok(change)
    }
}
