//! A row's solution in SAN, for the formats that people read.

use plymill_chess::{MateIn, Mover, legal_move, parse_position};
use plymill_grade::Grade;
use plymill_tree::Play;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color};

use crate::layout::pgn::SanPlay;
use crate::text::{move_number, plies_before};
use crate::{Finding, Row, Status, Verdict};

impl SanPlay {
    /// Leaves out what is illegal, which only a faulty coordinator could send.
    pub(super) fn all(plays: &[Play], position: &Chess) -> Vec<Self> {
        let written = |play: &Play| {
            let san = play
                .uci
                .to_move(position)
                .map(|played| SanPlus::from_move(position.clone(), played).to_string());
            Some(Self {
                san: san.unwrap_or_default(),
                refutes: play.refutes,
                next: Self::all(&play.next, &play.after(position)?),
                comments: String::new(),
            })
        };
        plays.iter().filter_map(written).collect()
    }

    pub(super) fn is_try(&self) -> bool {
        self.next.iter().any(|reply| reply.refutes)
    }
}

pub(super) fn position_of(verdict: &Verdict) -> Option<Chess> {
    Some(parse_position(verdict.fen.as_deref()?).ok()?.0)
}

pub(super) fn line_in_san(line: &[String], start: &Chess) -> Vec<String> {
    let mut position = start.clone();
    let san = |uci: &String| {
        let played = legal_move(&position, uci)?;
        Some(SanPlus::from_move_and_play_unchecked(&mut position, played).to_string())
    };
    line.iter().map_while(san).collect()
}

/// What a solver is asked, such as "White mates in 2". Only a sound puzzle is set as a task.
pub(super) fn task(Row { verdict, .. }: &Row, mover: Color) -> String {
    claim(verdict.mate_in.filter(|_| verdict.is_sound()), mover)
}

pub(super) fn claim(mate: Option<MateIn>, mover: Color) -> String {
    let [mover, other] = [mover, !mover].map(|side| side.fold_wb("White", "Black"));
    match mate {
        Some(MateIn { mover: Mover::GetsMated, moves }) => {
            format!("{mover} to move; {other} mates in {moves}")
        }
        Some(MateIn { mover: Mover::Attacks, moves }) => format!("{mover} mates in {moves}"),
        None => format!("{mover} to move"),
    }
}

/// What the game went on with, and the grade, a sentence each.
pub(super) fn notes(Row { puzzle, verdict, .. }: &Row) -> Vec<String> {
    let in_game = puzzle.played().and_then(|played| {
        let position = position_of(verdict)?;
        let san = SanPlus::from_move(position.clone(), legal_move(&position, &played.uci)?);
        let outcome = if played.missed { "missed" } else { "found" };
        Some(format!("{outcome} in the game: {}{san} was played", move_number(plies_before(&position))))
    });
    let grade = verdict
        .grade
        .as_ref()
        .map(|grade| format!("difficulty {}: {}", grade.difficulty, theme_names(grade)));
    in_game.into_iter().chain(grade).collect()
}

pub(super) fn theme_names(grade: &Grade) -> String {
    Vec::from_iter(grade.themes.iter().map(|theme| theme.name())).join(" ")
}

/// What was found, a sentence each: why there is no mate, the limit, and the findings.
pub(super) fn remarks(row: &Row) -> Vec<String> {
    let verdict = &row.verdict;
    let mut remarks = Vec::new();
    match (verdict.status, row.message()) {
        (Status::NoMate, _) => {
            remarks.push(format!("no_mate: there is none within {}", verdict.no_mate_within.unwrap_or(0)))
        }
        (status, Some(message)) => remarks.push(format!("{}: {message}", status.name())),
        (_, None) => remarks
            .extend(verdict.limit.map(|limit| format!("the {} limit cut the search short", limit.name()))),
    }
    remarks.extend(row.note_on_claim());
    if let Some(MateIn { moves, .. }) = verdict.mate_in.filter(|_| !verdict.shortest) {
        remarks.push(format!("the mate takes {moves} moves or fewer"));
    }
    remarks.extend(verdict.findings.iter().map(Finding::to_string));
    remarks
}
