//! One open puzzle: first its search, then its review, and then its tree.

use std::mem;

use plymill_chess::MateIn;
use plymill_job_api::{BackgroundTask, BadAnswer, Offer, PartId, Parts, Question, Report, Source, WorkerId};
use plymill_mate::{Capacity, Plan, Problem, Review, ReviewQuestion, Standing, TreePlan, Wanted};
use plymill_proto::v1;
use plymill_puzzles::{Admitted, Finding, StoredLine, Verdict};
use plymill_tree::Extent;
use prost::Message;

use super::exchange::Exchange;
use super::settings::Settings;
use super::{review, verdict};
use crate::report::Subtree;
use crate::wire;

pub(super) struct OpenPuzzle {
    pub(super) plan: Plan,
    pub(super) fen: String,
    pub(super) claimed: Option<MateIn>,
    /// About the position itself.
    pub(super) findings: Vec<Finding>,
    pub(super) stored: Vec<StoredLine>,
    pub(super) review: Option<Review>,
    stage: Stage,
    units: Parts<Unit>,
    exchange: Exchange,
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
    Reviewing(Box<ReviewQuestion>),
    Solved,
    Gathering(Box<TreePlan>),
    Merging,
    TreeTooLarge,
}

pub(super) enum Next {
    Units(Vec<Offer>),
    /// It gives a [`MergedTree`].
    Merge(BackgroundTask),
    Row(Verdict),
}

/// A whole tree, encoded.
#[derive(Clone)]
pub(super) struct MergedTree(pub Vec<u8>);

impl OpenPuzzle {
    pub(super) fn new(
        admitted: Admitted,
        claimed: Option<MateIn>,
        stored: Vec<StoredLine>,
        settings: &Settings,
    ) -> Self {
        Self {
            plan: settings.plan(admitted.position, claimed),
            fen: admitted.fen,
            claimed,
            findings: admitted.findings,
            stored,
            review: None,
            stage: Stage::Searching,
            units: Parts::default(),
            exchange: Exchange::default(),
        }
    }

    pub(super) fn question(&mut self, part: PartId, worker: WorkerId) -> Question {
        match (&self.stage, self.units.get(part)) {
            (Stage::Reviewing(question), _) => Question::Review(wire::encode_review_question(question)),
            (Stage::Gathering(tree), Some(&Unit::Subtree(index))) => {
                Question::Subtree(wire::encode_subtree_question(&tree.question(index)))
            }
            _ => {
                let mut question = self.plan.question(self.wanted(part).expect("the unit is on offer"));
                self.exchange.brief(worker, &mut question);
                Question::Mate(wire::encode_question(&question))
            }
        }
    }

    /// `None` unless the unit is one of the search.
    pub(super) fn problem_of(&self, part: PartId) -> Option<&Problem> {
        self.wanted(part).map(|wanted| self.plan.problem_of(wanted))
    }

    pub(super) fn standing(&self, index: u64) -> v1::OpenSearch {
        let solution = self.plan.solution();
        let (time, nodes) = self.plan.cost();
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

    /// Moves on through the stages that have nothing left to ask.
    pub(super) fn next(&mut self, settings: &Settings) -> Next {
        loop {
            match &self.stage {
                Stage::Searching if self.plan.wanted().is_empty() => self.end_search(settings),
                Stage::Searching => {
                    let unit =
                        |wanted: &Wanted| (Unit::Search(wanted.path.clone(), wanted.part), wanted.rank);
                    return self.offer(self.plan.wanted().iter().map(unit).collect());
                }
                Stage::Reviewing(_) => return self.offer(vec![(Unit::Review, 0)]),
                Stage::Solved => match settings.tree_for(&self.plan) {
                    None => return Next::Row(verdict::of_search(self)),
                    // It would take the whole search that the limit cut short.
                    Some(Extent::Wins) if self.plan.limit().is_some() => {
                        return Next::Row(verdict::with_unknown_wins(self));
                    }
                    Some(extent) => {
                        let tree =
                            TreePlan::new(self.plan.problem().clone(), self.plan.known().clone(), extent);
                        self.stage = Stage::Gathering(Box::new(tree));
                    }
                },
                Stage::Gathering(tree) => {
                    let units: Vec<_> = tree.wanted().map(|index| (Unit::Subtree(index), 0)).collect();
                    return if units.is_empty() { self.merge() } else { self.offer(units) };
                }
                Stage::Merging => {
                    unreachable!("a puzzle has no units while it is merged, and the merge ends it")
                }
                Stage::TreeTooLarge => {
                    return Next::Row(verdict::with_tree_too_large(self, settings.tree_for(&self.plan)));
                }
            }
        }
    }

    pub(super) fn accept(&mut self, part: PartId, report: Report, source: Source) -> Result<(), BadAnswer> {
        match (&mut self.stage, self.units.get(part)) {
            (Stage::Searching, _) => self.accept_search(part, &report.take()?, source)?,
            (Stage::Reviewing(question), _) => {
                self.review = Some(wire::decode_review(&report.take()?, question)?);
                self.stage = Stage::Solved;
            }
            (Stage::Gathering(tree), Some(&Unit::Subtree(index))) => match report.take()? {
                Subtree::Verified(subtree, position) => {
                    tree.accept(index, subtree, &position).map_err(BadAnswer::new)?;
                    if tree.is_too_large() {
                        self.stage = Stage::TreeTooLarge;
                    }
                }
                Subtree::TooLarge => self.stage = Stage::TreeTooLarge,
            },
            _ => return Err(BadAnswer::wrong_kind()),
        }
        Ok(())
    }

    fn wanted(&self, part: PartId) -> Option<&Wanted> {
        let Unit::Search(path, part) = self.units.get(part)? else { return None };
        self.plan.wanted().iter().find(|wanted| wanted.part == *part && wanted.path == *path)
    }

    /// Each unit comes with its rank.
    fn offer(&mut self, units: Vec<(Unit, u64)>) -> Next {
        let (units, ranks): (Vec<_>, Vec<_>) = units.into_iter().unzip();
        let easy = self.plan.is_easy();
        let parts = self.units.offer(units).into_iter();
        Next::Units(parts.zip(ranks).map(|(part, rank)| Offer { part, rank, easy }).collect())
    }

    fn end_search(&mut self, settings: &Settings) {
        // Without a claim, the slack counts from the shortest mate.
        let unclaimed =
            settings.slack > 0 && self.plan.problem().within().is_none() && self.plan.limit().is_none();
        if let Some(shortest) = unclaimed.then(|| self.plan.solution().mate_in).flatten() {
            self.plan.widen(shortest.saturating_add(settings.slack));
        } else {
            let question = review::question(&self.plan, &self.stored, settings.study);
            self.stage = question.map_or(Stage::Solved, |question| Stage::Reviewing(Box::new(question)));
        }
    }

    fn merge(&mut self) -> Next {
        let Stage::Gathering(tree) = mem::replace(&mut self.stage, Stage::Merging) else {
            unreachable!("only gathered subtrees are merged")
        };
        Next::Merge(Box::new(|| {
            Report::conclusive(MergedTree(wire::encode_tree(&tree.merge()).encode_to_vec()))
        }))
    }

    fn accept_search(
        &mut self,
        part: PartId,
        answer: &v1::MateAnswer,
        source: Source,
    ) -> Result<(), BadAnswer> {
        let wanted = self.wanted(part).expect("the unit is on offer").clone();
        let answer = wire::decode_answer(answer, self.plan.problem_of(&wanted))?;
        let plymill_job_api::Capacity { threads, workers, has_idle } = source.capacity;
        self.plan
            .accept(&wanted, &answer, Capacity { threads, workers, has_idle })
            .map_err(BadAnswer::new)?;
        // A puzzle that stays with one worker has nothing to pass on.
        if let Some(worker) = source.worker.filter(|_| self.plan.is_split() && !self.plan.is_easy()) {
            self.exchange.receive(worker, &answer.facts, workers);
        }
        Ok(())
    }
}
