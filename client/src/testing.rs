//! An embedded cluster for the tests.

use std::sync::Arc;

use plymill_job_api::{Kinds, Resources};
use plymill_job_games::ON_CPU;
use plymill_job_games::matches::{Match, Programs};
use plymill_job_games::selfplay::SelfPlay;
use plymill_job_solve::Solve;

use crate::{Access, Client, Cluster, Location, Setup};

/// Runs `test` beside a temporary coordinator with a worker of one thread.
pub(crate) async fn with_cluster(test: impl AsyncFnOnce(&Client)) {
    let kinds = Kinds::new(vec![
        Arc::new(Solve),
        Arc::new(SelfPlay { inference: ON_CPU }),
        Arc::new(Match { inference: ON_CPU, programs: Programs::new() }),
    ]);
    let setup = Setup { kinds: kinds.clone(), access: Access::default(), on_notice: |_| {} };
    let cluster = Cluster::open(&Location::Temporary, &setup).unwrap();
    let resources = Resources::new(1, 1 << 20);
    let worker = plymill_worker::Options { kinds, name: "test".into(), resources, idle_exit: None };
    tokio::select! {
        () = test(&cluster.client) => {}
        error = cluster.work(Some(worker)) => panic!("{error}"),
    }
    cluster.close().unwrap();
}
