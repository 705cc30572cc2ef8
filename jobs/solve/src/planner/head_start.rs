//! Carries what a search had proved from a row that a limit cut short to a later job.

use std::time::Duration;

use plymill_mate::{Answer, Plan};
use plymill_proto::v1;

use crate::wire;

/// Those nearest the root, which hold the most work. Each takes about 130 bytes of the row.
const MOST_SPLIT_POINTS: usize = 200;

/// What a row keeps of its search.
pub(super) fn kept_of(plan: &Plan) -> v1::MateAnswer {
    let mut progress = Answer { time: Duration::ZERO, nodes: 0, ..plan.progress() };
    progress.split_points.sort_by_key(|point| point.path.len());
    progress.split_points.truncate(MOST_SPLIT_POINTS);
    wire::encode_answer(&progress)
}

/// The plan after it has taken up an earlier verdict. `None` if that does not fit its problem.
pub(super) fn resumed(plan: &Plan, earlier: &v1::Verdict) -> Option<Plan> {
    let progress = match &earlier.progress {
        Some(progress) => {
            Answer { time: Duration::ZERO, nodes: 0, ..wire::decode_answer(progress, plan.problem()).ok()? }
        }
        // The first release kept only the row's own fields.
        None => {
            let position = plan.problem().position();
            let key = |key: &v1::Key| {
                Some((wire::read_move(position, &key.uci).ok()?, key.mate_in.try_into().ok()?))
            };
            let keys = earlier.keys.iter().map(key).collect::<Option<Vec<_>>>()?;
            let disproved = earlier.no_mate_within?.try_into().ok()?;
            Answer {
                known: plymill_mate::Knowledge::of_solution(plan.problem(), disproved, &keys),
                ..plan.progress()
            }
        }
    };
    let mut plan = plan.clone();
    plan.resume(&[progress]).ok().map(|()| plan)
}
