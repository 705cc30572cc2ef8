//! The kinds of job that this program has.

use std::sync::Arc;

use plymill_job_api::Kinds;
use plymill_job_games::best_move::BestMove;
use plymill_job_games::matches::{Match, Programs};
use plymill_job_games::selfplay::SelfPlay;
use plymill_job_games::{Inference, ON_CPU};
use plymill_job_mine::Mine;
use plymill_job_problem::Problems;
use plymill_job_solve::Solve;

/// For a worker, with what its operator has given it.
pub(crate) fn equipped(inference: Inference, programs: Programs) -> Kinds {
    Kinds::new(vec![
        Arc::new(Solve),
        Arc::new(Mine),
        Arc::new(Problems),
        Arc::new(SelfPlay { inference: inference.clone() }),
        Arc::new(Match { inference: inference.clone(), programs }),
        Arc::new(BestMove { inference }),
    ])
}

/// For whatever runs no units.
pub(crate) fn all() -> Kinds {
    equipped(ON_CPU, Programs::new())
}
