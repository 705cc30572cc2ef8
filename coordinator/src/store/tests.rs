//! The store's records, deletion, lock, version, files and backups.

use std::fs;
use std::ops::RangeInclusive;

use plymill_job_api::{Job, Kinds, Table};
use tempfile::TempDir;

use super::*;

pub(super) fn commit(store: &Store, fill: impl FnOnce(&mut Changes)) {
    let writer = Writer::start(store.clone()).unwrap();
    let mut changes = Changes::default();
    fill(&mut changes);
    writer.commit(changes);
    writer.stop().unwrap();
}

/// The files as a kill would leave them. Opening the same folder again would race with sled's release of its lock.
fn copy_of(folder: &TempDir) -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    for file in ["conf", folder::LOG, folder::LABEL, folder::COMMITS] {
        fs::copy(folder.path().join(file), copy.path().join(file)).unwrap();
    }
    copy
}

/// The files of a store whose job 1 has one result.
fn stopped_store() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), false).unwrap();
    commit(&store, |changes| changes.add_record(JobId(1), Table::Results, 1, b"one"));
    copy_of(&folder)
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
    assert_eq!(fs::read_dir(folder.path().join("blobs")).unwrap().count(), 0, "sled never syncs these");
}

/// Runs of small records of every size up to a piece, with gaps and a few large ones between them.
fn assorted_records(rng: &mut fastrand::Rng) -> Vec<(u64, Vec<u8>)> {
    let mut records = Vec::new();
    let mut item = 0;
    for (count, sizes) in [(600, 0..1), (200, 0..200), (30, 0..3000), (30, 1015..1030), (30, 505..515)] {
        for _ in 0..count {
            item += 1 + u64::from(count < 600 && rng.u8(..20) == 0);
            records.push((item, (0..rng.usize(sizes.clone())).map(|_| rng.u8(..)).collect()));
        }
    }
    records
}

#[test]
fn packed_records_are_read_and_backed_up_as_plain_ones_are() {
    let mut rng = fastrand::Rng::with_seed(2);
    let records = assorted_records(&mut rng);
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [packed, plain] = folders.each_ref().map(|folder| Store::open(folder.path(), true).unwrap());
    // Items finish out of order, and in several commits.
    let mut turns = Vec::from_iter(records.chunks(300).flat_map(|turn| [&turn[..7], &turn[7..]]));
    rng.shuffle(&mut turns);
    for turn in turns {
        commit(&packed, |changes| {
            for (item, record) in turn.iter().rev() {
                changes.add_result(JobId(1), *item, record.clone());
                changes.keep_input(JobId(1), *item, record);
            }
        });
    }
    commit(&plain, |changes| {
        for (item, record) in &records {
            changes.add_record(JobId(1), Table::Results, *item, record);
            changes.add_record(JobId(1), Table::Inputs, *item, record);
        }
    });
    assert!(packed.db.len() < plain.db.len() / 4);
    assert!(packed.db.iter().values().all(|value| value.unwrap().len() <= changes::PIECE_BYTES));

    assert!(results(&packed, 1, 0..=u64::MAX) == records);
    let mut inputs = InputReader::new(&packed, JobId(1));
    for first in 0..records.last().unwrap().0 + 2 {
        let items = first..=first + rng.u64(..40);
        assert!(results(&packed, 1, items.clone()) == results(&plain, 1, items), "from {first}");
        let number = if rng.u8(..10) == 0 { rng.u64(..=first) } else { first };
        let expected = plain.input(JobId(1), number).unwrap();
        assert!(packed.input(JobId(1), number).unwrap() == expected, "input {number}");
        assert!(inputs.read(number).unwrap() == expected.as_deref(), "input {number}");
    }
    let [packed, plain] = [packed, plain].map(|store| {
        let mut backup = Vec::new();
        store.snapshot().unwrap().back_up(&mut backup).unwrap();
        backup
    });
    assert!(packed == plain);
}

#[test]
fn a_store_of_format_1_keeps_that_format_until_its_first_pack() {
    let folder = stopped_store();
    let label = folder.path().join(folder::LABEL);
    fs::write(&label, "1\n").unwrap();
    let store = Store::open(folder.path(), false).unwrap();
    commit(&store, |changes| changes.add_result(JobId(1), 2, b"alone".into()));
    assert_eq!(fs::read_to_string(&label).unwrap(), "1\n");
    commit(&store, |changes| (3..=4).for_each(|item| changes.add_result(JobId(1), item, b"packed".into())));
    assert_eq!(fs::read_to_string(&label).unwrap(), "2\n");
    assert_eq!(results(&Store::open(copy_of(&folder).path(), false).unwrap(), 1, 1..=4).len(), 4);
}

#[test]
fn a_sweep_keeps_only_the_spooled_inputs_of_unfinished_items() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), false).unwrap();
    commit(&store, |changes| {
        changes.put_job(&JobRecord {
            job: Job { id: JobId(1), total: 2, ..Job::default() },
            key: String::new(),
        });
        changes.add_record(JobId(1), Table::Results, 1, b"result");
        for (job, item) in [(1, 1), (1, 2), (1, 3), (2, 1)] {
            changes.spool_input(JobId(job), item, b"input");
        }
    });
    store.sweep_spool().unwrap();
    assert_eq!(store.spool.list().unwrap(), [(JobId(1), 2)]);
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
    assert_eq!(store.db.len(), 3, "the version, the count of commits and job 2's record");
}

#[test]
fn a_store_in_use_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let _first = Store::open(folder.path(), false).unwrap();
    assert!(matches!(Store::open(folder.path(), false), Err(StoreError::Locked(_))));
}

#[test]
fn a_newer_store_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), false).unwrap();
    commit(&store, |changes| {
        changes.writes.push((keys::VERSION.to_vec(), Some(99u64.to_be_bytes().to_vec())))
    });
    assert!(matches!(Store::open(copy_of(&folder).path(), false), Err(StoreError::Newer(_, 99))));
}

#[test]
fn a_store_whose_making_was_cut_short_is_made_again() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("conf"), "segment_size: 524288\nuse_compression: false\nversion: 0.34\n")
        .unwrap();
    Store::open(folder.path(), false).unwrap();
}

#[test]
fn a_snapshot_that_was_cut_short_is_forgotten() {
    let folder = stopped_store();
    fs::write(folder.path().join("snap.0000000000000200.generating"), "").unwrap();
    assert_eq!(results(&Store::open(folder.path(), false).unwrap(), 1, 1..=1), [(1, b"one".to_vec())]);
}

#[test]
fn a_store_that_lost_its_log_does_not_pass_for_a_new_one() {
    for lose in [|log| fs::remove_file(log), |log: std::path::PathBuf| fs::write(log, "")] {
        let folder = stopped_store();
        lose(folder.path().join(folder::LOG)).unwrap();
        assert!(matches!(Store::open(folder.path(), false), Err(StoreError::Broken(_))));
    }
}

#[test]
fn a_log_that_is_damaged_near_its_end_does_not_pass_for_a_shorter_one() {
    let folder = stopped_store();
    let mut log = fs::read(folder.path().join(folder::LOG)).unwrap();
    let at = log.windows(3).position(|bytes| bytes == b"one").unwrap();
    log[at] ^= 1;
    fs::write(folder.path().join(folder::LOG), log).unwrap();
    let accepted = copy_of(&folder);
    assert!(matches!(Store::open(folder.path(), false), Err(StoreError::Lost(2))));
    fs::remove_file(accepted.path().join(folder::COMMITS)).unwrap();
    assert_eq!(results(&Store::open(accepted.path(), false).unwrap(), 1, 1..=1), []);
}

#[test]
fn a_deletion_that_was_cut_short_is_no_fault_and_is_finished_and_not_backed_up() {
    let folder = stopped_store();
    let store = Store::open(folder.path(), false).unwrap();
    store.db.insert(keys::of_job(keys::DELETED, JobId(1)), &[]).unwrap();
    store.sync().unwrap();
    let [mut backup, mut backup_after] = [Vec::new(), Vec::new()];
    back_up_store(copy_of(&folder).path(), &mut backup).unwrap();
    assert_eq!(check_store(copy_of(&folder).path(), &Kinds::new(Vec::new())).unwrap().fault_count, 0);
    commit(&store, |_| {});
    assert_eq!(store.db.len(), 2, "the version and the count of commits");
    back_up_store(copy_of(&folder).path(), &mut backup_after).unwrap();
    assert_eq!(backup, backup_after);
}

#[test]
fn progress_too_long_for_a_field_is_backed_up_in_pieces() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), false).unwrap();
    let key = |item, piece| keys::piece(JobId(1), keys::RecordId::Item(Table::Progress, item), piece);
    let long = Vec::from_iter((0..70_000).map(|at| (at % 251) as u8));
    commit(&store, |changes| {
        let pieces = [(key(1, 0), &long[..]), (key(1, 1), b"appended"), (key(2, 0), b"short")];
        changes.writes.extend(pieces.map(|(key, value)| (key, Some(value.to_vec()))));
    });
    let [mut stopped, mut running] = [Vec::new(), Vec::new()];
    back_up_store(copy_of(&folder).path(), &mut stopped).unwrap();
    store.snapshot().unwrap().back_up(&mut running).unwrap();
    assert_eq!(stopped, running);

    let mut entries = Vec::new();
    let keep = |key, value| {
        entries.push((key, value));
        Ok(())
    };
    backup::BackupReader::start(&stopped[..]).unwrap().read_all(keep).unwrap();
    let pieces = (0..).zip(long.chunks(1024).chain([&b"appended"[..]]));
    let expected =
        pieces.map(|(at, piece)| (key(1, at), piece.to_vec())).chain([(key(2, 0), b"short".to_vec())]);
    assert!(entries[1..] == Vec::from_iter(expected));
}

#[test]
fn every_cut_or_altered_backup_is_refused() {
    let mut backup = Vec::new();
    back_up_store(stopped_store().path(), &mut backup).unwrap();
    let read = |bytes: &[u8]| {
        let mut entries = Vec::new();
        backup::BackupReader::start(bytes)?.read_all(|key, value| {
            entries.push((key, value));
            Ok(())
        })?;
        Ok::<_, BackupError>(entries)
    };
    let entries = read(&backup).unwrap();
    assert_eq!(
        entries[1],
        (keys::piece(JobId(1), keys::RecordId::Item(Table::Results, 1), 0), b"one".to_vec())
    );
    for at in 0..backup.len() {
        assert!(matches!(read(&backup[..at]), Err(BackupError::CutShort)), "cut at {at}");
        for bit in 0..8 {
            let mut altered = backup.clone();
            altered[at] ^= 1 << bit;
            // A few bits of a zstd frame, such as the size of its window, do not bear on its contents.
            assert!(read(&altered).ok().is_none_or(|read| at >= 32 && read == entries), "bit {bit} of {at}");
        }
    }
    assert!(matches!(read(&[&backup[..], b"\0"].concat()), Err(BackupError::Altered(_))));
}
