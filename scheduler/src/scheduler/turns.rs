//! Whose turn it is, among the jobs that have a unit waiting. No step here looks at every job.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use plymill_job_api::JobId;

use super::LeaseId;

/// What an owner or a job has had of the cluster. The least goes next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Share {
    pub leases: usize,
    pub last_lease: Option<LeaseId>,
}

/// An owner is known by the first of its jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OwnerId(JobId);

/// A job's place among those of its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub priority: Reverse<i32>,
    pub share: Share,
    pub job: JobId,
}

/// What a worker needs, all of it, to run a job.
pub(super) type Capabilities = Arc<[String]>;

/// The waiting jobs that need the same capabilities.
#[derive(Debug, Default)]
struct Pool {
    owners: BTreeSet<(Share, OwnerId)>,
    /// No set is empty.
    jobs: BTreeMap<OwnerId, BTreeSet<Place>>,
}

#[derive(Debug, Default)]
pub(super) struct Turns {
    /// With the number of each one's jobs, waiting or not.
    names: BTreeMap<String, (OwnerId, usize)>,
    shares: BTreeMap<OwnerId, Share>,
    /// None is empty.
    pools: BTreeMap<Capabilities, Pool>,
}

impl Turns {
    pub(super) fn add_job_of(&mut self, owner: &str, job: JobId) -> OwnerId {
        let (id, jobs) = self.names.entry(owner.into()).or_insert((OwnerId(job), 0));
        *jobs += 1;
        self.shares.entry(*id).or_default();
        *id
    }

    /// The job must not be waiting.
    pub(super) fn remove_job_of(&mut self, owner: &str) {
        let (id, jobs) = self.names.get_mut(owner).expect("a job has an owner");
        *jobs -= 1;
        if *jobs == 0 {
            self.shares.remove(id);
            self.names.remove(owner);
        }
    }

    pub(super) fn change_share(&mut self, owner: OwnerId, change: impl FnOnce(&mut Share)) {
        let share = self.shares.get_mut(&owner).expect("a job has an owner");
        let before = *share;
        change(share);
        for pool in self.pools.values_mut() {
            if pool.owners.remove(&(before, owner)) {
                pool.owners.insert((*share, owner));
            }
        }
    }

    pub(super) fn enter(&mut self, needs: &Capabilities, owner: OwnerId, place: Place) {
        let pool = self.pools.entry(needs.clone()).or_default();
        pool.owners.insert((self.shares[&owner], owner));
        pool.jobs.entry(owner).or_default().insert(place);
    }

    pub(super) fn leave(&mut self, needs: &Capabilities, owner: OwnerId, place: Place) {
        let pool = self.pools.get_mut(needs).expect("the job has entered");
        let places = pool.jobs.get_mut(&owner).expect("the job has entered");
        places.remove(&place);
        if places.is_empty() {
            pool.jobs.remove(&owner);
            pool.owners.remove(&(self.shares[&owner], owner));
        }
        if pool.jobs.is_empty() {
            self.pools.remove(needs);
        }
    }

    /// The first job that a worker `can_run` and that `offers` it something. Owners take turns first, and then
    /// the most urgent jobs of that owner.
    pub(super) fn first<T>(
        &self,
        can_run: impl Fn(&[String]) -> bool,
        offers: impl Fn(JobId) -> Option<T>,
    ) -> Option<(JobId, T)> {
        let first_in = |pool: &Pool| {
            pool.owners.iter().find_map(|&turn| {
                pool.jobs[&turn.1].iter().find_map(|&place| Some(((turn, place), offers(place.job)?)))
            })
        };
        let firsts =
            self.pools.iter().filter(|(needs, _)| can_run(needs)).filter_map(|(_, pool)| first_in(pool));
        firsts.min_by_key(|(order, _)| *order).map(|((_, place), offer)| (place.job, offer))
    }

    pub(super) fn check_invariants(&self, jobs: &BTreeMap<JobId, super::ScheduledJob>) {
        let mut entered = Vec::new();
        for (needs, pool) in &self.pools {
            assert!(pool.owners.iter().all(|(share, owner)| *share == self.shares[owner]));
            assert_eq!(pool.owners.len(), pool.jobs.len());
            let places =
                pool.jobs.iter().flat_map(|(owner, places)| places.iter().map(move |place| (*place, *owner)));
            entered.extend(places.map(|(place, owner)| (place, owner, needs)));
        }
        entered.sort_by_key(|(place, ..)| place.job);
        let waiting =
            jobs.iter().filter_map(|(id, job)| Some((job.standing(*id).place?, job.owner, &job.needs)));
        assert_eq!(entered, Vec::from_iter(waiting));
        for (owner, count) in self.names.values() {
            let leases =
                Vec::from_iter(jobs.values().filter(|job| job.owner == *owner).map(|job| job.share.leases));
            assert_eq!((*count, self.shares[owner].leases), (leases.len(), leases.iter().sum()));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn the_next_job_is_found_without_a_look_at_the_others() {
        let mut turns = Turns::default();
        let [plain, engine]: [Capabilities; 2] = [Arc::new([]), Arc::new(["engine".into()])];
        for job in (1..=8000).map(JobId) {
            let owner = turns.add_job_of(&(job.0 % 100).to_string(), job);
            let place = Place { priority: Reverse(0), share: Share::default(), job };
            turns.enter(if job.0 <= 4000 { &engine } else { &plain }, owner, place);
        }
        let looks = Cell::new(0);
        let first = turns.first(<[String]>::is_empty, |_| Some(looks.replace(looks.get() + 1)));
        assert_eq!((first, looks.get()), (Some((JobId(4001), 0)), 1));
    }
}
