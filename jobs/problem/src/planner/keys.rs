//! The search for the keys of forced play: the top of its AND/OR tree, as far as it has been split.
//!
//! Each attack is tried with one move, then with two, and so on. That gives a key's fewest moves, and finds the
//! short keys first. A move that outlasts its slice becomes a node, whose own moves are then asked about.

use plymill_chess::{ForcedPlay, Turn, moves_in_text_order};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Position};

use crate::replay::{self, played, position_after};
use crate::unit::{Line, Moves, Settled, Standing, Stop};
use crate::wire::{Faulty, require};

/// Once so many defences have failed, the others are likely to, and so to be needed.
const FAILED_DEFENCES_UNTIL_ALL: usize = 2;

pub(super) struct KeySearch {
    start: Chess,
    play: ForcedPlay,
    root: Node,
}

struct Node {
    turn: Turn,
    /// The likeliest to decide first.
    branches: Vec<Branch>,
}

struct Branch {
    uci: UciMove,
    standing: Standing,
    work: Work,
}

enum Work {
    Free,
    /// A unit has it.
    Dealt,
    Split(Node),
}

impl KeySearch {
    pub(super) fn new(start: &Chess, play: ForcedPlay) -> Self {
        let turn = play.first_turn();
        let moves = if play.outcome(start, turn).is_none() { moves_in_text_order(start) } else { Vec::new() };
        let root = Node::new(turn, moves.iter().map(|legal| legal.to_uci(CastlingMode::Standard)));
        Self { start: start.clone(), play, root }
    }

    /// Takes up what [`nodes`](Self::nodes) gave.
    pub(super) fn resume(&mut self, nodes: Vec<Moves>) -> Result<(), Faulty> {
        const MISFIT: &str = "its positions do not fit the problem";
        for stored in nodes {
            let (moves, standings): (Line, Vec<_>) = stored.moves.iter().copied().unzip();
            if let Some((&last, above)) = stored.path.split_last() {
                let position = position_after(&self.start, &stored.path)?;
                let parent = self.root.below(above).ok_or(Faulty(MISFIT))?;
                let turn = parent.turn_after(last).ok_or(Faulty(MISFIT))?;
                check_replies(&position, self.play, turn, &moves)?;
                parent.branch(last).expect("it has a turn").work =
                    Work::Split(Node::new(turn, moves.clone()));
            }
            let node = self.root.below(&stored.path).expect("it has just been made");
            require(node.branches.iter().map(|branch| branch.uci).eq(moves), MISFIT)?;
            let left = node.left();
            for (branch, standing) in node.branches.iter_mut().zip(standings) {
                require(is_news(branch.standing, standing, left), MISFIT)?;
                branch.standing = standing;
            }
            require(stored.path.is_empty() || node.verdict().is_none(), MISFIT)?;
        }
        Ok(())
    }

    /// Every node, parents first.
    pub(super) fn nodes(&self) -> Vec<Moves> {
        let mut nodes = Vec::new();
        let mut waiting = vec![(Line::new(), &self.root)];
        while let Some((path, node)) = waiting.pop() {
            for branch in &node.branches {
                if let Work::Split(below) = &branch.work {
                    waiting.push(([&path[..], &[branch.uci]].concat(), below));
                }
            }
            let moves = node.branches.iter().map(|branch| (branch.uci, branch.standing)).collect();
            nodes.push(Moves { path, left: node.left(), moves });
        }
        nodes
    }

    /// Refuses what cannot have come of these moves.
    pub(super) fn check(&self, asked: &Moves, Settled { standings, stop }: &Settled) -> Result<(), Faulty> {
        const UNASKED: &str = "the answer does not fit the moves that were asked about";
        require(standings.len() == asked.moves.len(), UNASKED)?;
        let position = position_after(&self.start, &asked.path)?;
        for (&(uci, before), &standing) in asked.moves.iter().zip(standings) {
            require(is_news(before, standing, asked.left), UNASKED)?;
            if let Standing::Won(moves) = standing {
                replay::win(&position, uci, self.play, asked.turn_after(moves))?;
            }
        }
        let Some(Stop { place, replies }) = stop else { return Ok(()) };
        let moves = standings.get(*place).and_then(|standing| standing.open()).ok_or(Faulty(UNASKED))?;
        check_replies(&played(&position, asked.moves[*place].0)?, self.play, asked.turn_after(moves), replies)
    }

    /// Takes an answer that has been checked. The search is split where it stopped, if it says so.
    pub(super) fn take(&mut self, asked: &Moves, Settled { standings, stop }: Settled) {
        self.root.change(&asked.path, |node| {
            for (&(uci, _), standing) in asked.moves.iter().zip(standings) {
                *node.branch(uci).expect("it was dealt") = Branch { uci, standing, work: Work::Free };
            }
            if let Some(Stop { place, replies }) = stop {
                let (uci, _) = asked.moves[place];
                let turn = node.turn_after(uci).expect("it is open");
                node.branch(uci).expect("it was dealt").work = Work::Split(Node::new(turn, replies));
            }
        });
    }

    /// Whether a unit's position is still undecided.
    pub(super) fn needs(&mut self, unit: &Moves) -> bool {
        self.root.below(&unit.path).is_some()
    }

    /// The next unit, where so many threads share the search.
    pub(super) fn deal(&mut self, threads: usize) -> Option<Moves> {
        let (_, mut path) = self.root.most_urgent()?;
        path.reverse();
        let node = self.root.below(&path).expect("it was just found");
        let left = node.left();
        let mut free = Vec::from_iter(node.branches.iter_mut().filter(|branch| branch.is_free()));
        free.sort_by_key(|branch| branch.standing.open());
        free.truncate(free.len().div_ceil(threads));
        free.iter_mut().for_each(|branch| branch.work = Work::Dealt);
        Some(Moves { path, left, moves: free.iter().map(|branch| (branch.uci, branch.standing)).collect() })
    }

    pub(super) fn has_free_moves(&self) -> bool {
        self.root.most_urgent().is_some_and(|(is_speculative, _)| !is_speculative)
    }

    /// The fewest moves for which some first move is not settled.
    pub(super) fn open_length(&self) -> Option<ForcedPlay> {
        let moves = self.root.branches.iter().filter_map(|branch| branch.standing.open()).min()?;
        Some(ForcedPlay { moves, ..self.play })
    }

    /// Each with its fewest moves, in the order of their text.
    pub(super) fn keys(&self) -> impl Iterator<Item = (UciMove, u8)> {
        self.root.branches.iter().filter_map(|branch| Some((branch.uci, branch.standing.won()?)))
    }
}

fn is_news(before: Standing, now: Standing, left: u8) -> bool {
    now.may_follow(before) && now.open().or(now.won()).is_none_or(|moves| moves <= left)
}

fn check_replies(position: &Chess, play: ForcedPlay, turn: Turn, replies: &[UciMove]) -> Result<(), Faulty> {
    let legal = position.legal_moves();
    let are_all = legal.len() == replies.len()
        && legal.iter().all(|reply| replies.contains(&reply.to_uci(CastlingMode::Standard)));
    require(
        are_all && play.outcome(position, turn).is_none(),
        "the replies are not those that the rules leave open",
    )
}

impl Branch {
    fn is_free(&self) -> bool {
        self.standing.open().is_some() && matches!(self.work, Work::Free)
    }
}

impl Node {
    fn new(turn: Turn, moves: impl IntoIterator<Item = UciMove>) -> Self {
        let standing = Standing::Open(if let Turn::Defence(left) = turn { left } else { 1 });
        Self {
            turn,
            branches: moves.into_iter().map(|uci| Branch { uci, standing, work: Work::Free }).collect(),
        }
    }

    fn left(&self) -> u8 {
        let (Turn::Attack(left) | Turn::Defence(left)) = self.turn;
        left
    }

    fn branch(&mut self, uci: UciMove) -> Option<&mut Branch> {
        self.branches.iter_mut().find(|branch| branch.uci == uci)
    }

    /// With the number of moves that it is being tried with. `None` unless it is open.
    fn turn_after(&mut self, uci: UciMove) -> Option<Turn> {
        let moves = self.branch(uci)?.standing.open()?;
        Some(if let Turn::Attack(_) = self.turn { Turn::Attack(moves) } else { self.turn }.next())
    }

    fn below(&mut self, path: &[UciMove]) -> Option<&mut Self> {
        path.iter().try_fold(self, |node, &uci| match &mut node.branch(uci)?.work {
            Work::Split(below) => Some(below),
            Work::Free | Work::Dealt => None,
        })
    }

    /// Changes a node below, and passes up what that decides.
    fn change(&mut self, path: &[UciMove], change: impl FnOnce(&mut Self)) {
        let Some((&first, rest)) = path.split_first() else { return change(self) };
        let left = self.left();
        let branch = self.branch(first).expect("a unit's position is in the tree");
        let Work::Split(below) = &mut branch.work else { unreachable!("a unit's position is in the tree") };
        below.change(rest, change);
        if let Some(wins) = below.verdict() {
            *branch = Branch { uci: first, standing: branch.standing.tried(wins, left), work: Work::Free };
        }
    }

    /// Whether the attacker wins, if that is known.
    fn verdict(&self) -> Option<bool> {
        let attacks = matches!(self.turn, Turn::Attack(_));
        let decides = |branch: &Branch| {
            if attacks { branch.standing.won().is_some() } else { branch.standing == Standing::Lost }
        };
        if self.branches.iter().any(decides) {
            return Some(attacks);
        }
        self.branches.iter().all(|branch| branch.standing.open().is_none()).then_some(!attacks)
    }

    /// The path, backwards, to the node whose free moves should be dealt next, and whether that is speculation:
    /// a defence is needed only if the likelier ones fail.
    fn most_urgent(&self) -> Option<(bool, Line)> {
        let failed = self.branches.iter().filter(|branch| branch.standing.won().is_some()).count();
        let needs_all = matches!(self.turn, Turn::Attack(_)) || failed >= FAILED_DEFENCES_UNTIL_ALL;
        let open = self.branches.iter().filter(|branch| branch.standing.open().is_some());
        let candidates = open.enumerate().filter_map(|(place, branch)| {
            let (is_speculative, path) = match &branch.work {
                Work::Free => (false, Line::new()),
                Work::Dealt => return None,
                Work::Split(below) => {
                    let (is_speculative, mut path) = below.most_urgent()?;
                    path.push(branch.uci);
                    (is_speculative, path)
                }
            };
            Some((is_speculative || (place > 0 && !needs_all), branch.standing.open(), path))
        });
        let (is_speculative, _, path) =
            candidates.min_by_key(|&(is_speculative, moves, _)| (is_speculative, moves))?;
        Some((is_speculative, path))
    }
}
