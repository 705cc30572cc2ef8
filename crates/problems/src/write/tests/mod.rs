//! Rows that are built by hand, their findings, and what each format makes of them.

mod extremes;
mod findings;
mod formats;
mod magazine;

use plymill_chess::after;
use plymill_tree::{Attack, Defence, ForcedPhases, Phases};
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;

use crate::{Format, Key, Problem, Row, RowWriter, Status, Twin, Verdict, WriteOptions, solution_findings};

const HELPMATE: &str = "8/8/7K/8/4r3/8/2N2R2/3k4 b - -";
const ROOK_AND_KING: &str = "7k/8/5K2/8/8/8/8/R7 w - -";

fn moves(line: &str) -> Vec<UciMove> {
    line.split_whitespace().map(|uci| uci.parse().unwrap()).collect()
}

fn attack(uci: &str, threats: Vec<Attack>, variations: Vec<Defence>) -> Attack {
    Attack { uci: moves(uci)[0], threats, variations, refutations: Vec::new() }
}

/// Attacks after which nothing is shown.
fn ends(ucis: &str) -> Vec<Attack> {
    ucis.split_whitespace().map(|uci| attack(uci, Vec::new(), Vec::new())).collect()
}

fn defence(uci: &str, continuations: Vec<Attack>) -> Defence {
    Defence { uci: moves(uci)[0], continuations }
}

fn refuted(attack: Attack, refutations: &str) -> Attack {
    Attack { refutations: moves(refutations), ..attack }
}

fn row(fen: &str, stipulation: &str) -> Row {
    let (fen, stipulation) = (fen.to_owned(), stipulation.to_owned());
    let problem = Problem { source: "in/a.olv:3".into(), fen, stipulation, ..Problem::default() };
    let fen = Some(problem.admit().unwrap().fen);
    Row { index: 1, problem, verdict: Verdict { fen, status: Status::Solved, ..Verdict::default() } }
}

fn with_findings(mut row: Row) -> Row {
    row.verdict.findings = solution_findings(&row.problem, &row.problem.admit().unwrap(), &row.verdict);
    row
}

fn with_twin(mut row: Row, index: u64, heading: &str) -> Row {
    let letter = heading.trim_start_matches('+')[..1].to_owned();
    (row.index, row.problem.twin) = (index, Some(Twin { letter, heading: heading.to_owned() }));
    row
}

fn unopposed(fen: &str, stipulation: &str, solutions: &[&str]) -> Row {
    let mut row = row(fen, stipulation);
    row.verdict.solutions = solutions.iter().map(|line| moves(line)).collect();
    with_findings(row)
}

/// Each attack without a refutation is a key, of full length unless it mates at once.
fn forced(fen: &str, stipulation: &str, set_play: Vec<Defence>, attacks: Vec<Attack>) -> Row {
    let mut row = row(fen, stipulation);
    let start = row.problem.admit().unwrap().position;
    let length = stipulation.rsplit(['#', '=']).next().unwrap().parse().unwrap();
    for key in attacks.iter().filter(|attack| attack.refutations.is_empty()) {
        let played = key.uci.to_move(&start).unwrap();
        let moves = if plymill_chess::Aim::Mate.is_reached(&after(&start, played)) { 1 } else { length };
        let san = SanPlus::from_move(start.clone(), played).to_string();
        row.verdict.keys.push(Key { uci: key.uci, san, moves });
    }
    row.verdict.play = Some(Phases::Forced(ForcedPhases { set_play, attacks, is_cut: false }));
    with_findings(row)
}

/// Part of the play of the first problem in `examples/originals.olv`.
fn two_mover() -> Row {
    let set_play = [("f6d5", "d1g4"), ("f6g4", "d1g4"), ("f6h5", "d1g4")];
    let key =
        attack("d1g1", ends("g1h2"), vec![defence("f6g4", ends("g1g4")), defence("h4h3", ends("g1g3"))]);
    let attacks = vec![
        refuted(attack("d1e2", ends("e2h2"), vec![defence("f6g4", ends("e2g4"))]), "h4h3"),
        key,
        refuted(attack("d1g4", Vec::new(), Vec::new()), "f6g4"),
    ];
    let set_play = set_play.map(|(uci, mate)| defence(uci, ends(mate))).into();
    let mut row = forced("8/8/4Bn2/5K2/7k/8/2p5/3Q3N w - -", "#2", set_play, attacks);
    let tags = [("author", "A. Composer"), ("source", "A Column"), ("date", "1999"), ("award", "2nd Prize")];
    row.problem.tags = tags.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
    row
}

fn written_with(format: Format, options: WriteOptions, rows: &[Row]) -> String {
    let mut writer = RowWriter::with(format, options, Vec::new()).unwrap();
    rows.iter().for_each(|row| writer.write(row).unwrap());
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

fn written(format: Format, rows: &[Row]) -> String {
    written_with(format, WriteOptions::default(), rows)
}

/// The text below the diagram.
fn solution(row: Row) -> String {
    written(Format::Text, &[row]).splitn(3, "\n\n").last().unwrap().trim_end().to_owned()
}
