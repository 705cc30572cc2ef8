//! What the stored records of a solve job must hold.

use plymill_chess::{PositionKey, parse_position};
use plymill_job_api::{BadRecord, BadSettings, Checker, FinishedItem, Job};
use plymill_proto::v1;
use plymill_puzzles::{FindingKind, Status, Verdict};
use prost::Message;

use crate::tree_choice::TreeChoice;
use crate::{own_settings, summary, wire};

pub(crate) struct RowChecker<'a> {
    total: u64,
    builds_trees: bool,
    tree_choice: TreeChoice,
    stated: &'a v1::SolveSummary,
    counted: v1::SolveSummary,
}

impl<'a> RowChecker<'a> {
    pub(crate) fn new(job: &'a Job) -> Result<Self, BadSettings> {
        Ok(Self {
            total: job.total,
            builds_trees: own_settings(&job.spec).trees.is_some(),
            tree_choice: TreeChoice::of(own_settings(&job.spec)).map_err(BadSettings::new)?,
            stated: job.summary.as_ref().and_then(summary::counts_in).ok_or_else(BadSettings::unlike_job)?,
            counted: v1::SolveSummary::default(),
        })
    }
}

impl Checker for RowChecker<'_> {
    fn inputs(&self) -> u64 {
        self.total
    }

    fn input(&self, input: &[u8]) -> Result<(), BadRecord> {
        Ok(v1::Puzzle::decode(input).map(drop)?)
    }

    fn result(&mut self, FinishedItem { result, blob, .. }: FinishedItem) -> Result<(), BadRecord> {
        let undecodable = |error| BadRecord::new(format!("the row does not decode: {error}"));
        let verdict = plymill_rows::decode_verdict(v1::Verdict::decode(result).map_err(undecodable)?);
        summary::count(&mut self.counted, &verdict);
        let needs_tree = verdict.status == Status::Mate
            && !verdict.kinds().contains(&FindingKind::NoTree)
            && self.tree_choice.includes(|| verdict.clone());
        match blob {
            Some(tree) if self.builds_trees => check_tree(tree, &verdict),
            Some(_) => Err(BadRecord::new("it has a tree, but the job builds none")),
            None if self.builds_trees && needs_tree => Err(BadRecord::new("the tree is missing")),
            None => Ok(()),
        }
    }

    fn summary_agrees(&self) -> bool {
        summary::statuses(&self.counted) == summary::statuses(self.stated)
    }
}

fn check_tree(tree: &[u8], verdict: &Verdict) -> Result<(), BadRecord> {
    let tree =
        wire::tree_in(tree).map_err(|error| BadRecord::new(format!("the tree does not decode: {error}")))?;
    let root = plymill_referee::verify(&tree)
        .map_err(|fault| BadRecord::new(format!("the referee refuses the tree {fault}")))?;
    let solved = verdict.fen.as_deref().and_then(|fen| parse_position(fen).ok());
    if solved.is_none_or(|(solved, _)| PositionKey::of(&solved) != PositionKey::of(&root)) {
        return Err(BadRecord::new("the tree is of another position than the row"));
    }
    let proved = tree.nodes[0].mate_in.map(u32::from);
    let stated = verdict.mate_in.map(|mate| mate.moves.get());
    if proved.is_some() != stated.is_some() || (verdict.shortest && proved != stated) {
        return Err(BadRecord::new("the tree and the row differ on the distance to mate"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use plymill_job_api::Summary;

    use super::*;

    const MATE_IN_ONE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";

    fn job() -> Job {
        let spec = crate::spec(v1::SolveSpec { trees: Some(v1::Extent::Proof.into()), ..Default::default() });
        let summary = Some(Summary::Solve(v1::SolveSummary { mate: 1, ..Default::default() }));
        Job { spec, summary, total: 1, ..Job::default() }
    }

    fn row(fen: &str, mate_in: i32) -> Vec<u8> {
        let status = v1::Status::Mate.into();
        v1::Verdict {
            fen: Some(fen.into()),
            status,
            mate_in: Some(mate_in),
            shortest: true,
            ..Default::default()
        }
        .encode_to_vec()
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

    #[test]
    fn sound_rows_add_up_to_the_summary() {
        let job = job();
        let mut checker = RowChecker::new(&job).unwrap();
        assert!(!checker.summary_agrees());
        let finished =
            FinishedItem { item: 1, input: None, result: &row(MATE_IN_ONE, 1), blob: Some(&tree(8)) };
        assert_eq!(checker.result(finished), Ok(()));
        assert!(checker.summary_agrees());
    }

    #[test]
    fn records_must_decode_and_trees_must_prove_their_rows() {
        let job = job();
        let sound = row(MATE_IN_ONE, 1);
        let another = MATE_IN_ONE.replace("R3K3", "R4K2");
        for (result, blob, fault) in [
            (vec![0xff; 9], Some(tree(8)), "the row does not decode"),
            (sound.clone(), Some(vec![0xff; 9]), "the tree does not decode"),
            (sound.clone(), None, "the tree is missing"),
            (sound, Some(tree(7)), "the referee refuses the tree"),
            (row(&another, 1), Some(tree(8)), "the tree is of another position"),
            (row(MATE_IN_ONE, 2), Some(tree(8)), "the tree and the row differ"),
        ] {
            let finished = FinishedItem { item: 1, input: None, result: &result, blob: blob.as_deref() };
            let found = RowChecker::new(&job).unwrap().result(finished).unwrap_err().to_string();
            assert!(found.starts_with(fault), "{found}");
        }
        assert!(RowChecker::new(&job).unwrap().input(&[0xff; 9]).is_err());
    }

    #[test]
    fn damaged_progress_cannot_be_resumed() {
        let puzzle = v1::Puzzle { fen: MATE_IN_ONE.into(), ..Default::default() }.encode_to_vec();
        let mut planner = plymill_job_api::Kind::planner(&crate::Solve, &job().spec, None).unwrap();
        assert!(planner.open(1, &puzzle, Some(&[0xff; 9])).is_err());
        assert!(planner.open(1, &puzzle, None).is_ok());
    }
}
