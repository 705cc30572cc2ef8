//! Grows a world where that is cheapest, and passes each win back to the nodes that wait for it.
//!
//! An attack's defences are taken up one at a time, so a poor attack brings in only the one that refutes it.

use arrayvec::ArrayVec;
use plymill_chess::{MAX_DISTANCE, Mover};
use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::{Bitboard, Role};

use super::arena::Id;
use super::frontier::Frontier;
use super::graph::{And, Defence, Graph, Node, Or, Stage, Standing, Way, map_bytes};
use super::tolls::{Cost, Risk, Tolls, admission};
use crate::board::{Board, Move};
use crate::hunt::graph::MOST_MOVES;
use crate::{Budget, Searcher, Stopped};

/// A node lets in attacks that cost this much more than is due, and passes on no smaller saving. So it is visited less often.
const MARGIN: Cost = 8;
/// The work of looking up a position and of judging a defence, in nodes of the exact search.
const LOOKUP_WORK: u64 = 4;
const DEFENCE_WORK: u64 = 2;

pub(super) struct Growth {
    pub graph: Graph,
    pub tolls: &'static Tolls,
    pub frontier: Frontier,

    /// The won positions, without the defender's pawns. What wins once tends to win wherever those stand.
    pub familiar: FxHashSet<u64>,
    /// By the squares of the defender's men and the attacker's last move.
    repetitions: FxHashMap<(Bitboard, u16), u16>,
    /// Nodes with a child that has just been won.
    woken: Vec<Node>,
    /// Work that the budget has not been charged for yet.
    pub unpaid: u64,
}

/// Why an attack is not let in.
enum Refusal {
    Stalemate,
    /// It costs at least so much.
    TooRisky(Cost),
}

impl Growth {
    /// Also gives the root, unless it is stalemate.
    pub(super) fn new(
        board: Board,
        mover: Mover,
        tolls: &'static Tolls,
        familiar: FxHashSet<u64>,
    ) -> Option<(Self, Node)> {
        let (frontier, repetitions, woken) = Default::default();
        let graph = Graph::new(board);
        let mut growth = Self { graph, tolls, frontier, familiar, repetitions, woken, unpaid: 0 };
        let root = match mover {
            Mover::Attacks => {
                // Its key has to be a move of the graph.
                let or = growth.graph.or(board);
                growth.graph.ors[or].stage = Stage::Narrowed(0);
                Node::Or(or)
            }
            Mover::GetsMated => Node::And(growth.add_and(&board, None, Cost::MAX).ok()?),
        };
        Some((growth, root))
    }

    pub(super) fn bytes(&self) -> usize {
        let maps = map_bytes(self.familiar.capacity() / 2 + self.repetitions.capacity());
        self.graph.bytes() + self.frontier.bytes() + maps
    }

    /// Notes a way to a node, and has it visited at the cost `due` if that way is the cheapest.
    pub(super) fn reach(&mut self, node: Node, way: Way, due: Cost) {
        self.unpaid += 1;
        let mark = self.graph.mark(node);
        let margin = if mark.is_passed_on { MARGIN } else { 0 };
        if mark.matters_to(way) && mark.way.is_none_or(|old| way.plus(margin).cost < old.cost) {
            (mark.way, mark.is_passed_on) = (Some(way), false);
            self.frontier.push(node, due);
        }
    }

    /// It changes nothing if it is stopped.
    pub(super) fn visit(
        &mut self,
        node: Node,
        searcher: &mut Searcher,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let mark = *self.graph.mark(node);
        let Some(way) = mark.way.filter(|&way| mark.matters_to(way)) else { return Ok(()) };
        match node {
            Node::Or(or) if self.graph.ors[or].stage == Stage::New => {
                self.examine(or, searcher, budget)?;
                self.frontier.push(node, way.cost);
            }
            Node::Or(or) => self.attack(or, way),
            Node::And(and) if !mark.is_passed_on => self.defend(and),
            Node::And(_) => {}
        }
        while let Some(parent) = self.woken.pop() {
            match parent {
                Node::Or(_) => self.win(parent),
                Node::And(and) => self.defend(and),
            }
        }
        Ok(())
    }

    fn examine(&mut self, or: Id<Or>, searcher: &mut Searcher, budget: &mut Budget) -> Result<(), Stopped> {
        let board = self.graph.ors[or].board;
        let known = searcher.probe(&board, Mover::Attacks, MAX_DISTANCE.into());
        let proved = Some(known.proved).filter(|&moves| (1..=MAX_DISTANCE).contains(&moves));
        // A defence that allows a mate in one gets no node.
        let is_short =
            proved.is_none() && known.disproved < 2 && searcher.mate_in_two(&board, budget)?.is_some();
        let mate_in = if is_short { Some(2) } else { proved };
        let is_settled = known.disproved.max(1) >= mate_in.map_or(MAX_DISTANCE, |moves| moves - 1);
        self.unpaid += LOOKUP_WORK;
        self.graph.ors[or].mate_in = mate_in;
        self.graph.ors[or].stage =
            if is_settled || board.has_bare_king() { Stage::Complete } else { Stage::Narrowed(0) };
        if let Some(moves) = mate_in {
            self.win(Node::Or(or));
            self.graph.ors[or].mark.standing = Standing::Won { moves };
        }
        Ok(())
    }

    fn attack(&mut self, or: Id<Or>, way: Way) {
        let is_news = !std::mem::replace(&mut self.graph.ors[or].mark.is_passed_on, true);
        if is_news {
            self.graph.ors[or]
                .attacks
                .ids()
                .for_each(|attack| self.reach_attack(self.graph.attacks[attack], way));
        }
        let most = self.frontier.reached().saturating_add(MARGIN).saturating_sub(way.cost);
        let is_due = matches!(self.graph.ors[or].stage, Stage::Narrowed(least) if least <= most);
        if is_due {
            self.widen(or, way, most);
        }
        if let Stage::Narrowed(least) = self.graph.ors[or].stage
            && let Some(due) = way.cost.checked_add(least).filter(|_| is_news || is_due)
        {
            self.frontier.push(Node::Or(or), due);
        }
    }

    fn reach_attack(&mut self, and: Id<And>, way: Way) {
        let And { toll, risk, .. } = self.graph.ands[and];
        let overtime = if way.left == 0 { self.tolls.overtime } else { 0 };
        let way = Way { left: way.left.saturating_sub(1), ..way.plus(toll + overtime) };
        self.reach(Node::And(and), way, way.plus(admission(risk)).cost);
    }

    /// Lets in the attacks that cost no more than `most`.
    fn widen(&mut self, or: Id<Or>, way: Way, most: Cost) {
        let Or { board, attacks: earlier, .. } = self.graph.ors[or];
        let mut attacks: ArrayVec<_, MOST_MOVES> = self.graph.attacks.run(earlier).iter().copied().collect();
        let mut least_left_out: Option<Cost> = None;
        for m in board.legal_moves().moves() {
            let and = match self.admit(or, &board, m, most) {
                Ok(and) if attacks[..earlier.len()].contains(&and) => continue,
                Ok(and) => and,
                Err(Refusal::Stalemate) => continue,
                Err(Refusal::TooRisky(price)) => {
                    least_left_out = Some(least_left_out.map_or(price, |least| least.min(price)));
                    continue;
                }
            };
            attacks.push(and);
            self.graph.link_attack(or, and);
            if self.graph.ands[and].mark.is_won() {
                self.win(Node::Or(or));
            }
            self.reach_attack(and, way);
        }
        if attacks.len() > earlier.len() {
            self.graph.ors[or].attacks = self.graph.attacks.add_run(attacks);
        }
        self.graph.ors[or].stage = least_left_out.map_or(Stage::Complete, Stage::Narrowed);
    }

    fn admit(&mut self, or: Id<Or>, board: &Board, m: Move, most: Cost) -> Result<Id<And>, Refusal> {
        self.unpaid += LOOKUP_WORK;
        let next = board.play(m);
        let is_familiar = self.is_familiar(&next, Mover::GetsMated);
        let and = match self.graph.find_and(&next) {
            Some(and) => and,
            None => {
                let toll = if is_familiar { 0 } else { self.tolls.of_attack(board, m) };
                let left = most.checked_sub(toll).ok_or(Refusal::TooRisky(toll))?;
                let and = self.add_and(&next, Some((or, m)), left).map_err(|refusal| match refusal {
                    Refusal::TooRisky(price) => Refusal::TooRisky(price.saturating_add(toll)),
                    Refusal::Stalemate => Refusal::Stalemate,
                })?;
                let count =
                    self.repetitions.entry((next.us(), m.to as u16 * 8 + m.becomes as u16)).or_default();
                *count = count.saturating_add(1);
                self.graph.ands[and].toll = toll + self.tolls.repetition * count.ilog2() as Cost;
                and
            }
        };
        let And { toll, risk, .. } = &mut self.graph.ands[and];
        *toll = if is_familiar { 0 } else { *toll };
        let price = toll.saturating_add(admission(*risk));
        if price <= most { Ok(and) } else { Err(Refusal::TooRisky(price)) }
    }

    /// Adds a position with the defender to move, if its admission costs no more than `most`.
    fn add_and(
        &mut self,
        board: &Board,
        origin: Option<(Id<Or>, Move)>,
        most: Cost,
    ) -> Result<Id<And>, Refusal> {
        let sets = board.legal_moves();
        if sets.is_empty() && !board.in_check() {
            return Err(Refusal::Stalemate);
        }
        let mut defences = ArrayVec::<Defence, MOST_MOVES>::new();
        let mut risk = Risk::default();
        // Captures and promotions go first, since one of them is often enough to refuse it.
        let wild = board.them() | Bitboard::BACKRANKS;
        for m in
            [wild, !wild].into_iter().flat_map(|targets| sets.iter().flat_map(move |set| set.onto(targets)))
        {
            self.unpaid += DEFENCE_WORK;
            let next = board.play(m);
            if next.mate_in_one().is_none() {
                let danger = self.tolls.of_defence(board, m, &next);
                risk.add(self.tolls, danger, !danger.is_free() && self.is_familiar(&next, Mover::Attacks));
                if admission(risk.cost) > most {
                    return Err(Refusal::TooRisky(admission(risk.cost)));
                }
                defences.push(Defence { m, danger, to: None });
            }
        }
        defences.sort_by_cached_key(|defence| self.place_of(board, defence));
        let has_weak_defences = defences.len() < sets.size();
        let and = And::new(origin, self.graph.defences.add_run(defences), has_weak_defences, risk.cost);
        Ok(self.graph.add_and(board, and))
    }

    /// Wild defences go first: they are soon refuted or soon too costly. A pawn's move goes last, since it opens a world
    /// of its own. Among the others, one to a position that is there already adds nothing.
    fn place_of(&self, board: &Board, defence: &Defence) -> impl Ord + use<> {
        let Defence { m, danger, .. } = *defence;
        let wildness = danger.is_wild.then(|| danger.toll());
        let is_new = !danger.is_wild && !self.graph.has_or(&board.play(m));
        (std::cmp::Reverse(wildness), m.role == Role::Pawn, is_new)
    }

    /// Takes up the first defence that is not refuted.
    fn defend(&mut self, and: Id<And>) {
        let board = self.graph.board_of(and);
        let And { defences, mark, .. } = self.graph.ands[and];
        self.graph.ands[and].mark.is_passed_on = true;
        let mut holding = None;
        let mut risk = Risk::default();
        for id in defences.ids() {
            let Defence { m, danger, to } = self.graph.defences[id];
            self.unpaid += 1;
            if holding.is_none() {
                let or = to.unwrap_or_else(|| self.follow(and, &board, id));
                if self.graph.ors[or].mark.is_won() {
                    continue;
                }
                holding = Some(or);
            }
            risk.add(
                self.tolls,
                danger,
                !danger.is_free() && self.is_familiar(&board.play(m), Mover::Attacks),
            );
        }
        self.graph.ands[and].risk = risk.cost;
        if holding.is_none() {
            self.win(Node::And(and));
        }
        let Some(way) = mark.way else { return };
        if let Some(or) = holding {
            let due = if self.graph.ors[or].stage == Stage::New { admission(risk.cost) } else { risk.cost };
            self.reach(Node::Or(or), way.plus(risk.cost), way.plus(due).cost);
            return;
        }
        // Every defence is refuted, but some may last too long.
        for id in defences.ids() {
            let Defence { danger, to, .. } = self.graph.defences[id];
            let way = way.plus(danger.toll());
            to.into_iter().for_each(|or| self.reach(Node::Or(or), way, way.cost));
        }
    }

    fn follow(&mut self, and: Id<And>, board: &Board, defence: Id<Defence>) -> Id<Or> {
        self.unpaid += LOOKUP_WORK;
        let or = self.graph.or(board.play(self.graph.defences[defence].m));
        self.graph.link_defence(and, or);
        self.graph.defences[defence].to = Some(or);
        or
    }

    fn win(&mut self, node: Node) {
        if self.graph.mark(node).is_won() {
            return;
        }
        self.graph.mark(node).standing = Standing::JustWon;
        let likeness = match node {
            Node::Or(or) => {
                self.woken.extend(self.graph.parents_of_or(or).map(Node::And));
                likeness(&self.graph.ors[or].board, Mover::Attacks)
            }
            Node::And(and) => {
                self.woken.extend(self.graph.parents_of_and(and).map(Node::Or));
                likeness(&self.graph.board_of(and), Mover::GetsMated)
            }
        };
        self.familiar.insert(likeness);
    }

    fn is_familiar(&self, board: &Board, mover: Mover) -> bool {
        self.familiar.contains(&likeness(board, mover))
    }
}

fn likeness(board: &Board, mover: Mover) -> u64 {
    board.hash_without_pawns_of(if mover == Mover::Attacks { !board.turn() } else { board.turn() })
}
