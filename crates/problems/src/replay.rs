//! Plays a row's moves on the board, to give each its SAN. What is illegal, which only a faulty coordinator could send, is left out.

use std::fmt;

use plymill_chess::{MAX_DISTANCE, Unopposed, UnopposedPlay, pass};
use plymill_puzzles::layout::move_number;
use plymill_tree as tree;
use serde::Serialize;
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Position};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Played {
    pub uci: UciMove,
    pub san: String,
    #[serde(skip)]
    is_en_passant: bool,
    #[serde(skip)]
    stalemates: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Attack {
    #[serde(flatten)]
    pub played: Played,
    pub zugzwang: bool,
    pub threats: Vec<Attack>,
    pub variations: Vec<Defence>,
    pub refutations: Vec<Played>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Defence {
    #[serde(flatten)]
    pub played: Played,
    pub continuations: Vec<Attack>,
}

/// A row's `play`. Forced play has no set lines, and other play has nothing else.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Play {
    pub set_play: Vec<Defence>,
    pub set_lines: Vec<Vec<Played>>,
    pub tries: Vec<Attack>,
    pub keys: Vec<Attack>,
    /// Its lines stop before their end.
    pub cut: bool,
}

impl Played {
    /// Also makes the move.
    pub(crate) fn on(position: &mut Chess, uci: UciMove) -> Option<Self> {
        let played = uci.to_move(position).ok()?;
        let san = SanPlus::from_move_and_play_unchecked(position, played).to_string();
        Some(Self { uci, san, is_en_passant: played.is_en_passant(), stalemates: position.is_stalemate() })
    }
}

/// As a magazine prints it, which is SAN with marks for en passant and stalemate.
impl fmt::Display for Played {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (bare, check) = self.san.split_at(self.san.trim_end_matches(['+', '#']).len());
        let en_passant = if self.is_en_passant { " e.p." } else { "" };
        write!(out, "{bare}{en_passant}{}", if self.stalemates { "=" } else { check })
    }
}

impl Attack {
    /// Whether a refutation takes the man that has just moved, on the square that it went to.
    pub(crate) fn fails_trivially(&self) -> bool {
        self.refutations.iter().any(|refutation| refutation.uci.to() == self.played.uci.to())
    }
}

impl Play {
    pub(crate) fn of(phases: &tree::Phases, start: &Chess) -> Self {
        let passed = pass(start);
        match phases {
            tree::Phases::Forced(phases) => {
                let (keys, tries) = attacks(&phases.attacks, start, MAX_DISTANCE)
                    .into_iter()
                    .partition(|attack| attack.refutations.is_empty());
                let set_play = passed.map(|passed| defences(&phases.set_play, &passed, MAX_DISTANCE));
                Self {
                    set_play: set_play.unwrap_or_default(),
                    set_lines: Vec::new(),
                    tries,
                    keys,
                    cut: phases.is_cut,
                }
            }
            tree::Phases::SetLines(lines) => {
                let set_lines =
                    lines.iter().filter_map(|moves| line(Unopposed::Help, passed.as_ref()?, moves));
                Self { set_lines: set_lines.collect(), ..Self::default() }
            }
        }
    }

    /// For play in which no threat was looked for.
    pub(crate) fn forget_zugzwangs(&mut self) {
        let set_play = self.set_play.iter_mut().flat_map(|defence| &mut defence.continuations);
        let mut waiting = Vec::from_iter(set_play.chain(&mut self.tries).chain(&mut self.keys));
        while let Some(attack) = waiting.pop() {
            attack.zugzwang = false;
            waiting.extend(attack.variations.iter_mut().flat_map(|defence| &mut defence.continuations));
        }
    }
}

/// No stipulation asks for more moves than are `left` at the start, and that bounds every walk through the result.
/// These two use loops, since adapters would take many frames of the stack for each move.
fn attacks(attacks: &[tree::Attack], position: &Chess, left: u8) -> Vec<Attack> {
    let mut replayed = Vec::new();
    let Some(left) = left.checked_sub(1) else { return replayed };
    for attack in attacks {
        let mut next = position.clone();
        let Some(played) = Played::on(&mut next, attack.uci) else { continue };
        let refutations =
            Vec::from_iter(attack.refutations.iter().filter_map(|&uci| Played::on(&mut next.clone(), uci)));
        if refutations.len() < attack.refutations.len() {
            continue;
        }
        let threats = match pass(&next) {
            Some(passed) => self::attacks(&attack.threats, &passed, left),
            None => Vec::new(),
        };
        let variations = defences(&attack.variations, &next, left);
        let zugzwang = threats.is_empty() && !next.is_check() && !variations.is_empty();
        replayed.push(Attack { played, zugzwang, threats, variations, refutations });
    }
    replayed
}

fn defences(defences: &[tree::Defence], position: &Chess, left: u8) -> Vec<Defence> {
    let mut replayed = Vec::new();
    for defence in defences {
        let mut next = position.clone();
        if let Some(played) = Played::on(&mut next, defence.uci) {
            replayed.push(Defence { played, continuations: attacks(&defence.continuations, &next, left) });
        }
    }
    replayed
}

/// Whether the side that makes the move `at` of a line of this length also makes the next.
pub(crate) fn moves_again(genre: Unopposed, at: usize, length: usize) -> bool {
    let play = UnopposedPlay { genre, aim: plymill_chess::Aim::Mate, plies: 0 };
    play.moves_again(u16::try_from(length - at - 1).unwrap_or(u16::MAX))
}

/// A line of help or series play, if it is legal and no longer than a stipulation can ask for.
pub(crate) fn line(genre: Unopposed, start: &Chess, moves: &[UciMove]) -> Option<Vec<Played>> {
    let mut position = start.clone();
    let play = |(at, &uci): (usize, &UciMove)| {
        let played = Played::on(&mut position, uci)?;
        if moves_again(genre, at, moves.len()) {
            position = pass(&position)?;
        }
        Some(played)
    };
    (moves.len() <= 2 * usize::from(MAX_DISTANCE)).then(|| moves.iter().enumerate().map(play).collect())?
}

/// Numbers a line whose first move is at `first_ply`. Whoever would begin a whole move has the even plies.
pub(crate) fn numbered(genre: Unopposed, first_ply: usize, line: &[Played]) -> String {
    numbered_moves(genre, first_ply, line).join(" ")
}

pub(crate) fn numbered_moves(genre: Unopposed, first_ply: usize, line: &[Played]) -> Vec<String> {
    let mut ply = first_ply;
    let mut words = Vec::new();
    for (at, played) in line.iter().enumerate() {
        let number = if at == 0 || ply.is_multiple_of(2) { move_number(ply) } else { String::new() };
        words.push(format!("{number}{played}"));
        ply += 1 + usize::from(moves_again(genre, at, line.len()));
    }
    words
}

/// Help play of n.5 moves starts in the middle of its first.
pub(crate) fn first_ply(play: UnopposedPlay) -> usize {
    usize::from(play.genre == Unopposed::Help && play.starter_finishes())
}

/// A solution with its numbers. One that cannot be replayed is given in UCI.
pub(crate) fn solution_text(play: UnopposedPlay, start: &Chess, moves: &[UciMove]) -> String {
    match line(play.genre, start, moves) {
        Some(line) => numbered(play.genre, first_ply(play), &line),
        None => format!("illegal: {}", Vec::from_iter(moves.iter().map(UciMove::to_string)).join(" ")),
    }
}
