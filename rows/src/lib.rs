//! What the kinds of job that give rows share: the messages of puzzles and rows, and how they travel in and out.

mod chunks;
mod stream;

use std::num::NonZeroU32;

use plymill_chess::MateIn;
use plymill_grade::{Grade, Theme};
use plymill_proto::v1;
use plymill_puzzles::{
    Finding, FindingKind, Key, Limit, Occasion, Original, Played, Puzzle, Rejection, Row, Status, Syntax,
    Verdict,
};
use plymill_tree::Play;
use shakmaty::uci::{ParseUciMoveError, UciMove};

pub use crate::chunks::{AppendRequest, Chunks};
pub use crate::stream::{Blobs, RowsQuery, StoredRow};

pub fn encode_puzzle(puzzle: Puzzle) -> v1::Puzzle {
    v1::Puzzle {
        id: puzzle.id,
        source: puzzle.source,
        tags: puzzle.tags.into_iter().map(|(name, value)| v1::Tag { name, value }).collect(),
        fen: puzzle.fen,
        first_move: puzzle.first_move,
        claimed: puzzle.claimed.map(MateIn::signed),
        solution: puzzle.solution.into_iter().map(|moves| v1::MoveLine { moves }).collect(),
        ignored: puzzle.ignored,
        earlier: None,
        occasion: puzzle.occasion.map(|Occasion { game, ply, played }| {
            let missed = played.as_ref().is_some_and(|played| played.missed);
            v1::Occasion { game, ply, played: played.map(|played| played.uci), missed }
        }),
        claim_inferred: puzzle.claim_inferred,
        intended_keys: puzzle.intended_keys.map_or(0, NonZeroU32::get),
        original: puzzle.original.map(|original| encode_original(*original)),
        rejection: puzzle.rejection.map(|rejection| match rejection {
            Rejection::Invalid(cause) => v1::puzzle::Rejection::Invalid(cause),
            Rejection::Skipped(cause) => v1::puzzle::Rejection::Skipped(cause),
        }),
    }
}

pub fn decode_puzzle(puzzle: v1::Puzzle) -> Puzzle {
    Puzzle {
        id: puzzle.id,
        source: puzzle.source,
        tags: puzzle.tags.into_iter().map(|tag| (tag.name, tag.value)).collect(),
        fen: puzzle.fen,
        first_move: puzzle.first_move,
        claimed: puzzle.claimed.and_then(MateIn::from_signed),
        solution: puzzle.solution.into_iter().map(|line| line.moves).collect(),
        claim_inferred: puzzle.claim_inferred,
        intended_keys: NonZeroU32::new(puzzle.intended_keys),
        original: puzzle.original.and_then(decode_original).map(Box::new),
        ignored: puzzle.ignored,
        occasion: puzzle.occasion.map(|v1::Occasion { game, ply, played, missed }| Occasion {
            game,
            ply,
            played: played.map(|uci| Played { uci, missed }),
        }),
        rejection: puzzle.rejection.map(|rejection| match rejection {
            v1::puzzle::Rejection::Invalid(cause) => Rejection::Invalid(cause),
            v1::puzzle::Rejection::Skipped(cause) => Rejection::Skipped(cause),
        }),
    }
}

const SYNTAXES: [(Syntax, v1::original::Syntax); 6] = [
    (Syntax::Lines, v1::original::Syntax::Lines),
    (Syntax::Table, v1::original::Syntax::Table),
    (Syntax::Pgn, v1::original::Syntax::Pgn),
    (Syntax::Olive, v1::original::Syntax::Olive),
    (Syntax::JsonLines, v1::original::Syntax::JsonLines),
    (Syntax::Json, v1::original::Syntax::Json),
];

fn encode_original(Original { syntax, header, before, text, footer }: Original) -> v1::Original {
    let (_, syntax) = SYNTAXES.into_iter().find(|pair| pair.0 == syntax).expect("every syntax is listed");
    v1::Original { syntax: syntax.into(), header, before, text, footer }
}

/// `None` for a syntax of a later release.
fn decode_original(v1::Original { syntax, header, before, text, footer }: v1::Original) -> Option<Original> {
    let (syntax, _) = SYNTAXES.into_iter().find(|pair| i32::from(pair.1) == syntax)?;
    Some(Original { syntax, header, before, text, footer })
}

pub fn encode_verdict(verdict: Verdict) -> v1::Verdict {
    let status = match verdict.status {
        Status::Mate => v1::Status::Mate,
        Status::NoMate => v1::Status::NoMate,
        Status::Unknown => v1::Status::Unknown,
        Status::Invalid => v1::Status::Invalid,
        Status::Skipped => v1::Status::Skipped,
    };
    let limit = match verdict.limit {
        None => v1::Limit::None,
        Some(Limit::Time) => v1::Limit::Time,
        Some(Limit::Nodes) => v1::Limit::Nodes,
    };
    let key = |Key { uci, san, mate_in }| v1::Key { uci, san, mate_in };
    v1::Verdict {
        fen: verdict.fen,
        status: status.into(),
        mate_in: verdict.mate_in.map(MateIn::signed),
        no_mate_within: verdict.no_mate_within,
        shortest: verdict.shortest,
        all_keys: verdict.all_keys,
        keys: verdict.keys.into_iter().map(key).collect(),
        line: verdict.line,
        study: verdict.study.iter().map(encode_play).collect(),
        findings: verdict.findings.into_iter().map(encode_finding).collect(),
        limit: limit.into(),
        message: verdict.message,
        nodes: verdict.nodes,
        seconds: verdict.seconds,
        progress: None,
        grade: verdict.grade.map(|Grade { themes, difficulty }| v1::Grade {
            themes: themes.into_iter().map(|theme| theme.name().to_owned()).collect(),
            difficulty: difficulty.into(),
        }),
    }
}

pub fn decode_verdict(verdict: v1::Verdict) -> Verdict {
    let status = match verdict.status() {
        v1::Status::Mate => Status::Mate,
        v1::Status::NoMate => Status::NoMate,
        v1::Status::Unknown => Status::Unknown,
        v1::Status::Invalid => Status::Invalid,
        v1::Status::Skipped => Status::Skipped,
    };
    let limit = match verdict.limit() {
        v1::Limit::None => None,
        v1::Limit::Time => Some(Limit::Time),
        v1::Limit::Nodes => Some(Limit::Nodes),
    };
    let key = |v1::Key { uci, san, mate_in }| Key { uci, san, mate_in };
    Verdict {
        status,
        limit,
        keys: verdict.keys.into_iter().map(key).collect(),
        findings: verdict.findings.into_iter().filter_map(decode_finding).collect(),
        fen: verdict.fen,
        line: verdict.line,
        study: decode_plays(&verdict.study).unwrap_or_default(),
        message: verdict.message,
        mate_in: verdict.mate_in.and_then(MateIn::from_signed),
        shortest: verdict.shortest,
        all_keys: verdict.all_keys,
        no_mate_within: verdict.no_mate_within,
        nodes: verdict.nodes,
        seconds: verdict.seconds,
        grade: verdict.grade.map(|v1::Grade { themes, difficulty }| Grade {
            themes: themes.iter().filter_map(|name| Theme::from_name(name)).collect(),
            difficulty: difficulty.try_into().unwrap_or(u16::MAX),
        }),
    }
}

pub fn encode_finding(Finding { kind, message, ply, moves }: Finding) -> v1::Finding {
    v1::Finding { kind: kind.name().to_owned(), message, ply, moves }
}

/// `None` for a kind that only a later release knows.
pub fn decode_finding(v1::Finding { kind, message, ply, moves }: v1::Finding) -> Option<Finding> {
    let kind = FindingKind::ALL.into_iter().find(|known| known.name() == kind)?;
    Some(Finding { kind, message, ply, moves })
}

pub fn encode_play(play: &Play) -> v1::Play {
    v1::Play {
        uci: play.uci.to_string(),
        refutes: play.refutes,
        next: play.next.iter().map(encode_play).collect(),
    }
}

pub fn decode_plays(plays: &[v1::Play]) -> Result<Vec<Play>, ParseUciMoveError> {
    let play = |play: &v1::Play| {
        Ok(Play { uci: play.uci.parse::<UciMove>()?, refutes: play.refutes, next: decode_plays(&play.next)? })
    };
    plays.iter().map(play).collect()
}

pub fn encode_row(Row { index, puzzle, verdict }: Row) -> v1::Row {
    v1::Row { index, puzzle: Some(encode_puzzle(puzzle)), verdict: Some(encode_verdict(verdict)) }
}

pub fn decode_row(row: v1::Row) -> Row {
    Row {
        index: row.index,
        puzzle: decode_puzzle(row.puzzle.unwrap_or_default()),
        verdict: decode_verdict(row.verdict.unwrap_or_default()),
    }
}
