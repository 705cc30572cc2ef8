//! What the records of each kind of job must hold. The rest of the check knows no kind.

use plymill_pawnwars::{Game, Position};
use plymill_proto::v1::{self, job::Summary, job_spec::Kind, stored_game::Outcome};
use plymill_puzzles::{FindingKind, parse_position};
use plymill_tree::{PositionKey, Tree};
use prost::Message;

use crate::games::{self, Schedule};

/// A fault's cause.
type Checked = Result<(), String>;

pub(super) trait Contents {
    /// How many inputs the job has.
    fn inputs(&self) -> u64;

    fn input(&self, input: &[u8]) -> Checked;

    /// Also counts the result.
    fn result(&mut self, finished: Finished) -> Checked;

    /// Whether the job's summary is the sum of the results that were counted.
    fn summary_agrees(&self) -> bool;
}

pub(super) struct Finished<'a> {
    pub item: u64,
    /// If it is missing, that has been reported.
    pub input: Option<&'a [u8]>,
    pub result: &'a [u8],
    pub blob: Option<&'a [u8]>,
}

pub(super) fn of(job: &v1::Job) -> Result<Box<dyn Contents + '_>, String> {
    match (job.kind(), &job.summary) {
        (Some(Kind::Solve(spec)), Some(Summary::Solve(summary))) => {
            Ok(Box::new(Puzzles { total: job.total, spec, summary, counted: Default::default() }))
        }
        (Some(kind @ Kind::SelfPlay(_)), Some(summary @ Summary::SelfPlay(_)))
        | (Some(kind @ Kind::MatchPlay(_)), Some(summary @ Summary::MatchPlay(_)))
            if Schedule::of(kind)?.games == job.total =>
        {
            Ok(Box::new(Games {
                schedule: Schedule::of(kind)?,
                summary,
                counted: games::blank_summary(kind),
            }))
        }
        (Some(Kind::BestMove(spec)), Some(Summary::BestMove(summary))) if job.total == 1 => {
            let position = *spec.checked_line().map_err(|error| error.to_string())?.position();
            Ok(Box::new(BestMove { position, summary, counted: Default::default() }))
        }
        _ => Err("they do not fit its total or its summary".into()),
    }
}

struct Puzzles<'a> {
    total: u64,
    spec: &'a v1::SolveSpec,
    summary: &'a v1::SolveSummary,
    counted: v1::SolveSummary,
}

impl Contents for Puzzles<'_> {
    fn inputs(&self) -> u64 {
        self.total
    }

    fn input(&self, input: &[u8]) -> Checked {
        v1::Puzzle::decode(input).map(drop).map_err(|error| error.to_string())
    }

    fn result(&mut self, Finished { result, blob, .. }: Finished) -> Checked {
        let row = v1::Verdict::decode(result).map_err(|error| format!("the row does not decode: {error}"))?;
        *match row.status() {
            v1::Status::Mate => &mut self.counted.mate,
            v1::Status::NoMate => &mut self.counted.no_mate,
            v1::Status::Unknown => &mut self.counted.unknown,
            v1::Status::Invalid => &mut self.counted.invalid,
            v1::Status::Skipped => &mut self.counted.skipped,
        } += 1;
        let excused = row.findings.iter().any(|finding| finding.kind == FindingKind::NoTree.name());
        match (blob, self.spec.trees) {
            (Some(tree), Some(_)) => check_tree(tree, &row),
            (Some(_), None) => Err("it has a tree, but the job builds none".into()),
            (None, Some(_)) if row.status() == v1::Status::Mate && !excused => {
                Err("the tree is missing".into())
            }
            (None, _) => Ok(()),
        }
    }

    fn summary_agrees(&self) -> bool {
        self.counted.statuses() == self.summary.statuses()
    }
}

fn check_tree(tree: &[u8], row: &v1::Verdict) -> Checked {
    let undecodable = |cause: &dyn std::fmt::Display| format!("the tree does not decode: {cause}");
    let tree = v1::Tree::decode(tree).map_err(|error| undecodable(&error))?;
    let tree = Tree::try_from(tree).map_err(|error| undecodable(&error))?;
    let root =
        plymill_referee::verify(&tree).map_err(|fault| format!("the referee refuses the tree {fault}"))?;
    if !parse_position(row.fen()).is_ok_and(|(solved, _)| PositionKey::of(&solved) == PositionKey::of(&root))
    {
        return Err("the tree is of another position than the row".into());
    }
    let (proved, stated) = (tree.nodes[0].mate_in.map(u32::from), row.mate_in.map(i32::unsigned_abs));
    if proved.is_some() != stated.is_some() || (row.shortest && proved != stated) {
        return Err("the tree and the row differ on the distance to mate".into());
    }
    Ok(())
}

struct Games<'a> {
    schedule: Schedule,
    summary: &'a Summary,
    counted: Summary,
}

impl Contents for Games<'_> {
    fn inputs(&self) -> u64 {
        self.schedule.openings
    }

    fn input(&self, input: &[u8]) -> Checked {
        opening(input).map(drop)
    }

    fn result(&mut self, Finished { item, input, result, blob }: Finished) -> Checked {
        let stored =
            v1::StoredGame::decode(result).map_err(|error| format!("the game does not decode: {error}"))?;
        let number = self.schedule.number(item);
        if stored.number != number {
            return Err(format!("it holds game {}, not game {number}", stored.number));
        }
        match stored.outcome.ok_or("the game is empty")? {
            Outcome::Failure(cause) => games::count(&mut self.counted, number, Err(&cause)),
            Outcome::Record(record) => {
                let game =
                    Game::decode(&record).map_err(|error| format!("the game does not replay: {error}"))?;
                let opening = input.and_then(|input| opening(input).ok());
                if opening.is_some_and(|opening| !self.schedule.asks_for(item, &opening, &game)) {
                    return Err(format!("the game has another number or start than game {number}"));
                }
                games::count(&mut self.counted, number, Ok(&game));
            }
        }
        if blob.is_some() { Err("it is a game, but has a tree".into()) } else { Ok(()) }
    }

    fn summary_agrees(&self) -> bool {
        self.counted == *self.summary
    }
}

fn opening(input: &[u8]) -> Result<Position, String> {
    Position::parse_opening(&String::from_utf8_lossy(input)).map_err(|error| error.to_string())
}

struct BestMove<'a> {
    position: Position,
    summary: &'a v1::MoveAnswer,
    counted: v1::MoveAnswer,
}

impl Contents for BestMove<'_> {
    fn inputs(&self) -> u64 {
        1
    }

    fn input(&self, _: &[u8]) -> Checked {
        Ok(())
    }

    fn result(&mut self, Finished { result, .. }: Finished) -> Checked {
        self.counted =
            v1::MoveAnswer::decode(result).map_err(|error| format!("the move does not decode: {error}"))?;
        // A unit that failed leaves an empty answer.
        let is_sound = result.is_empty() || self.counted.fits(&self.position);
        if is_sound { Ok(()) } else { Err("the move does not fit its position".into()) }
    }

    fn summary_agrees(&self) -> bool {
        self.counted == *self.summary
    }
}
