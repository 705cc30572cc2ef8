//! The store's records, deletion, lock and version.

use super::*;

fn commit(store: &Store, fill: impl FnOnce(&mut Changes)) {
    let (writer, mut changes) = (Writer::start(store.clone()).unwrap(), Changes::default());
    fill(&mut changes);
    writer.commit(changes);
    writer.stop().unwrap();
}

fn results(store: &Store, job: u64, items: RangeInclusive<u64>) -> Vec<(u64, Vec<u8>)> {
    store.records(JobId(job), Table::Results, items).map(Result::unwrap).collect()
}

#[test]
fn records_of_any_size_come_back_whole_and_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), false).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let sizes = [(1, 0), (2, 1024), (255, 1025), (256, 300_000), (70_000, 1)];
    let records = sizes.map(|(item, size)| (item, (0..size).map(|_| rng.u8(..)).collect::<Vec<u8>>()));
    commit(&store, |changes| {
        for (item, record) in records.iter().rev() {
            changes.add_record(JobId(1), Table::Results, *item, record);
            changes.add_record(JobId(1), Table::Inputs, *item, b"another table");
        }
    });
    assert_eq!(results(&store, 1, 0..=u64::MAX), records);
    assert_eq!(results(&store, 1, 2..=255), records[1..3]);
}

#[test]
fn deleting_a_job_removes_its_records_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), false).unwrap();
    commit(&store, |changes| {
        for item in 1..=2500 {
            changes.add_record(JobId(1), Table::Results, item, b"one");
        }
        changes.add_record(JobId(2), Table::Results, 1, b"two");
    });
    commit(&store, |changes| changes.delete_job(JobId(1)));
    assert_eq!(results(&store, 2, 1..=1), [(1, b"two".to_vec())]);
    assert_eq!(store.db.len(), 2, "the version and job 2's record");
}

#[test]
fn a_store_in_use_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let _first = Store::open(folder.path(), false).unwrap();
    assert!(matches!(Store::open(folder.path(), false), Err(StoreError::Locked(_))));
}

#[test]
fn a_newer_store_is_refused() {
    let (folder, copy) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let store = Store::open(folder.path(), false).unwrap();
    commit(&store, |changes| {
        changes.writes.push((keys::VERSION.to_vec(), Some(99u64.to_be_bytes().to_vec())))
    });
    // Opening the same folder again would race with sled's release of its lock.
    for file in ["conf", "db"] {
        std::fs::copy(folder.path().join(file), copy.path().join(file)).unwrap();
    }
    assert!(matches!(Store::open(copy.path(), false), Err(StoreError::Newer(_, 99))));
}

#[test]
fn a_store_whose_making_was_cut_short_is_made_again() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("conf"), "segment_size: 524288\nuse_compression: false\nversion: 0.34\n")
        .unwrap();
    Store::open(folder.path(), false).unwrap();
}
