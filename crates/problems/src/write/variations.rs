//! Lays forced play out as magazines do. A line runs on until it branches, and moves with the same sequel stand together.

use plymill_puzzles::layout::move_number;

use crate::replay::{Attack, Defence, Played};

/// Past this, only the numbers of the moves tell how deep a line is.
const DEEPEST_INDENT: usize = 10;
/// Of the threats that stand in brackets after their move.
const LONGEST_BRACKET: usize = 70;

pub(super) struct Line {
    pub indent: usize,
    pub text: String,
}

impl Line {
    pub(super) fn new(text: String) -> Self {
        Self { indent: 0, text }
    }
}

pub(super) fn of_set_play(defences: &[Defence]) -> Vec<Line> {
    let mut page = Page::default();
    page.defences(&groups(defences), 1, 0);
    page.0
}

/// Tries or keys.
pub(super) fn of_first_moves(attacks: &[Attack]) -> Vec<Line> {
    let mut page = Page::default();
    for attack in attacks {
        let first = page.0.len();
        page.start(
            0,
            format!("1.{}{}", attack.played, if attack.refutations.is_empty() { '!' } else { '?' }),
        );
        page.sequel(attack, 0, 0);
        if !attack.refutations.is_empty() {
            let but = format!("but 1...{}!", joined(&attack.refutations));
            if page.0.len() == first + 1 { page.add(&but) } else { page.start(1, but) }
        }
    }
    page.0
}

#[derive(Default)]
struct Page(Vec<Line>);

impl Page {
    fn start(&mut self, indent: usize, text: String) {
        self.0.push(Line { indent: indent.min(DEEPEST_INDENT), text });
    }

    fn add(&mut self, text: &str) {
        if let Some(line) = self.0.last_mut() {
            line.text.extend([" ", text]);
        }
    }

    /// What follows an attack that ends the last line.
    fn sequel(&mut self, attack: &Attack, ply: usize, indent: usize) {
        let defences = groups(&attack.variations);
        if let ([only], [], 1..) = (&defences[..], &attack.threats[..], ply) {
            self.add(&only.moves);
            return self.continuations(&only.first.continuations, ply + 2, indent);
        }
        if attack.zugzwang {
            self.add("zugzwang");
        }
        self.threats(&attack.threats, ply + 2, indent + 1);
        self.defences(&defences, ply + 1, indent + 1);
    }

    fn threats(&mut self, threats: &[Attack], ply: usize, indent: usize) {
        let (first, threats) = (self.0.len(), groups(threats));
        self.attacks(&threats, "threat: ", ply, indent);
        let lines = &self.0[first..];
        let length: usize = lines.iter().map(|line| line.text.len()).sum();
        if !threats.is_empty() && lines.len() == threats.len() && length <= LONGEST_BRACKET {
            let lines = self.0.split_off(first);
            let texts = Vec::from_iter(lines.iter().map(|line| line.text.trim_start_matches("threat: ")));
            self.add(&format!("({})", texts.join(", ")));
        }
    }

    fn defences(&mut self, defences: &[Group<Defence>], ply: usize, indent: usize) {
        for Group { moves, first } in defences {
            self.start(indent, move_number(ply) + moves);
            self.continuations(&first.continuations, ply + 1, indent);
        }
    }

    /// What follows a defence that ends the last line.
    fn continuations(&mut self, attacks: &[Attack], ply: usize, indent: usize) {
        match &groups(attacks)[..] {
            [only] => {
                self.add(&(move_number(ply) + &only.moves));
                self.sequel(only.first, ply, indent);
            }
            several => self.attacks(several, "", ply, indent + 1),
        }
    }

    fn attacks(&mut self, attacks: &[Group<Attack>], label: &str, ply: usize, indent: usize) {
        for Group { moves, first } in attacks {
            self.start(indent, format!("{label}{}{moves}", move_number(ply)));
            self.sequel(first, ply, indent);
        }
    }
}

/// Moves after which the play is written alike.
struct Group<'a, T> {
    moves: String,
    first: &'a T,
}

fn groups<T: Branch>(branches: &[T]) -> Vec<Group<'_, T>> {
    let mut groups: Vec<Group<T>> = Vec::new();
    for branch in branches {
        match groups.iter_mut().find(|group| group.first.has_sequel_of(branch)) {
            Some(group) => group.moves += &format!("/{}", branch.played()),
            None => groups.push(Group { moves: branch.played().to_string(), first: branch }),
        }
    }
    groups
}

fn joined(moves: &[Played]) -> String {
    Vec::from_iter(moves.iter().map(Played::to_string)).join("/")
}

trait Branch {
    fn played(&self) -> &Played;
    fn has_sequel_of(&self, other: &Self) -> bool;
}

fn are_alike<T: Branch>(ones: &[T], others: &[T]) -> bool {
    ones.len() == others.len()
        && ones
            .iter()
            .zip(others)
            .all(|(one, other)| one.played().san == other.played().san && one.has_sequel_of(other))
}

impl Branch for Attack {
    fn played(&self) -> &Played {
        &self.played
    }

    fn has_sequel_of(&self, other: &Self) -> bool {
        self.zugzwang == other.zugzwang
            && are_alike(&self.threats, &other.threats)
            && are_alike(&self.variations, &other.variations)
    }
}

impl Branch for Defence {
    fn played(&self) -> &Played {
        &self.played
    }

    fn has_sequel_of(&self, other: &Self) -> bool {
        are_alike(&self.continuations, &other.continuations)
    }
}
