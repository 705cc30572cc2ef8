//! What a worker sends, checked as far as it can be without the games.

use plymill_chess::{after_line, parse_position};
use plymill_job_api::BadAnswer;
use plymill_proto::v1::{self, mined_block::Slice};
use shakmaty::{Chess, Position};

use crate::counts;
use crate::packing::pack;

/// A slice, ready to be stored.
#[derive(Clone, PartialEq)]
pub(crate) struct Mined {
    pub slice: Slice,
    /// The first and the last game that its rows name.
    pub games: Option<[u64; 2]>,
}

pub(crate) fn verify(v1::MineAnswer { rows, counts, next }: v1::MineAnswer) -> Result<Mined, BadAnswer> {
    check_rows(&rows).map_err(BadAnswer::new)?;
    let games = places(&rows).next().zip(places(&rows).last()).map(|(first, last)| [first.0, last.0]);
    Ok(Mined { slice: slice_of(rows, counts.unwrap_or_default(), next), games })
}

pub(crate) fn slice_of(rows: Vec<v1::Row>, counts: v1::MineCounts, next: Option<v1::MineCursor>) -> Slice {
    let counts = Some(counts::with_rows(counts, &rows));
    Slice { packed: pack(&v1::RowBatch { rows, trees: Vec::new() }), counts, next }
}

pub(crate) fn check_rows(rows: &[v1::Row]) -> Result<(), &'static str> {
    if !places(rows).is_sorted_by(|one, next| one < next) {
        return Err("the rows are not in the order of game and ply");
    }
    let mut mates = rows
        .iter()
        .filter_map(|row| row.verdict.as_ref())
        .filter(|verdict| verdict.status() == v1::Status::Mate);
    if mates.all(|verdict| end_of_line(verdict).is_some_and(|end| end.is_checkmate())) {
        Ok(())
    } else {
        Err("a row's line is not a mate of its distance")
    }
}

fn places(rows: &[v1::Row]) -> impl Iterator<Item = (u64, u32)> {
    rows.iter()
        .filter_map(|row| row.puzzle.as_ref()?.occasion.as_ref())
        .map(|occasion| (occasion.game, occasion.ply))
}

fn end_of_line(verdict: &v1::Verdict) -> Option<Chess> {
    let (start, _) = parse_position(verdict.fen.as_ref()?).ok()?;
    let line =
        Some(&verdict.line).filter(|line| line.len() as i64 == 2 * i64::from(verdict.mate_in()) - 1)?;
    after_line(&start, line)
}
