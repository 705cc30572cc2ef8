//! The kinds of job that are filled from files in chunks, and give rows.

use plymill_job_api::Spec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowJob {
    Solve,
    Mine,
    Problem,
}

impl RowJob {
    /// `None` for a job of games or of one move.
    pub fn of(spec: &Spec) -> Option<Self> {
        let solve = plymill_job_solve::settings(spec).map(|_| Self::Solve);
        let mine = plymill_job_mine::settings(spec).map(|_| Self::Mine);
        solve.or(mine).or(plymill_job_problem::settings(spec).map(|_| Self::Problem))
    }

    /// What its input is counted in.
    pub fn items(self) -> &'static str {
        match self {
            Self::Solve => "records",
            Self::Mine => "blocks of games",
            Self::Problem => "problems",
        }
    }
}
