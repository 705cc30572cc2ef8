//! All that is known of one problem: first its keys or solutions, and then its play.

use plymill_chess::{Stipulation, UnopposedPlay};
use plymill_mate::{Fork, Listing, Notes};
use plymill_problems::Wanted;
use plymill_proto::v1;
use plymill_tree::{Attack, ForcedPhases};
use shakmaty::uci::UciMove;

use super::keys::KeySearch;
use super::lines::LineSearch;
use super::pace::Length;
use crate::replay;
use crate::settings::Settings;
use crate::unit::{Diagram, Outcome, Phase, Task};
use crate::wire::{self, Faulty, require};

/// One stage of the work, which is cut into tasks.
pub(super) enum Search {
    Lines(LineSearch),
    /// With the most that a row may hold.
    Keys(Box<KeySearch>, usize),
    Phases(PhasesSearch),
}

pub(super) struct PhasesSearch {
    keys: Vec<(UciMove, u8)>,
    wanted: Wanted,
    notes: Notes,
    is_dealt: bool,
    pub found: Option<ForcedPhases>,
}

impl Search {
    /// For the keys or the solutions.
    pub(super) fn of_answer(diagram: &Diagram, settings: &Settings) -> Self {
        match diagram.stipulation {
            Stipulation::Forced(play) => {
                Self::Keys(Box::new(KeySearch::new(&diagram.position, play)), settings.max_solutions)
            }
            Stipulation::Unopposed(play) => {
                Self::of_lines(diagram, Phase::Solution, true, settings.most_lines(play))
            }
        }
    }

    pub(super) fn of_play(diagram: &Diagram, wanted: Wanted, settings: &Settings) -> Self {
        match diagram.stipulation {
            Stipulation::Forced(_) => Self::Phases(PhasesSearch {
                keys: Vec::new(),
                wanted,
                notes: Notes::default(),
                is_dealt: false,
                found: None,
            }),
            Stipulation::Unopposed(play) => {
                Self::of_lines(diagram, Phase::SetPlay, wanted.set_play, settings.most_lines(play))
            }
        }
    }

    fn of_lines(diagram: &Diagram, phase: Phase, is_wanted: bool, most: usize) -> Self {
        let lines = diagram.lines_of(phase).filter(|_| is_wanted);
        let rest = lines.map_or_else(Vec::new, |(start, play)| Fork::roots(&start, play));
        Self::Lines(LineSearch::new(phase, most, Listing { solutions: Vec::new(), rest }))
    }

    /// Readies the play with what the search has found.
    pub(super) fn follow(&mut self, search: &Self) {
        if let (Self::Phases(phases), Self::Keys(keys, _)) = (self, search) {
            phases.keys = keys.keys().collect();
        }
    }

    /// The next task, where so many threads share the search.
    pub(super) fn deal(&mut self, threads: usize) -> Option<Task> {
        match self {
            Self::Lines(lines) => lines.deal(threads),
            Self::Keys(keys, most) => {
                (keys.keys().count() <= *most).then(|| keys.deal(threads))?.map(Task::Moves)
            }
            Self::Phases(PhasesSearch { keys, wanted, notes, is_dealt, found }) => {
                let is_free = !std::mem::replace(is_dealt, true) && found.is_none();
                is_free.then(|| Task::Phases { keys: keys.clone(), wanted: *wanted, notes: notes.clone() })
            }
        }
    }

    /// Refuses what cannot have come of a task.
    pub(super) fn check(&self, diagram: &Diagram, task: &Task, outcome: &Outcome) -> Result<(), Faulty> {
        match (self, task, outcome) {
            (_, Task::Lines { phase, forks, .. }, Outcome::Lines(same, found)) if phase == same => {
                LineSearch::check(forks, diagram.king(), found)
            }
            (Self::Keys(keys, _), Task::Moves(asked), Outcome::Moves(settled)) => keys.check(asked, settled),
            (_, Task::Phases { keys, .. }, Outcome::Phases(_, found)) => {
                let is_key = |attack: &Attack, key| attack.uci == key && attack.refutations.is_empty();
                let has_keys = |play: &ForcedPhases| {
                    keys.iter().all(|&(key, _)| play.attacks.iter().any(|attack| is_key(attack, key)))
                };
                require(found.as_ref().is_none_or(has_keys), "the play lacks a key")
            }
            _ => Err(Faulty("the answer is to another task")),
        }
    }

    /// Takes an outcome that has been checked, and says whether it came any further. With `is_shared`, the search is
    /// split wherever a slice ends, and otherwise only where a whole slice was not enough.
    pub(super) fn take(&mut self, task: &Task, outcome: Outcome, is_shared: bool) -> bool {
        match (self, task, outcome) {
            (Self::Lines(lines), Task::Lines { forks, .. }, Outcome::Lines(_, found)) => {
                let came_further = found.rest != *forks;
                lines.take(found);
                came_further
            }
            (Self::Keys(keys, _), Task::Moves(asked), Outcome::Moves(mut settled)) => {
                let has_news = !asked.moves.iter().map(|(_, standing)| standing).eq(&settled.standings);
                settled.stop.take_if(|_| has_news && !is_shared);
                let came_further = has_news || settled.stop.is_some();
                keys.take(asked, settled);
                came_further
            }
            (Self::Phases(search), _, Outcome::Phases(notes, found)) => {
                search.notes.append(&notes);
                (search.found, search.is_dealt) = (found, false);
                notes.bits() > 0
            }
            _ => unreachable!("the outcome has been checked"),
        }
    }

    /// Whether a task that was dealt could still change the row.
    pub(super) fn needs(&mut self, task: &Task) -> bool {
        match (self, task) {
            (Self::Lines(lines), Task::Lines { forks, .. }) => lines.needs(forks),
            (Self::Keys(keys, most), Task::Moves(moves)) => keys.keys().count() <= *most && keys.needs(moves),
            _ => true,
        }
    }

    /// If the search is shared and has no work to spare, the next thread to finish has to wait for a slice's end.
    /// But a search for lines pays for each end, since it must draw its pictures anew.
    pub(super) fn slice_length(&self, is_shared: bool) -> Length {
        match self {
            Self::Lines(lines) if is_shared && lines.free().is_empty() => Length::Medium,
            Self::Lines(_) | Self::Phases(_) => Length::Long,
            Self::Keys(keys, _) if is_shared && !keys.has_free_moves() => Length::Short,
            Self::Keys(..) => Length::Medium,
        }
    }

    /// The keys or lines so far.
    pub(super) fn count(&self) -> usize {
        match self {
            Self::Lines(lines) => lines.count(),
            Self::Keys(keys, _) => keys.keys().count(),
            Self::Phases(_) => 0,
        }
    }

    /// About how much it adds to a row: its lines, or the verdicts that its play rests on.
    pub(super) fn size(&self) -> usize {
        if let Self::Phases(search) = self { search.notes.bits() } else { self.count() }
    }

    /// The most that a row may hold, if there are more.
    pub(super) fn exceeded_limit(&self) -> Option<usize> {
        match self {
            Self::Lines(LineSearch { most, .. }) | Self::Keys(_, most) => {
                Some(*most).filter(|&most| self.count() > most)
            }
            Self::Phases(_) => None,
        }
    }

    /// The shortest length that is not settled, given the tasks that are out.
    pub(super) fn open_length<'a>(
        &'a self,
        whole: Stipulation,
        dealt: impl Iterator<Item = &'a Task>,
    ) -> Option<Stipulation> {
        match (self, whole) {
            (Self::Lines(lines), Stipulation::Unopposed(play)) => {
                let plies = forks_of(dealt).chain(lines.free()).map(|fork| fork.plies).min()?;
                Some(Stipulation::Unopposed(UnopposedPlay { plies, ..play }))
            }
            (Self::Keys(keys, _), _) => keys.open_length().map(Stipulation::Forced),
            _ => None,
        }
    }

    /// The tasks that are out count as not begun.
    pub(super) fn store<'a>(
        &'a self,
        dealt: impl Iterator<Item = &'a Task>,
        progress: &mut v1::ProblemProgress,
    ) {
        match self {
            Self::Lines(lines) => {
                *stored_lines(lines.phase, progress) =
                    Some(wire::encode_listing(lines.found(), forks_of(dealt).chain(lines.free())))
            }
            Self::Keys(keys, _) => {
                progress.nodes_split = keys.nodes().iter().map(wire::encode_moves).collect()
            }
            Self::Phases(search) => progress.notes = wire::encode_notes(&search.notes),
        }
    }

    pub(super) fn resume(
        &mut self,
        diagram: &Diagram,
        progress: &mut v1::ProblemProgress,
    ) -> Result<(), Faulty> {
        match self {
            Self::Lines(lines) => {
                if let Some(stored) = stored_lines(lines.phase, progress).take() {
                    let stored = wire::decode_listing(stored)?;
                    // Its solutions were replayed when they came.
                    replay::listing(
                        diagram,
                        lines.phase,
                        &Listing { solutions: Vec::new(), rest: stored.rest.clone() },
                    )?;
                    *lines = LineSearch::new(lines.phase, lines.most, stored);
                }
            }
            Self::Keys(keys, _) => {
                keys.resume(progress.nodes_split.iter().map(wire::decode_moves).collect::<Result<_, _>>()?)?
            }
            Self::Phases(search) => search.notes = wire::decode_notes(progress.notes.take())?,
        }
        Ok(())
    }
}

fn stored_lines(phase: Phase, progress: &mut v1::ProblemProgress) -> &mut Option<v1::LinesFound> {
    match phase {
        Phase::Solution => &mut progress.lines,
        Phase::SetPlay => &mut progress.set_lines,
    }
}

fn forks_of<'a>(tasks: impl Iterator<Item = &'a Task>) -> impl Iterator<Item = &'a Fork> {
    tasks.flat_map(|task| if let Task::Lines { forks, .. } = task { &forks[..] } else { &[] })
}
