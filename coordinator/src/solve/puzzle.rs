//! One open puzzle: first its search, and then its tree.

use std::mem;

use plymill_mate::{Plan, Problem, Review, ReviewQuestion, Standing, TreePlan, Wanted};
use plymill_proto::v1::{self, unit::Question};
use plymill_puzzles::{Finding, StoredLine, Verdict};
use plymill_tree::Extent;
use prost::Message;

use super::exchange::Exchange;
use super::settings::Settings;
use super::{review, verdict};
use crate::ids::WorkerId;
use crate::planner::{Source, Step};
use crate::report::Report;
use crate::scheduler::Offer;

/// No question of a search has one of these numbers.
const REVIEW: u64 = 999;
const FIRST_SUBTREE: u64 = 1000;

pub(super) struct OpenPuzzle {
    pub(super) plan: Plan,
    pub(super) fen: String,
    pub(super) claimed: Option<i32>,
    /// About the position itself.
    pub(super) findings: Vec<Finding>,
    pub(super) stored: Vec<StoredLine>,
    pub(super) review: Option<Review>,
    stage: Stage,
    exchange: Exchange,
}

enum Stage {
    Searching,
    Reviewing(Box<ReviewQuestion>),
    Solved,
    Gathering(Box<TreePlan>),
    Merging,
    Merged(Vec<u8>),
    TreeTooLarge,
}

pub(super) enum Next {
    Step(Step),
    Row(Verdict, Option<Vec<u8>>),
}

impl OpenPuzzle {
    pub(super) fn new(
        plan: Plan,
        fen: String,
        claimed: Option<i32>,
        stored: Vec<StoredLine>,
        findings: Vec<Finding>,
    ) -> Self {
        Self {
            plan,
            fen,
            claimed,
            findings,
            stored,
            review: None,
            stage: Stage::Searching,
            exchange: Exchange::default(),
        }
    }

    pub(super) fn question(&mut self, part: u64, worker: WorkerId) -> Question {
        match &self.stage {
            Stage::Reviewing(question) => Question::Review((&**question).into()),
            Stage::Gathering(tree) => {
                Question::Subtree((&tree.question((part - FIRST_SUBTREE) as usize)).into())
            }
            _ => {
                let mut question = self.plan.question(self.wanted(part).expect("the unit is wanted"));
                self.exchange.brief(worker, &mut question);
                Question::Mate((&question).into())
            }
        }
    }

    fn wanted(&self, part: u64) -> Option<&Wanted> {
        self.plan.wanted().iter().find(|wanted| wanted.id() == part)
    }

    /// `None` unless the unit is one of the search.
    pub(super) fn problem_of(&self, part: u64) -> Option<&Problem> {
        self.wanted(part).map(|wanted| self.plan.problem_of(wanted))
    }

    pub(super) fn standing(&self, index: u64) -> v1::OpenSearch {
        let (solution, (time, nodes)) = (self.plan.solution(), self.plan.cost());
        let Standing { distance, share_settled } = self.plan.standing();
        v1::OpenSearch {
            index,
            mate_in: solution.mate_in.map(u32::from),
            no_mate_within: solution.no_mate_within.into(),
            distance: distance.map(u32::from),
            share_settled,
            units: self.plan.wanted().len() as u32,
            nodes,
            seconds: time.as_secs_f64(),
        }
    }

    pub(super) fn next(&mut self, settings: &Settings) -> Next {
        let easy = self.plan.is_easy();
        let open = |offers| {
            let progress = (!easy).then(|| v1::MateAnswer::from(&self.plan.progress()).encode_to_vec());
            Next::Step(Step::Open { offers, progress })
        };
        match mem::replace(&mut self.stage, Stage::Searching) {
            Stage::Searching => {
                let wanted = self.plan.wanted();
                if !wanted.is_empty() {
                    return open(
                        wanted.iter().map(|unit| Offer { part: unit.id(), rank: unit.rank, easy }).collect(),
                    );
                }
                // Without a claim, the slack counts from the shortest mate.
                let unclaimed = settings.slack > 0
                    && self.plan.problem().within().is_none()
                    && self.plan.limit().is_none();
                if let Some(shortest) = unclaimed.then(|| self.plan.solution().mate_in).flatten() {
                    self.plan.widen(shortest.saturating_add(settings.slack));
                } else {
                    let question = review::question(&self.plan, &self.stored, settings.study);
                    self.stage =
                        question.map_or(Stage::Solved, |question| Stage::Reviewing(Box::new(question)));
                }
                self.next(settings)
            }
            stage @ Stage::Reviewing(_) => {
                self.stage = stage;
                open(vec![Offer { part: REVIEW, rank: 0, easy }])
            }
            Stage::Solved => {
                let extent = match settings.tree_for(&self.plan) {
                    None => return Next::Row(verdict::of_search(self), None),
                    // It would take the whole search that the limit cut short.
                    Some(Extent::Wins) if self.plan.limit().is_some() => {
                        return Next::Row(verdict::with_unknown_wins(self), None);
                    }
                    Some(extent) => extent,
                };
                let tree = TreePlan::new(self.plan.problem().clone(), self.plan.known().clone(), extent);
                self.stage = Stage::Gathering(Box::new(tree));
                self.next(settings)
            }
            Stage::Gathering(tree) => {
                let offers: Vec<_> = tree
                    .wanted()
                    .map(|index| Offer { part: FIRST_SUBTREE + index as u64, rank: 0, easy })
                    .collect();
                if !offers.is_empty() {
                    self.stage = Stage::Gathering(tree);
                    return open(offers);
                }
                self.stage = Stage::Merging;
                Next::Step(Step::Chore(Box::new(|| {
                    Report::MergedTree(v1::Tree::from(&tree.merge()).encode_to_vec())
                })))
            }
            Stage::Merging => {
                unreachable!("a puzzle has no units while it is merged, and the chore's report ends that")
            }
            Stage::Merged(tree) => Next::Row(verdict::of_search(self), Some(tree)),
            Stage::TreeTooLarge => {
                Next::Row(verdict::with_tree_too_large(self, settings.tree_for(&self.plan)), None)
            }
        }
    }

    pub(super) fn accept(&mut self, part: u64, report: Report, source: Source) -> Result<(), String> {
        match (&mut self.stage, report) {
            (Stage::Searching, Report::Mate(answer)) => {
                let wanted = self.wanted(part).expect("the unit is wanted").clone();
                let answer =
                    answer.about(self.plan.problem_of(&wanted)).map_err(|error| error.to_string())?;
                self.plan.accept(&wanted, &answer, source.crew).map_err(|error| error.to_string())?;
                // A puzzle that stays with one worker has nothing to pass on.
                if let Some(worker) = source.worker.filter(|_| self.plan.is_split() && !self.plan.is_easy()) {
                    self.exchange.receive(worker, &answer.facts, source.crew.workers);
                }
            }
            (Stage::Reviewing(question), Report::Review(answer)) => {
                self.review = Some(answer.about(question).map_err(|error| error.to_string())?);
                self.stage = Stage::Solved;
            }
            (Stage::Gathering(tree), Report::Subtree(subtree, position)) => {
                tree.accept((part - FIRST_SUBTREE) as usize, subtree, &position)
                    .map_err(|error| error.to_string())?;
                if tree.is_too_large() {
                    self.stage = Stage::TreeTooLarge;
                }
            }
            (Stage::Gathering(_), Report::SubtreeTooLarge) => self.stage = Stage::TreeTooLarge,
            (Stage::Merging, Report::MergedTree(tree)) => self.stage = Stage::Merged(tree),
            _ => return Err("the answer is of the wrong kind".into()),
        }
        Ok(())
    }
}
