//! The positions of a small world, each of them once, and the moves between them in both directions.

use rustc_hash::FxHashMap;

use super::arena::{Arena, Id, Run};
use super::tolls::{Cost, Danger};
use crate::board::{Board, Move};

#[derive(Clone, Copy)]
pub(super) enum Node {
    Or(Id<Or>),
    And(Id<And>),
}

/// What both kinds of node have.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    /// The cheapest in this round, if there is one.
    pub way: Option<Way>,
    /// That way has been passed on to the nodes after it.
    pub is_passed_on: bool,
    pub standing: Standing,
}

impl Mark {
    pub(super) fn is_won(self) -> bool {
        self.standing != Standing::Open
    }

    /// Whether it may still lack a mate that is quick enough for this way.
    pub(super) fn matters_to(self, way: Way) -> bool {
        match self.standing {
            Standing::Open => true,
            Standing::JustWon => false,
            Standing::Won { moves } => moves > way.left,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Standing {
    #[default]
    Open,
    /// Its distance is worked out when the round ends.
    JustWon,
    Won {
        moves: u8,
    },
}

/// A way from the root to a node.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub cost: Cost,
    /// The attacker's moves that it leaves.
    pub left: u8,
}

impl Way {
    pub(super) fn plus(self, toll: Cost) -> Self {
        Self { cost: self.cost.saturating_add(toll), ..self }
    }
}

/// The attacker is to move.
pub(super) struct Or {
    pub board: Board,
    pub mark: Mark,
    pub stage: Stage,
    /// A mate that was proved outside the graph.
    pub mate_in: Option<u8>,
    /// Those that have been let in.
    pub attacks: Run,
    parents: Option<Id<Link<And>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// It has not been asked of the table, nor searched for a short mate.
    New,
    /// No attack that is left out costs less than this.
    Narrowed(Cost),
    /// Every attack is let in, or none could improve on what is known.
    Complete,
}

/// The defender is to move.
pub(super) struct And {
    /// Only these keep a board, since they are the fewer. With no attack, it is the root.
    pub origin: Option<(Id<Or>, Move)>,
    pub mark: Mark,
    /// Those that allow no mate in one, in the order in which they are taken up.
    pub defences: Run,
    /// There are others too.
    pub has_weak_defences: bool,
    /// For the attack itself, and for the defences that are not refuted yet.
    pub toll: Cost,
    pub risk: Cost,
    parents: Option<Id<Link<Or>>>,
}

impl And {
    pub(super) fn new(
        origin: Option<(Id<Or>, Move)>,
        defences: Run,
        has_weak_defences: bool,
        risk: Cost,
    ) -> Self {
        Self { origin, mark: Mark::default(), defences, has_weak_defences, toll: 0, risk, parents: None }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Defence {
    pub m: Move,
    pub danger: Danger,
    /// `None` until the defences before it are refuted.
    pub to: Option<Id<Or>>,
}

/// One of a node's parents.
pub(super) struct Link<T> {
    parent: Id<T>,
    next: Option<Id<Self>>,
}

pub(super) struct Graph {
    pub root: Board,
    pub ors: Arena<Or>,
    pub ands: Arena<And>,
    pub attacks: Arena<Id<And>>,
    pub defences: Arena<Defence>,
    or_ids: FxHashMap<u64, Id<Or>>,
    and_ids: FxHashMap<u64, Id<And>>,
    attack_links: Arena<Link<Or>>,
    defence_links: Arena<Link<And>>,
}

impl Graph {
    pub(super) fn new(root: Board) -> Self {
        Self {
            root,
            ors: Arena::default(),
            ands: Arena::default(),
            attacks: Arena::default(),
            defences: Arena::default(),
            or_ids: FxHashMap::default(),
            and_ids: FxHashMap::default(),
            attack_links: Arena::default(),
            defence_links: Arena::default(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let nodes = self.ors.bytes()
            + self.ands.bytes()
            + map_bytes(self.or_ids.capacity() + self.and_ids.capacity());
        nodes
            + self.attacks.bytes()
            + self.defences.bytes()
            + self.attack_links.bytes()
            + self.defence_links.bytes()
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        self.ors.ids().map(Node::Or).chain(self.ands.ids().map(Node::And))
    }

    pub(super) fn mark(&mut self, node: Node) -> &mut Mark {
        match node {
            Node::Or(or) => &mut self.ors[or].mark,
            Node::And(and) => &mut self.ands[and].mark,
        }
    }

    pub(super) fn board_of(&self, and: Id<And>) -> Board {
        self.ands[and].origin.map_or(self.root, |(or, attack)| self.ors[or].board.play(attack))
    }

    pub(super) fn has_or(&self, board: &Board) -> bool {
        self.or_ids.contains_key(&board.hash())
    }

    /// It is added if it is new.
    pub(super) fn or(&mut self, board: Board) -> Id<Or> {
        *self.or_ids.entry(board.hash()).or_insert_with(|| {
            let (mark, attacks) = Default::default();
            self.ors.add(Or { board, mark, stage: Stage::New, mate_in: None, attacks, parents: None })
        })
    }

    pub(super) fn find_and(&self, board: &Board) -> Option<Id<And>> {
        self.and_ids.get(&board.hash()).copied()
    }

    pub(super) fn add_and(&mut self, board: &Board, and: And) -> Id<And> {
        let id = self.ands.add(and);
        self.and_ids.insert(board.hash(), id);
        id
    }

    pub(super) fn link_attack(&mut self, parent: Id<Or>, child: Id<And>) {
        let parents = &mut self.ands[child].parents;
        *parents = Some(self.attack_links.add(Link { parent, next: *parents }));
    }

    pub(super) fn link_defence(&mut self, parent: Id<And>, child: Id<Or>) {
        let parents = &mut self.ors[child].parents;
        *parents = Some(self.defence_links.add(Link { parent, next: *parents }));
    }

    pub(super) fn parents_of_and(&self, and: Id<And>) -> impl Iterator<Item = Id<Or>> {
        parents(&self.attack_links, self.ands[and].parents)
    }

    pub(super) fn parents_of_or(&self, or: Id<Or>) -> impl Iterator<Item = Id<And>> {
        parents(&self.defence_links, self.ors[or].parents)
    }
}

fn parents<T>(links: &Arena<Link<T>>, first: Option<Id<Link<T>>>) -> impl Iterator<Item = Id<T>> {
    std::iter::successors(first, |&link| links[link].next).map(|link| links[link].parent)
}

/// Of hash maps from a key to a word, with so much capacity.
pub(super) fn map_bytes(capacity: usize) -> usize {
    20 * capacity
}
