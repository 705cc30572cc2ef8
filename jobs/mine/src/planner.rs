//! Asks for each block a slice at a time, and keeps its finds.

use std::collections::HashMap;

use plymill_job_api::{
    BadAnswer, BadRecord, Comparison, Finished, Offer, PartId, Planner, Progress, Question, Report, Source,
    Step, Summary, UnitId, WorkerId,
};
use plymill_proto::v1::{self, mined_block::Slice};
use plymill_puzzles::{Puzzle, Row, Verdict};
use prost::Message;

use crate::counts;
use crate::report::{Mined, slice_of};

pub(crate) struct MinePlanner {
    open: HashMap<u64, OpenBlock>,
    summary: v1::MineSummary,
}

#[derive(Default)]
struct OpenBlock {
    block: v1::GameBlock,
    slices: Vec<Slice>,
    /// How many of them are stored.
    stored: usize,
}

impl OpenBlock {
    fn cursor(&self) -> v1::MineCursor {
        self.slices.last().and_then(|slice| slice.next).unwrap_or_default()
    }

    fn counts(&self) -> v1::MineCounts {
        counts::sum(self.slices.iter().filter_map(|slice| slice.counts))
    }

    /// Each slice is a unit of its own, so that a late answer is not taken for the next one's.
    fn step(&self) -> Step {
        Step::Open(vec![Offer { part: PartId(self.slices.len() as u64), ..Offer::default() }])
    }

    fn may_go_on_with(&self, Mined { slice, games: named }: &Mined) -> bool {
        let v1::GameBlock { first_game, games, .. } = self.block;
        let own = first_game..first_game.saturating_add(games.into());
        let mined = self.counts().games.saturating_add(slice.counts.unwrap_or_default().games);
        let place = |cursor: v1::MineCursor| (cursor.text, cursor.ply);
        named.iter().flatten().all(|game| own.contains(game))
            && match slice.next {
                Some(next) => place(next) > place(self.cursor()) && mined <= games.into(),
                None => mined == u64::from(games),
            }
    }
}

impl MinePlanner {
    pub(crate) fn new(summary: v1::MineSummary) -> Self {
        Self { open: HashMap::new(), summary }
    }

    fn finish(&mut self, item: u64, last: Slice) -> Finished {
        let mut open = self.open.remove(&item).unwrap_or_default();
        open.slices.push(last);
        self.summary.counts = Some(counts::sum(self.summary.counts.into_iter().chain([open.counts()])));
        Finished { result: v1::MinedBlock { slices: open.slices }.encode_to_vec(), blob: None }
    }
}

impl Planner for MinePlanner {
    fn open(&mut self, item: u64, input: &[u8], progress: Option<&[u8]>) -> Result<Step, BadRecord> {
        let block = v1::GameBlock::decode(input)?;
        let v1::MinedBlock { slices } = Message::decode(progress.unwrap_or_default())?;
        let received = block.first_game.saturating_add(block.games.into()).saturating_sub(1);
        if received >= self.summary.games_received {
            (self.summary.games_received, self.summary.share_read) = (received, block.share_read);
        }
        let open = OpenBlock { block, stored: slices.len(), slices };
        Ok(self.open.entry(item).insert_entry(open).get().step())
    }

    fn question(&mut self, unit: UnitId, _: WorkerId) -> Question {
        let open = &self.open[&unit.item];
        Question::Mine(v1::MineQuestion { block: Some(open.block.clone()), start: Some(open.cursor()) })
    }

    fn accept(&mut self, UnitId { item, .. }: UnitId, report: Report, _: Source) -> Result<Step, BadAnswer> {
        let mined: Mined = report.take()?;
        let open = self.open.get_mut(&item).filter(|open| open.may_go_on_with(&mined));
        let open =
            open.ok_or_else(|| BadAnswer::new("the answer does not fit the games that were asked for"))?;
        if mined.slice.next.is_none() {
            return Ok(Step::Finished(self.finish(item, mined.slice)));
        }
        open.slices.push(mined.slice);
        Ok(open.step())
    }

    fn progress(&mut self, item: u64) -> Option<Progress> {
        let open = self.open.get_mut(&item)?;
        let slices = open.slices[std::mem::replace(&mut open.stored, open.slices.len())..].to_vec();
        // Encoded lists that are joined make one list.
        (!slices.is_empty()).then(|| Progress::Append(v1::MinedBlock { slices }.encode_to_vec()))
    }

    fn compare(&self, _: UnitId, reports: [&Report; 2], same_release: bool) -> Comparison {
        let [Some(one), Some(other)] = reports.map(Report::get::<Mined>) else {
            return Comparison::Contradiction;
        };
        if one == other {
            Comparison::Agreed(reports[0].clone())
        } else if same_release && one.slice.next == other.slice.next {
            Comparison::Contradiction
        } else {
            Comparison::Incomparable
        }
    }

    fn give_up(&mut self, item: u64, cause: &str) -> Finished {
        let open = self.open.entry(item).or_default();
        let v1::GameBlock { first_game, games, ref source, .. } = open.block;
        let mined = open.counts().games;
        let left = u64::from(games).saturating_sub(mined);
        let message = format!(
            "{left} games from game {} on could not be mined: {cause}",
            first_game.saturating_add(mined)
        );
        let row = Row {
            index: 0,
            puzzle: Puzzle { source: source.clone(), ..Puzzle::default() },
            verdict: Verdict { message: Some(message), ..Verdict::default() },
        };
        let counts = v1::MineCounts { games: left, ..v1::MineCounts::default() };
        self.finish(item, slice_of(vec![plymill_rows::encode_row(row)], counts, None))
    }

    fn summary(&self) -> Summary {
        Summary::Mine(self.summary)
    }
}
