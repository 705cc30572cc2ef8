//! One open puzzle: first its search, and then its tree.

use std::mem;

use plymill_mate::{Part, Plan, TreePlan};
use plymill_proto::v1::{self, unit::Question};
use plymill_puzzles::{Finding, Verdict};
use plymill_tree::Extent;
use prost::Message;

use super::settings::Settings;
use super::verdict;
use crate::planner::Step;
use crate::report::Report;
use crate::scheduler::Offer;

/// Unit parts, after 0 for the whole search.
const LINE: u64 = 1;
const FIRST_ROOT_MOVE: u64 = 2;
const FIRST_SUBTREE: u64 = 1000;

pub(super) struct OpenPuzzle {
    pub(super) plan: Plan,
    pub(super) fen: String,
    pub(super) claimed: Option<i32>,
    /// About the position itself.
    pub(super) findings: Vec<Finding>,
    stage: Stage,
}

enum Stage {
    Searching,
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
    pub(super) fn new(plan: Plan, fen: String, claimed: Option<i32>, findings: Vec<Finding>) -> Self {
        Self { plan, fen, claimed, findings, stage: Stage::Searching }
    }

    pub(super) fn question(&self, part: u64) -> Question {
        match &self.stage {
            Stage::Gathering(tree) => {
                Question::Subtree((&tree.question((part - FIRST_SUBTREE) as usize)).into())
            }
            _ => Question::Mate((&self.plan.question(search_part(part))).into()),
        }
    }

    pub(super) fn next(&mut self, settings: &Settings) -> Next {
        let easy = self.plan.is_easy();
        let open = |offers| {
            let progress = (!easy).then(|| v1::MateAnswer::from(self.plan.progress()).encode_to_vec());
            Next::Step(Step::Open { offers, progress })
        };
        match mem::replace(&mut self.stage, Stage::Searching) {
            Stage::Searching => {
                let wanted = self.plan.wanted();
                if !wanted.is_empty() {
                    return open(
                        wanted
                            .iter()
                            .map(|unit| Offer { part: part_number(unit.part), rank: unit.rank, easy })
                            .collect(),
                    );
                }
                let extent = match settings.tree_for(&self.plan) {
                    None => return Next::Row(verdict::of_search(self), None),
                    // It would take the whole search that the limit cut short.
                    Some(Extent::Wins) if self.plan.limit().is_some() => {
                        return Next::Row(verdict::with_unknown_wins(self), None);
                    }
                    Some(extent) => extent,
                };
                let tree =
                    TreePlan::new(self.plan.problem().clone(), self.plan.progress().known.clone(), extent);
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

    pub(super) fn accept(&mut self, part: u64, report: Report, threads_idle: bool) -> Result<(), String> {
        match (&mut self.stage, report) {
            (Stage::Searching, Report::Mate(answer)) => {
                let answer = answer.about(self.plan.problem()).map_err(|error| error.to_string())?;
                self.plan
                    .accept(search_part(part), &answer, threads_idle)
                    .map_err(|error| error.to_string())?;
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

fn part_number(part: Part) -> u64 {
    match part {
        Part::Whole => 0,
        Part::Line => LINE,
        Part::RootMove(index) => FIRST_ROOT_MOVE + index as u64,
    }
}

fn search_part(number: u64) -> Part {
    match number {
        0 => Part::Whole,
        LINE => Part::Line,
        _ => Part::RootMove((number - FIRST_ROOT_MOVE) as usize),
    }
}
