//! Damage that is planted in a sound store, and what the check says of it.

use std::sync::Arc;

use plymill_job_api::{Job, JobState, Spec};

use super::test_kind::{self, BAD, FILE, Words};
use super::*;
use crate::store::keys::RecordId::{self, File, Item};
use crate::store::tests::commit;
use crate::store::{Changes, FileSlot};

const JOB: JobId = JobId(1);

/// Three items, of which the last is open.
fn job() -> Job {
    let summary = Some(test_kind::summary(2));
    Job {
        id: JOB,
        spec: test_kind::spec(),
        summary,
        sealed: true,
        total: 3,
        done: 2,
        ready: 2,
        ..Job::default()
    }
}

fn put(changes: &mut Changes, job: Job) {
    changes.put_job(&JobRecord { job, key: "key".into() });
}

fn remove(changes: &mut Changes, record: RecordId, piece: u32) {
    changes.writes.push((keys::piece(JOB, record, piece), None));
}

fn findings_after(plant: impl FnOnce(&mut Changes)) -> Findings {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), true).unwrap();
    commit(&store, |changes| {
        changes.set_last_job(JOB);
        put(changes, job());
        (1..=3).for_each(|item| changes.add_record(JOB, Table::Inputs, item, b"input"));
        changes.add_file(JOB, FileSlot::First, &FILE);
        for item in 1..=2 {
            changes.add_record(JOB, Table::Results, item, b"result");
            changes.add_record(JOB, Table::Blobs, item, b"blob");
        }
        plant(changes);
    });
    let mut findings = Findings::default();
    check(&store, &Kinds::new(vec![Arc::new(Words)]), &mut findings).unwrap();
    findings
}

/// Each fault reads "job/item: cause", with 0 for none, and must start as `expected` says.
#[track_caller]
fn finds(expected: &[&str], plant: impl FnOnce(&mut Changes)) {
    let line = |Fault { job, item, cause }| format!("{}/{}: {cause}", job.unwrap_or(0), item.unwrap_or(0));
    let found: Vec<_> = findings_after(plant).faults.into_iter().map(line).collect();
    let starts_alike = found.iter().zip(expected).all(|(found, expected)| found.starts_with(expected));
    assert!(starts_alike && found.len() == expected.len(), "{found:#?}");
}

#[test]
fn a_sound_store_is_counted_and_has_no_fault() {
    let Findings { jobs, results, blobs, files, faults, .. } = findings_after(|_| {});
    assert_eq!([jobs, results, blobs, files], [1, 2, 2, 1]);
    assert!(faults.is_empty(), "{faults:?}");
}

#[test]
fn counts_must_agree_with_the_records() {
    for (fault, job) in [
        ("1/0: it counts 3 items as done, but holds 2", Job { done: 3, ..job() }),
        ("1/3: the result is missing", Job { ready: 3, ..job() }),
        ("1/4: the inputs from here to 9", Job { total: 9, ..job() }),
        ("1/3: it has an input", Job { total: 2, ..job() }),
        ("1/0: it is called done", Job { state: JobState::Done, ..job() }),
        ("1/0: its summary", Job { summary: Some(test_kind::summary(0)), ..job() }),
        ("1/0: its settings are impossible", Job { spec: Spec::default(), ..job() }),
    ] {
        finds(&[fault], |changes| put(changes, job));
    }
    finds(&["1/0: its id would be used again"], |changes| changes.set_last_job(JobId(0)));
}

#[test]
fn missing_records_and_pieces_are_named() {
    let file = File(FileSlot::First);
    finds(&["1/2: the input is missing"], |changes| remove(changes, Item(Table::Inputs, 2), 0));
    finds(&["1/2: the tree is missing"], |changes| remove(changes, Item(Table::Blobs, 2), 0));
    finds(
        &["1/1: the result is missing", "1/0: it counts 2", "1/1: it has a tree, but no result"],
        |changes| remove(changes, Item(Table::Results, 1), 0),
    );
    finds(&["1/0: the network is not whole at piece 2", "1/0: its network does not match"], |changes| {
        remove(changes, file, 1)
    });
    finds(&["1/0: its network does not match"], |changes| remove(changes, file, 2));
    finds(&["1/0: its network does not match"], |changes| changes.add_file(JOB, FileSlot::Second, &FILE));
    finds(&["1/0: its network is missing"], |changes| (0..3).for_each(|piece| remove(changes, file, piece)));
}

#[test]
fn a_pack_must_be_whole_and_hold_what_nothing_else_does() {
    let pack_inputs = |changes: &mut Changes, removed: &[u64]| {
        removed.iter().for_each(|&item| remove(changes, Item(Table::Inputs, item), 0));
        (1..=3).for_each(|item| changes.keep_input(JOB, item, b"input"));
    };
    finds(&[], |changes| pack_inputs(changes, &[1, 2, 3]));
    finds(&["1/1: the input is stored twice"], |changes| pack_inputs(changes, &[2, 3]));
    for value in [&b"\0\x01a"[..], b"\0\x01a\0\x02b", b"\0\x01a\0\x01bc"] {
        finds(&["1/2: the inputs from here to 3 are not whole", "1/0: a record cannot be read"], |changes| {
            (2..=3).for_each(|item| remove(changes, Item(Table::Inputs, item), 0));
            changes.writes.push((keys::pack(JOB, Table::Inputs, 3, 2), Some(value.into())));
        });
    }
}

#[test]
fn the_kind_is_shown_every_record() {
    for (table, item, fault) in [
        (Table::Inputs, 1, "1/1: the input does not decode: it is bad"),
        (Table::Results, 1, "1/1: it is bad"),
        (Table::Blobs, 2, "1/2: it is bad"),
        (Table::Progress, 3, "1/3: it cannot be resumed"),
    ] {
        finds(&[fault], |changes| changes.add_record(JOB, table, item, BAD));
    }
    finds(&["1/0: its record does not decode"], |changes| {
        changes.writes.push((keys::of_job(keys::JOBS, JOB), Some(vec![0xff])))
    });
}

#[test]
fn orphans_are_found() {
    finds(&["9/5: there is no such job"], |changes| changes.add_record(JobId(9), Table::Results, 5, &FILE));
    finds(&["1/4: the job has only 3 items"], |changes| changes.add_record(JOB, Table::Results, 4, &[]));
    finds(&["1/1: it is finished, but"], |changes| {
        changes.append_progress(JOB, 1, 0, b"on the way");
    });
    finds(&["0/0: the key \\x07odd means nothing"], |changes| {
        changes.writes.push((b"\x07odd".into(), Some(Vec::new())))
    });
}

#[test]
fn faults_beyond_a_thousand_are_only_counted() {
    let findings = findings_after(|changes| {
        (4..1204).for_each(|item| changes.add_record(JOB, Table::Results, item, &[]))
    });
    assert_eq!((findings.fault_count, findings.faults.len()), (1200, 1000));
}
