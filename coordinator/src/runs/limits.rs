//! How many runs are kept, and what a report may hold.

use plymill_proto::LONGEST_NAME;
use plymill_proto::v1::{CurveLine, Run, RunState};
use prost::Message;

pub(super) const MOST_RUNS: usize = 256;
const LARGEST_REPORT: usize = 32 << 10;
const LONGEST_ID: usize = 64;
/// Of figures, of curves, and of the lines in a curve.
const MOST_PARTS: usize = 16;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum BadReport {
    #[error("a run's id is 1 to {LONGEST_ID} hexadecimal digits, in lower case")]
    Id,
    #[error("a run's report takes at most {LARGEST_REPORT} bytes")]
    Size,
    #[error("a run has at most {MOST_PARTS} figures and {MOST_PARTS} curves, each of {MOST_PARTS} lines")]
    Parts,
    #[error("a name in the run's report is longer than {LONGEST_NAME} bytes")]
    Name,
    #[error("the run is in no state that this coordinator knows")]
    State,
    #[error("a run's progress is from 0 to 1, its numbers are finite, and a line has one y for each x")]
    Numbers,
}

pub(super) fn check(run: &Run) -> Result<(), BadReport> {
    let require = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
    let lines = || run.curves.iter().flat_map(|curve| &curve.lines);

    // It becomes part of a file's name, also where letter case means nothing.
    let is_hex = run.id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    require(is_hex && (1..=LONGEST_ID).contains(&run.id.len()), BadReport::Id)?;
    require(run.encoded_len() <= LARGEST_REPORT, BadReport::Size)?;
    require(RunState::try_from(run.state).is_ok(), BadReport::State)?;

    let mut counts =
        run.curves.iter().map(|curve| curve.lines.len()).chain([run.figures.len(), run.curves.len()]);
    require(counts.all(|count| count <= MOST_PARTS), BadReport::Parts)?;

    let mut names = ([&run.title, &run.owner].into_iter().chain(&run.job_title))
        .chain(run.figures.iter().map(|figure| &figure.name))
        .chain(run.curves.iter().flat_map(|curve| [&curve.name, &curve.x_label]))
        .chain(lines().map(|line| &line.name));
    require(names.all(|name| name.len() <= LONGEST_NAME), BadReport::Name)?;

    let has_finite_figures = run.figures.iter().all(|figure| figure.value.is_finite());
    require(
        (0.0..=1.0).contains(&run.progress) && has_finite_figures && lines().all(can_be_drawn),
        BadReport::Numbers,
    )
}

fn can_be_drawn(CurveLine { x, y, .. }: &CurveLine) -> bool {
    x.len() == y.len() && x.iter().zip(y).all(|(x, y)| x.is_finite() && y.is_finite())
}

#[cfg(test)]
mod tests {
    use plymill_proto::v1::{Curve, Figure};

    use super::*;

    #[test]
    fn a_report_past_any_limit_is_refused_with_that_cause() {
        let plain = || Run { id: "0f".into(), ..Run::default() };
        let with_line = |x: Vec<f64>, y: Vec<f32>| {
            let lines = vec![CurveLine { name: "line".into(), x, y }];
            Run { curves: vec![Curve { lines, ..Curve::default() }], ..plain() }
        };
        assert_eq!(check(&with_line(vec![1.0; 2000], vec![1.0; 2000])), Ok(()));
        for (run, fault) in [
            (Run::default(), BadReport::Id),
            (Run { id: "../db".into(), ..plain() }, BadReport::Id),
            (with_line(vec![1.0; 3000], vec![1.0; 3000]), BadReport::Size),
            (Run { state: 9, ..plain() }, BadReport::State),
            (Run { figures: vec![Figure::default(); MOST_PARTS + 1], ..plain() }, BadReport::Parts),
            (Run { title: "x".repeat(LONGEST_NAME + 1), ..plain() }, BadReport::Name),
            (Run { progress: f64::NAN, ..plain() }, BadReport::Numbers),
            (with_line(vec![1.0], vec![f32::INFINITY]), BadReport::Numbers),
            (with_line(vec![1.0], Vec::new()), BadReport::Numbers),
        ] {
            assert_eq!(check(&run), Err(fault));
        }
    }
}
