//! `plymill find`, which has CheckmateFinder's flags and output.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use clap::Args;
use plymill_chess::{MAX_DISTANCE, MateIn, Mover, moves_in_text_order, uci_text};
use plymill_client::follow::{self, RowsWanted};
use plymill_client::{Client, Inputs};
use plymill_job_api::{Job, JobSelector};
use plymill_job_solve::RowDecoder;
use plymill_proto::v1;
use plymill_puzzles::{FindingKind, Status, Verdict};
use plymill_tree::{FinderView, FinderWriteError, Tree};
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, EnPassantMode, Move, Position, Role};

use crate::exit::{Exit, note, print};
use crate::flags::values;
use crate::help;
use crate::stoppable::Stoppable;
use crate::submit::Submission;

const MOST_PLIES: i64 = 2 * MAX_DISTANCE as i64;

/// Search one position, with the flags and output of CheckmateFinder
#[derive(Args)]
#[command(mut_args = help::hide(help::NOT_FOR_CHESS))]
#[command(after_help = "\
Examples:
  plymill find --fen 'kbK5/pp6/1P6/8/8/8/8/R7 w - -' --depth 4 --check-depth 1
  plymill find --fen 'kbK5/pp6/1P6/8/8/8/8/R7 w - -' --depth 4 --check-depth 1 \\
    --generate-move-tree --skip-wrong-moves | plymill graph")]
pub(crate) struct Find {
    /// The position, as a FEN; the side to move attacks
    #[arg(long)]
    fen: String,
    /// How many plies (moves of either side) to search; a mate in N needs 2N
    #[arg(long, value_name = "PLIES", value_parser = clap::value_parser!(u32).range(..=MOST_PLIES))]
    depth: u32,
    /// From this ply on, counting from 0, let the attacker play only checks
    #[arg(long, value_name = "PLIES")]
    check_depth: u32,
    /// Turn the board by 180 degrees before the search
    #[arg(long)]
    mirrored: bool,
    /// Print the tree of moves as JSON, and no text
    #[arg(long)]
    generate_move_tree: bool,
    /// Choose a first move from a list, and print its tree alone
    #[arg(long, requires = "generate_move_tree")]
    generate_single_move: bool,
    /// Keep only the attacking moves that force mate
    #[arg(long, requires = "generate_move_tree")]
    skip_wrong_moves: bool,
    /// From this ply on, or from the start if none is given, keep only one fastest attacking move
    #[arg(long, value_name = "PLY", num_args = 0..=1, default_missing_value = "0", requires = "skip_wrong_moves")]
    skip_suboptimal_moves: Option<u32>,
    /// Give up after this much search time [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    time: Option<Duration>,
    #[command(flatten)]
    submission: Submission,
}

impl Find {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let start = self.position()?;
        let view = FinderView {
            first_move: self.generate_single_move.then(|| choose_move(&start)).transpose()?,
            start,
            depth: self.depth,
            check_depth: self.check_depth,
            wins_only: self.skip_wrong_moves,
            fastest_from: self.skip_suboptimal_moves,
        };
        let tried = view.moves_tried(&view.start, 0);
        if !self.generate_move_tree && !self.submission.job.detach {
            tried.iter().try_for_each(|&played| print(format_args!("Analyzing move: {}", spell(played))))?;
        }
        let (verdict, tree) = match self.job(&view) {
            Some((spec, inputs)) => {
                match self
                    .submission
                    .run(self.submission.job.open_session()?, spec, inputs, only_result)
                    .await?
                {
                    Some((verdict, tree)) => (self.refuse_if_unsettled(verdict)?, tree),
                    None => return Ok(()),
                }
            }
            None if self.submission.job.detach => {
                return Err(Exit::usage("there is nothing to search, so no job to detach"));
            }
            None => (Verdict::default(), None),
        };
        if self.generate_move_tree { write_tree(&view, tree.as_ref()) } else { write_keys(&tried, &verdict) }
    }

    fn position(&self) -> Result<Chess, Exit> {
        let mut fields: Vec<String> = self.fen.split_whitespace().map(str::to_owned).collect();
        if let Some(board) = fields.first_mut().filter(|_| self.mirrored) {
            *board = board.chars().rev().collect();
        }
        let (position, irregularities) =
            plymill_chess::parse_position(&fields.join(" ")).map_err(Exit::of_fen)?;
        irregularities.iter().for_each(|irregularity| note(format_args!("note: {irregularity}")));
        Ok(position)
    }

    /// The job that settles the position, or the one after the chosen move. `None` if there is nothing to search.
    fn job(&self, view: &FinderView) -> Option<(v1::SolveSpec, Inputs)> {
        let mut position = view.start.clone();
        let played = u32::from(view.first_move.is_some());
        view.first_move.into_iter().for_each(|first| position.play_unchecked(first));
        let moves = (self.depth / 2).saturating_sub(played);
        if moves == 0 || position.legal_moves().is_empty() {
            return None;
        }
        let extent = match self.skip_suboptimal_moves {
            // A proof has every key, and one fastest move from the attacker's second on.
            Some(..=2) => v1::Extent::Proof,
            _ if self.skip_wrong_moves => v1::Extent::Wins,
            _ => v1::Extent::Full,
        };
        let mover = if view.first_move.is_some() { Mover::GetsMated } else { Mover::Attacks };
        let spec = v1::SolveSpec {
            mate: MateIn::new(mover, moves as u8).map(MateIn::signed),
            seconds: Some(self.time.unwrap_or_default().as_secs_f64()),
            trees: self.generate_move_tree.then_some(extent.into()),
            trees_without_mate: self.generate_move_tree && extent == v1::Extent::Full,
            quiet_moves: Some(self.check_depth.div_ceil(2).saturating_sub(played))
                .filter(|quiet| *quiet < moves),
            ..v1::SolveSpec::default()
        };
        Some((spec, Inputs::of_position(Fen::from_position(&position, EnPassantMode::Legal).to_string())))
    }

    fn refuse_if_unsettled(&self, verdict: Verdict) -> Result<Verdict, Exit> {
        if verdict.limit.is_some() {
            note("The time ran out before the search was complete.");
            return Err(Exit::Flagged);
        }
        if !matches!(verdict.status, Status::Mate | Status::NoMate) {
            return Err(Exit::failed(verdict.message.unwrap_or_default()));
        }
        if let Some(finding) = verdict.findings.iter().find(|finding| finding.kind == FindingKind::NoTree) {
            if !finding.message.starts_with(plymill_job_solve::TREE_TOO_LARGE) {
                return Err(Exit::failed(&finding.message));
            }
            return Err(too_large(
                format!("the tree passes the limit of {} nodes", plymill_tree::Size::LIMIT.nodes),
                self.skip_wrong_moves,
            ));
        }
        Ok(verdict)
    }
}

async fn only_result(client: &Client, job: &Job) -> Result<(Verdict, Option<Tree>), Exit> {
    let mut decoder = RowDecoder::default();
    let mut found = None;
    let keep = async |batch| {
        found = decoder.take(batch).last().or(found.take());
        Ok(())
    };
    follow::rows(client, job.id, RowsWanted { wait: true, trees: true }, keep).await?;
    let Some((row, tree)) = found.transpose().map_err(Exit::failed)? else {
        follow::fail_if_unsuccessful(&client.job(JobSelector::Id(job.id)).await?)?;
        return Err(Exit::failed("the job has no row"));
    };
    Ok((row.verdict, tree))
}

fn choose_move(position: &Chess) -> Result<Move, Exit> {
    let moves = moves_in_text_order(position);
    if moves.is_empty() {
        return Err(Exit::usage("--fen: there is no move to choose, as the game is over"));
    }
    for (number, &played) in (1..).zip(&moves) {
        note(format_args!("{number}: {}", SanPlus::from_move(position.clone(), played)));
    }
    let prompt = || note(format_args!("Choose a move between 1 and {}", moves.len()));
    prompt();
    for line in io::stdin().lines().map_while(Result::ok) {
        match line.trim().parse::<usize>().ok().and_then(|number| moves.get(number.checked_sub(1)?)) {
            Some(&chosen) => return Ok(chosen),
            None => prompt(),
        }
    }
    Err(Exit::usage("standard input ended before a move was chosen"))
}

fn write_keys(tried: &[Move], verdict: &Verdict) -> Result<(), Exit> {
    if verdict.keys.is_empty() {
        return print("No forced checkmates found");
    }
    verdict.keys.iter().try_for_each(|key| {
        let played = tried.iter().find(|&&played| uci_text(played) == key.uci);
        let played = played
            .ok_or_else(|| Exit::Failed(format!("the coordinator reported the illegal key {}", key.uci)))?;
        print(format_args!("Found mate in {}: {}", key.mate_in, spell(*played)))
    })
}

fn write_tree(view: &FinderView, tree: Option<&Tree>) -> Result<(), Exit> {
    let mut out = BufWriter::new(Stoppable::Stdout);
    match view.write(tree, &mut out) {
        Ok(()) => out.flush().map_err(Exit::of_output),
        Err(FinderWriteError::Io(error)) => Err(Exit::of_output(error)),
        Err(error @ FinderWriteError::TooLarge) => Err(too_large(error.to_string(), view.wins_only)),
    }
}

fn too_large(cause: String, wins_only: bool) -> Exit {
    let flag = if wins_only { "--skip-suboptimal-moves" } else { "--skip-wrong-moves" };
    Exit::Failed(format!("{cause}; try {flag}, or a lower --depth or --check-depth"))
}

/// Such as `(e4-e8)`, `(e1-g1)&&(h1-f1)` or `(f7-f8)&&promote2`.
fn spell(played: Move) -> String {
    let uci = uci_text(played);
    let squares = format!("({}-{})", &uci[..2], &uci[2..4]);
    let promotion = [Role::Queen, Role::Rook, Role::Bishop, Role::Knight]
        .iter()
        .position(|role| played.promotion() == Some(*role));
    match (played, played.castling_side(), promotion) {
        (Move::Castle { rook, .. }, Some(side), _) => {
            format!("{squares}&&({rook}-{}{})", side.rook_to_file(), rook.rank())
        }
        (.., Some(piece)) => format!("{squares}&&promote{}", piece + 1),
        _ => squares,
    }
}
