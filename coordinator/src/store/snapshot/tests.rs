//! Snapshots of a store that is being written.

use std::ops::Range;
use std::thread;

use plymill_job_api::Job;
use tempfile::TempDir;

use super::*;
use crate::store::tests::commit;
use crate::store::{Changes, FileSlot, JobRecord, Writer};

type Entries = Vec<(Vec<u8>, Vec<u8>)>;

fn new_store() -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), true).unwrap();
    (folder, store)
}

fn put_job(changes: &mut Changes, job: u64, done: u64) {
    changes.put_job(&JobRecord { job: Job { id: JobId(job), done, ..Job::default() }, key: String::new() });
}

fn create_job(changes: &mut Changes, job: u64) {
    changes.set_last_job(JobId(job));
    put_job(changes, job, 0);
    changes.add_file(JobId(job), FileSlot::First, b"file");
    for item in 1..=3 {
        changes.keep_input(JobId(job), item, b"input");
    }
    finish(changes, job, 2);
}

fn finish(changes: &mut Changes, job: u64, item: u64) {
    put_job(changes, job, item);
    changes.add_record(JobId(job), Table::Results, item, &[1; 1500]);
    changes.add_record(JobId(job), Table::Blobs, item, b"blob");
}

fn write_progress(changes: &mut Changes, item: u64, pieces: Range<u32>, value: Option<u8>) {
    let key = |piece| keys::piece(JobId(1), RecordId::Item(Table::Progress, item), piece);
    changes.writes.extend(pieces.map(|piece| (key(piece), value.map(|value| vec![value]))));
}

/// `meanwhile` is told how many entries have been read. The last job's id is left out, as it may be later.
fn read(snapshot: &Snapshot, mut meanwhile: impl FnMut(usize)) -> Entries {
    let mut entries = Entries::new();
    let take = |key: &[u8], value: &[u8]| {
        if key != keys::LAST_JOB {
            meanwhile(entries.len());
            entries.push((key.to_vec(), value.to_vec()));
        }
        Ok::<_, StoreError>(())
    };
    snapshot.read(take).unwrap();
    entries
}

#[test]
fn commits_at_any_point_of_the_reading_change_nothing() {
    let filled = || {
        let (folder, store) = new_store();
        commit(&store, |changes| (1..=3).for_each(|job| create_job(changes, job)));
        (folder, store)
    };
    let expected = read(&filled().1.snapshot().unwrap(), |_| {});
    assert_eq!(expected.len(), 1 + 3 * 8);
    for point in 0..expected.len() {
        let (_folder, store) = filled();
        let change = |changes: &mut Changes| {
            finish(changes, 1, 1);
            changes.add_record(JobId(1), Table::Inputs, 4, b"later");
            write_progress(changes, 4, 0..2, Some(0));
            changes.delete_job(JobId(2));
            finish(changes, 3, 3);
            create_job(changes, 4);
        };
        let found = read(&store.snapshot().unwrap(), |at| {
            if at == point {
                commit(&store, change);
                commit(&store, |changes| changes.delete_job(JobId(3)));
            }
        });
        assert!(found == expected, "after {point} entries");
    }
}

#[test]
fn a_later_pack_is_left_out_with_the_progress_and_the_blobs_of_its_items() {
    let (_folder, store) = new_store();
    commit(&store, |changes| {
        put_job(changes, 1, 0);
        changes.set_last_job(JobId(1));
        (1..=3).for_each(|item| changes.keep_input(JobId(1), item, b"input"));
    });
    let snapshot = store.snapshot().unwrap();
    let expected = read(&snapshot, |_| {});
    assert_eq!(expected.len(), 2 + 3);
    commit(&store, |changes| {
        for item in 1..=3 {
            changes.add_result(JobId(1), item, b"result".into());
            changes.add_record(JobId(1), Table::Blobs, item, b"blob");
            changes.keep_input(JobId(1), item + 3, b"later");
            write_progress(changes, item + 3, 0..1, Some(0));
        }
    });
    assert!(read(&snapshot, |_| {}) == expected);
}

#[test]
fn a_deleted_job_is_kept_only_while_an_earlier_snapshot_lasts() {
    let (_folder, store) = new_store();
    let has_records = |job| store.db.scan_prefix(keys::records_of(JobId(job))).next().is_some();
    commit(&store, |changes| create_job(changes, 1));
    let earlier = store.snapshot().unwrap();
    commit(&store, |changes| create_job(changes, 2));
    commit(&store, |changes| [1, 2].into_iter().for_each(|job| changes.delete_job(JobId(job))));
    assert_eq!([has_records(1), has_records(2)], [true, false]);
    let later = store.snapshot().unwrap();
    assert_eq!(read(&later, |_| {}).len(), 1, "only the version");
    drop(earlier);
    commit(&store, |_| {});
    assert!(!has_records(1));
}

#[test]
fn progress_that_grows_and_is_replaced_is_never_torn() {
    // Every whole version has a multiple of this many pieces, all of one value.
    const STEP: u32 = 70;
    let (_folder, store) = new_store();
    commit(&store, |changes| create_job(changes, 1));
    let write = || {
        for value in 0..30 {
            commit(&store, |changes| {
                write_progress(changes, 1, STEP..4 * STEP, None);
                write_progress(changes, 1, 0..STEP, Some(value));
            });
            for step in 1..4 {
                commit(&store, |changes| {
                    write_progress(changes, 1, step * STEP..(step + 1) * STEP, Some(value))
                });
            }
        }
    };
    let check = || {
        let pieces =
            store.snapshot().unwrap().whole_progress(JobId(1), RecordId::Item(Table::Progress, 1)).unwrap();
        assert_eq!(pieces.len() as u32 % STEP, 0);
        for (at, (key, value)) in (0u32..).zip(&pieces) {
            assert!(key.ends_with(&at.to_be_bytes()) && *value == pieces[0].1, "torn at piece {at}");
        }
        pieces.len() as u32
    };
    thread::scope(|scope| {
        let writer = scope.spawn(write);
        while !writer.is_finished() {
            check();
        }
    });
    assert_eq!(check(), 4 * STEP);
}

#[test]
fn a_spooled_input_is_read_as_a_record_and_outlasts_its_item_only_for_a_snapshot() {
    const INPUT: [u8; 2500] = [4; _];
    let add = |store: &Store, add: fn(&mut Changes)| {
        commit(store, |changes| {
            (1..=2).for_each(|job| create_job(changes, job));
            add(changes);
        });
    };
    let [(_one, store), (_other, plain)] = [new_store(), new_store()];
    add(&store, |changes| (1..=2).for_each(|job| changes.spool_input(JobId(job), 4, &INPUT)));
    add(&plain, |changes| (1..=2).for_each(|job| changes.add_record(JobId(job), Table::Inputs, 4, &INPUT)));
    let expected = read(&plain.snapshot().unwrap(), |_| {});
    for store in [store, plain] {
        let has_input = |job| store.input(JobId(job), 4).unwrap().is_some();
        let snapshot = store.snapshot().unwrap();
        let writer = Writer::start(store.clone()).unwrap();
        let (sender, durable) = std::sync::mpsc::channel();
        let mut changes = Changes::default();
        finish(&mut changes, 1, 4);
        changes.remove_input(JobId(1), 4, INPUT.len());
        changes.spool_input(JobId(1), 5, b"later");
        changes.when_durable(move || sender.send(()).unwrap());
        writer.commit(changes);
        durable.recv().unwrap();
        assert!(read(&snapshot, |_| {}) == expected);
        drop(snapshot);
        writer.stop().unwrap();
        assert_eq!([has_input(1), has_input(2)], [false, true]);
        commit(&store, |changes| changes.delete_job(JobId(2)));
        assert!(!has_input(2));
    }
}
