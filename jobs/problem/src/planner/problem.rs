//! One open problem, and its units.

use std::collections::BTreeMap;
use std::time::Duration;

use plymill_job_api::{Capacity, Offer, PartId, Progress};
use plymill_problems::{Admitted, Problem};
use plymill_proto::v1;
use prost::Message;

use super::pace::Pace;
use super::search::Search;
use crate::settings::Settings;
use crate::unit::{Answer, Diagram, Task};
use crate::wire::{self, Faulty, require};

/// Progress is stored whole. So once it holds thousands of solutions, it is stored only after so much search for each byte.
const SEARCH_PER_BYTE: Duration = Duration::from_micros(4);
/// Up to this size, it is stored after every answer.
const SMALL_PROGRESS: usize = 16 << 10;
/// By [`Search::size`].
const LARGEST_QUICK_ROW: usize = 2000;

pub(super) struct OpenProblem {
    pub record: Problem,
    pub admitted: Admitted,
    diagram: Diagram,
    /// For the keys or the solutions.
    pub search: Search,
    /// If the job asks for it.
    pub play: Option<Search>,
    pub is_at_play: bool,
    pub pace: Pace,
    units: BTreeMap<PartId, Task>,
    next_part: u64,
    /// The play, while the whole search is one unit that may go on to it.
    sequel: Option<Task>,
    /// Nothing has been answered yet.
    pub is_fresh: bool,
    /// The time spent at which its progress is next to be stored.
    next_storing: Duration,
}

impl OpenProblem {
    pub(super) fn new(record: Problem, admitted: Admitted, settings: &Settings) -> Self {
        let Admitted { fen, position, stipulation, .. } = admitted.clone();
        let diagram = Diagram { fen, position, stipulation };
        let play = || settings.play.then(|| Search::of_play(&diagram, record.wanted, settings));
        let pace = Pace::new(*settings);
        Self {
            search: Search::of_answer(&diagram, settings),
            play: play(),
            sequel: play().filter(|_| pace.units == 1).and_then(|mut play| play.deal(1)),
            is_at_play: false,
            pace,
            units: BTreeMap::new(),
            next_part: 0,
            is_fresh: true,
            next_storing: Duration::ZERO,
            record,
            admitted,
            diagram,
        }
    }

    pub(super) fn resume(&mut self, mut progress: v1::ProblemProgress) -> Result<(), Faulty> {
        (self.is_fresh, self.sequel) = (false, None);
        (self.pace.time, self.pace.nodes) = (Duration::from_nanos(progress.nanoseconds), progress.nodes);
        self.search.resume(&self.diagram, &mut progress)?;
        self.play.iter_mut().try_for_each(|play| play.resume(&self.diagram, &mut progress))
    }

    pub(super) fn progress(&mut self) -> Option<Progress> {
        if self.is_fresh || self.pace.time < self.next_storing {
            return None;
        }
        let nanoseconds = wire::nanoseconds(self.pace.time);
        let mut progress = v1::ProblemProgress { nodes: self.pace.nodes, nanoseconds, ..Default::default() };
        self.stage().store(self.units.values(), &mut progress);
        if self.is_at_play {
            self.search.store(std::iter::empty(), &mut progress);
        }
        let record = progress.encode_to_vec();
        let wait = SEARCH_PER_BYTE * record.len().saturating_sub(SMALL_PROGRESS) as u32;
        self.next_storing = self.pace.time.saturating_add(wait);
        Some(Progress::Replace(record))
    }

    /// Every unit that matters now. With none, the problem is finished.
    pub(super) fn offers(&mut self) -> Vec<Offer> {
        self.deal();
        if self.units.is_empty() && self.begin_play() {
            self.deal();
        }
        if self.pace.is_out_of_time() {
            return Vec::new();
        }
        self.units.keys().map(|&part| Offer { part, rank: 0, easy: self.is_fresh }).collect()
    }

    pub(super) fn question(&self, part: PartId) -> v1::ProblemQuestion {
        let slice = self.pace.slice(self.units.len(), self.stage().slice_length(self.pace.units > 1));
        wire::encode_question(&self.diagram, [&self.units[&part]].into_iter().chain(&self.sequel), slice)
    }

    pub(super) fn accept(&mut self, part: PartId, answer: Answer, capacity: Capacity) -> Result<(), Faulty> {
        let Answer { diagram, outcomes, nodes, time } = answer;
        require(diagram == self.diagram, "the answer is about another problem")?;
        let mut outcomes = outcomes.into_iter();
        let (task, outcome) = (&self.units[&part], outcomes.next().ok_or(Faulty("the answer is empty"))?);
        self.stage().check(&diagram, task, &outcome)?;
        let sequel =
            self.sequel.clone().and_then(|sequel| sequel.following(task, &outcome)).zip(outcomes.next());
        sequel.iter().try_for_each(|(task, outcome)| self.search.check(&diagram, task, outcome))?;

        let task = self.units.remove(&part).expect("the unit is on offer");
        (self.is_fresh, self.sequel) = (false, None);
        self.pace.spread(capacity);
        let is_shared = self.pace.units > 1;
        let came_further = self.stage_mut().take(&task, outcome, is_shared);
        self.pace.spend(time, nodes, came_further);
        if let Some((task, outcome)) = sequel
            && self.begin_play()
        {
            // The unit was all of it.
            self.stage_mut().deal(1);
            self.stage_mut().take(&task, outcome, is_shared);
        }
        Ok(())
    }

    /// Whether its row takes too long to sort and to word for the engine's thread.
    pub(super) fn is_large(&self) -> bool {
        self.play.iter().chain([&self.search]).map(Search::size).sum::<usize>() > LARGEST_QUICK_ROW
    }

    /// Whether work was left when it ended.
    pub(super) fn is_cut_short(&self) -> bool {
        !self.units.is_empty()
    }

    pub(super) fn standing(&self, index: u64) -> v1::OpenProblem {
        v1::OpenProblem {
            index,
            stipulation: self.diagram.stipulation.to_string(),
            length: self.open_length(),
            found: self.search.count() as u64,
            units: self.units.len() as u32,
            nodes: self.pace.nodes,
            seconds: self.pace.time.as_secs_f64(),
        }
    }

    /// The shortest length whose search has not ended.
    pub(super) fn open_length(&self) -> Option<String> {
        let dealt = self.units.values().filter(|_| !self.is_at_play);
        self.search.open_length(self.diagram.stipulation, dealt).map(|length| length.to_string())
    }

    /// Drops the units that have become needless, and makes others in their place.
    fn deal(&mut self) {
        let (mut units, wanted) = (std::mem::take(&mut self.units), self.pace.units);
        units.retain(|_, task| self.stage_mut().needs(task));
        while units.len() < wanted
            && let Some(task) = self.stage_mut().deal(wanted)
        {
            units.insert(PartId(self.next_part), task);
            self.next_part += 1;
        }
        self.units = units;
    }

    /// Once the search has ended. It says whether there is play to begin.
    fn begin_play(&mut self) -> bool {
        let is_due = !self.is_at_play && self.search.exceeded_limit().is_none();
        let Some(play) = self.play.as_mut().filter(|_| is_due) else { return false };
        play.follow(&self.search);
        (self.is_at_play, self.sequel) = (true, None);
        true
    }

    fn stage(&self) -> &Search {
        self.play.as_ref().filter(|_| self.is_at_play).unwrap_or(&self.search)
    }

    fn stage_mut(&mut self) -> &mut Search {
        self.play.as_mut().filter(|_| self.is_at_play).unwrap_or(&mut self.search)
    }
}
