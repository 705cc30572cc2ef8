//! Damage that is planted in a sound store, and what the check says of it.

use plymill_net::content_hash;
use plymill_pawnwars::{Game, Position, SelfPlay, Settings};
use plymill_proto::v1::{self, JobState, job::Summary, job_spec::Kind, stored_game::Outcome};

use super::*;
use crate::store::tests::commit;
use crate::store::{Changes, NETWORK_BLOBS, Table};

const MATE_IN_ONE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";
const NETWORK: [u8; 3000] = [7; 3000];
/// Three puzzles with trees, of which the last is open.
const SOLVE: JobId = JobId(1);
/// Two games, both played.
const GAMES: JobId = JobId(2);

fn job(id: JobId, kind: Kind, summary: Summary, total: u64) -> v1::Job {
    let (spec, summary) = (Some(v1::JobSpec { kind: Some(kind) }), Some(summary));
    v1::Job { id: id.0, spec, summary, sealed: true, total, done: 2, ready: 2, ..Default::default() }
}

fn solve_job() -> v1::Job {
    let spec = v1::SolveSpec { trees: Some(v1::Extent::Proof.into()), ..Default::default() };
    job(SOLVE, Kind::Solve(spec), Summary::Solve(v1::SolveSummary { mate: 2, ..Default::default() }), 3)
}

fn games_job() -> v1::Job {
    let network = content_hash(&NETWORK);
    let spec = v1::SelfPlaySpec { settings: None, first_game: 1, games: 2, network, openings: 1 };
    let mut summary = v1::SelfPlaySummary::default();
    (1..=2).for_each(|number| summary.count(&Game::decode(&game(number)).unwrap()));
    v1::Job {
        state: JobState::Done.into(),
        ..job(GAMES, Kind::SelfPlay(spec), Summary::SelfPlay(summary), 2)
    }
}

fn row(fen: &str, mate_in: i32) -> Vec<u8> {
    let (fen, status) = (Some(fen.into()), v1::Status::Mate.into());
    v1::Verdict { fen, status, mate_in: Some(mate_in), shortest: true, ..Default::default() }.encode_to_vec()
}

/// The rook on a1 mates on the eighth rank, and on no other.
fn tree(rank: u32) -> Vec<u8> {
    let tree = v1::Tree {
        fen: MATE_IN_ONE.into(),
        attacker_moves: vec![true, false],
        left: vec![1, 0],
        mate_in: vec![1, 0],
        move_counts: vec![1, 0],
        moves: vec![64 * 8 * (rank - 1)],
        targets: vec![1],
        ..Default::default()
    };
    tree.encode_to_vec()
}

fn game(number: u64) -> Vec<u8> {
    let (mut played, games) = (Vec::new(), [(number, Position::default())].into_iter());
    SelfPlay::default().play(&Settings::default(), None, games, |_| true, |_, record| played = record);
    played
}

fn stored(number: u64, record: Vec<u8>) -> Vec<u8> {
    v1::StoredGame { number, outcome: Some(Outcome::Record(record)) }.encode_to_vec()
}

fn put(changes: &mut Changes, job: v1::Job) {
    changes.put_job(&JobRecord { job, key: "key".into() });
}

fn remove(changes: &mut Changes, job: JobId, table: Table, item: u64, piece: u32) {
    changes.writes.push((keys::piece(job, table, item, piece), None));
}

/// Replaces a record of any length up to that of a game.
fn replace(changes: &mut Changes, job: JobId, table: Table, item: u64, record: &[u8]) {
    (0..16).for_each(|piece| remove(changes, job, table, item, piece));
    changes.add_record(job, table, item, record);
}

fn findings_after(plant: impl FnOnce(&mut Changes)) -> Findings {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), true).unwrap();
    commit(&store, |changes| {
        changes.set_last_job(GAMES);
        put(changes, solve_job());
        put(changes, games_job());
        let puzzle = v1::Puzzle { fen: MATE_IN_ONE.into(), ..Default::default() }.encode_to_vec();
        (1..=3).for_each(|item| changes.add_record(SOLVE, Table::Inputs, item, &puzzle));
        changes.add_record(GAMES, Table::Inputs, 1, Position::default().to_string().as_bytes());
        changes.add_record(GAMES, Table::Blobs, NETWORK_BLOBS[0], &NETWORK);
        for item in 1..=2 {
            changes.add_record(SOLVE, Table::Results, item, &row(MATE_IN_ONE, 1));
            changes.add_record(SOLVE, Table::Blobs, item, &tree(8));
            changes.add_record(GAMES, Table::Results, item, &stored(item, game(item)));
        }
        plant(changes);
    });
    let mut findings = Findings::default();
    check(&store, &mut findings).unwrap();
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
    let Findings { jobs, results, trees, networks, faults, .. } = findings_after(|_| {});
    assert_eq!([jobs, results, trees, networks], [2, 4, 2, 1]);
    assert!(faults.is_empty(), "{faults:?}");
}

#[test]
fn counts_must_agree_with_the_records() {
    finds(&["1/0: it counts 3 items as done, but holds 2"], |changes| {
        put(changes, v1::Job { done: 3, ..solve_job() })
    });
    finds(&["1/3: the result is missing"], |changes| put(changes, v1::Job { ready: 3, ..solve_job() }));
    finds(&["1/4: the inputs from here to 9"], |changes| put(changes, v1::Job { total: 9, ..solve_job() }));
    finds(&["1/3: it has an input"], |changes| put(changes, v1::Job { total: 2, ..solve_job() }));
    finds(&["1/0: it is called done"], |changes| {
        put(changes, v1::Job { state: JobState::Done.into(), ..solve_job() })
    });
    finds(&["1/0: its summary", "2/0: its summary"], |changes| {
        put(changes, v1::Job { summary: Some(Summary::Solve(Default::default())), ..solve_job() });
        put(changes, v1::Job { summary: Some(Summary::SelfPlay(Default::default())), ..games_job() });
    });
    finds(&["2/0: its id would be used again"], |changes| changes.set_last_job(SOLVE));
}

#[test]
fn missing_records_and_pieces_are_named() {
    finds(&["1/2: the input is missing"], |changes| remove(changes, SOLVE, Table::Inputs, 2, 0));
    finds(&["1/2: the tree is missing"], |changes| remove(changes, SOLVE, Table::Blobs, 2, 0));
    finds(
        &["1/1: the result is missing", "1/0: it counts 2", "1/1: it has a tree, but no result"],
        |changes| remove(changes, SOLVE, Table::Results, 1, 0),
    );
    finds(&["2/0: the network is not whole at piece 2", "2/0: its network does not match"], |changes| {
        remove(changes, GAMES, Table::Blobs, NETWORK_BLOBS[0], 1)
    });
    finds(&["2/0: its network does not match"], |changes| {
        remove(changes, GAMES, Table::Blobs, NETWORK_BLOBS[0], 2)
    });
    finds(&["2/0: its network is missing"], |changes| {
        replace(changes, GAMES, Table::Blobs, NETWORK_BLOBS[0], &[])
    });
}

#[test]
fn records_must_decode() {
    for (job, table, item, fault) in [
        (SOLVE, Table::Inputs, 1, "1/1: the input does not decode"),
        (SOLVE, Table::Results, 1, "1/1: the row does not decode"),
        (SOLVE, Table::Blobs, 2, "1/2: the tree does not decode"),
        (SOLVE, Table::Progress, 3, "1/3: it cannot be resumed"),
        (GAMES, Table::Inputs, 1, "2/1: the input does not decode"),
        (GAMES, Table::Results, 2, "2/2: the game does not decode"),
    ] {
        finds(&[fault], |changes| replace(changes, job, table, item, &[0xff; 9]));
    }
    finds(&["1/0: its record does not decode"], |changes| {
        changes.writes.push((keys::of_job(keys::JOBS, SOLVE), Some(vec![0xff])))
    });
    finds(&["1/0: its settings are impossible"], |changes| {
        put(changes, v1::Job { spec: None, ..solve_job() })
    });
}

#[test]
fn trees_are_verified_and_games_replayed() {
    let (another, cut) = (MATE_IN_ONE.replace("R3K3", "R4K2"), game(1)[..100].to_vec());
    for (job, table, record, fault) in [
        (SOLVE, Table::Blobs, tree(7), "1/1: the referee refuses the tree"),
        (SOLVE, Table::Results, row(&another, 1), "1/1: the tree is of another position"),
        (SOLVE, Table::Results, row(MATE_IN_ONE, 2), "1/1: the tree and the row differ"),
        (GAMES, Table::Results, stored(1, cut), "2/1: the game does not replay"),
        (GAMES, Table::Results, stored(2, game(2)), "2/1: it holds game 2"),
        (GAMES, Table::Results, stored(1, game(2)), "2/1: the game has another number"),
    ] {
        finds(&[fault], |changes| replace(changes, job, table, 1, &record));
    }
}

#[test]
fn orphans_are_found() {
    finds(&["9/5: there is no such job"], |changes| {
        changes.add_record(JobId(9), Table::Results, 5, &NETWORK)
    });
    finds(&["1/4: the job has only 3 items"], |changes| changes.add_record(SOLVE, Table::Results, 4, &[]));
    finds(&["1/1: it is finished, but"], |changes| changes.set_progress(SOLVE, 1, Some(Vec::new())));
    finds(&["0/0: the key \\x07odd means nothing"], |changes| {
        changes.writes.push((b"\x07odd".into(), Some(Vec::new())))
    });
}

#[test]
fn faults_beyond_a_thousand_are_only_counted() {
    let findings = findings_after(|changes| {
        (4..1204).for_each(|item| changes.add_record(SOLVE, Table::Results, item, &[]))
    });
    assert_eq!((findings.fault_count, findings.faults.len()), (1200, 1000));
}
