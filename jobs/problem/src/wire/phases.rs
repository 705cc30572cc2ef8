//! The tree of forced play as a list, in which each move is followed by its play.

use std::iter::Peekable;
use std::slice;

use plymill_chess::MAX_DISTANCE;
use plymill_proto::v1;
use plymill_proto::v1::forced_phases::{Move, Role};
use plymill_tree::{Attack, Defence, ForcedPhases};
use shakmaty::uci::UciMove;

use super::{Faulty, decode_move, require};

/// Set play, and then a move of each side for each of the attacker's.
const DEEPEST: u32 = 2 * MAX_DISTANCE as u32;

pub(super) fn encode(ForcedPhases { set_play, attacks, is_cut }: &ForcedPhases) -> v1::ForcedPhases {
    let mut moves = Vec::new();
    list_defences(set_play, 0, &mut moves);
    list_attacks(attacks, 0, &mut moves);
    v1::ForcedPhases { moves, cut: *is_cut }
}

fn listed(uci: UciMove, depth: u32, role: Role) -> Move {
    Move { uci: uci.to_string(), depth, role: role.into() }
}

fn list_attacks(attacks: &[Attack], depth: u32, moves: &mut Vec<Move>) {
    for Attack { uci, threats, variations, refutations } in attacks {
        moves.push(listed(*uci, depth, Role::Attack));
        list_attacks(threats, depth + 1, moves);
        list_defences(variations, depth + 1, moves);
        moves.extend(refutations.iter().map(|&uci| listed(uci, depth + 1, Role::Refutation)));
    }
}

fn list_defences(defences: &[Defence], depth: u32, moves: &mut Vec<Move>) {
    for Defence { uci, continuations } in defences {
        moves.push(listed(*uci, depth, Role::Defence));
        list_attacks(continuations, depth + 1, moves);
    }
}

pub(super) fn decode(v1::ForcedPhases { moves, cut }: &v1::ForcedPhases) -> Result<ForcedPhases, Faulty> {
    require(moves.iter().all(|listed| listed.depth <= DEEPEST), "the play is too deep")?;
    let mut list = List(moves.iter().peekable());
    let phases = ForcedPhases { set_play: list.defences(0)?, attacks: list.attacks(0)?, is_cut: *cut };
    require(list.0.next().is_none(), "the play is not a tree").map(|()| phases)
}

struct List<'a>(Peekable<slice::Iter<'a, Move>>);

impl List<'_> {
    /// Takes moves while they have this place, and has `read` take the play after each.
    fn take<T>(
        &mut self,
        depth: u32,
        role: Role,
        read: impl Fn(&mut Self, UciMove) -> Result<T, Faulty>,
    ) -> Result<Vec<T>, Faulty> {
        let mut taken = Vec::new();
        while let Some(listed) =
            self.0.next_if(|listed| listed.depth == depth && listed.role == i32::from(role))
        {
            taken.push(read(self, decode_move(&listed.uci)?)?);
        }
        taken.shrink_to_fit();
        Ok(taken)
    }

    fn attacks(&mut self, depth: u32) -> Result<Vec<Attack>, Faulty> {
        self.take(depth, Role::Attack, |list, uci| {
            Ok(Attack {
                uci,
                threats: list.attacks(depth + 1)?,
                variations: list.defences(depth + 1)?,
                refutations: list.take(depth + 1, Role::Refutation, |_, uci| Ok(uci))?,
            })
        })
    }

    fn defences(&mut self, depth: u32) -> Result<Vec<Defence>, Faulty> {
        self.take(depth, Role::Defence, |list, uci| {
            Ok(Defence { uci, continuations: list.attacks(depth + 1)? })
        })
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;

    #[test]
    fn the_deepest_play_comes_back_from_its_bytes_and_a_deeper_one_is_refused() {
        let uci = decode_move("a1a2").unwrap();
        let leaf = Attack { uci, threats: Vec::new(), variations: Vec::new(), refutations: Vec::new() };
        let above = |continuations, _| {
            let variations = vec![Defence { uci, continuations }];
            vec![Attack { uci, threats: vec![leaf.clone()], variations, refutations: vec![uci; 2] }]
        };
        let attacks = (0..MAX_DISTANCE).fold(Vec::new(), above);
        let phases = ForcedPhases {
            set_play: vec![Defence { uci, continuations: attacks.clone() }],
            attacks,
            is_cut: true,
        };
        let mut message = v1::ForcedPhases::decode(&*encode(&phases).encode_to_vec()).unwrap();
        assert!(decode(&message) == Ok(phases.clone()));

        message.moves[3].depth += 2;
        assert_eq!(decode(&message).err(), Some(Faulty("the play is not a tree")));
        let deeper = ForcedPhases { attacks: above(phases.attacks, 0), ..ForcedPhases::default() };
        assert_eq!(decode(&encode(&deeper)).err(), Some(Faulty("the play is too deep")));
    }
}
