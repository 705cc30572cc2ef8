//! The pattern network's inputs as the manual gives them, square by square.

/// A row and a column.
type Square = (i32, i32);

#[derive(Clone)]
struct Side {
    pawns: Vec<Square>,
    king: Square,
}

impl Side {
    fn turned(&self) -> Self {
        let turn = |&(row, column): &Square| (7 - row, column);
        Self { pawns: self.pawns.iter().map(turn).collect(), king: turn(&self.king) }
    }
}

fn distance(one: Square, other: Square) -> i32 {
    (one.0 - other.0).abs().max((one.1 - other.1).abs())
}

/// Also says whether the files are mirrored.
pub(super) fn inputs(planes: &[u64; 10]) -> (Vec<f64>, bool) {
    let is_mirrored = planes[1].trailing_zeros() % 8 >= 4;
    let squares = |plane: usize| {
        let marked = (0..64).filter(|square| planes[plane] >> square & 1 == 1);
        Vec::from_iter(
            marked.map(|square| (square / 8, if is_mirrored { 7 - square % 8 } else { square % 8 })),
        )
    };
    let [mover, waiter] = [0, 2].map(|plane| Side { pawns: squares(plane), king: squares(plane + 1)[0] });
    let mut inputs = vec![0.0; 3290];
    let mut set = |input: i32| inputs[input as usize] += 1.0;

    let [own, other] = [(0, mover.clone(), waiter.clone()), (1, waiter.turned(), mover.turned())].map(
        |(side, own, enemy)| {
            let first = 1230 * side;
            set(first + 48 + 8 * own.king.0 + own.king.1);
            let mut race = 6;
            for &(row, column) in &own.pawns {
                set(first + 8 * (row - 1) + column);
                for neighbour in own.pawns.iter().filter(|pawn| pawn.1 == column + 1) {
                    set(first + 112 + 36 * column + 6 * (row - 1) + neighbour.0 - 1);
                }
                if !enemy.pawns.iter().any(|pawn| pawn.0 < row && (pawn.1 - column).abs() <= 1) {
                    for (group, king) in [(364, enemy.king), (748, own.king)] {
                        set(first + group + 64 * (row - 1) + 8 * king.0 + (column - king.1).abs());
                    }
                    if distance(enemy.king, (0, column)) > row.min(5) + side {
                        race = race.min(row.min(5));
                    }
                }
            }
            for (group, pawns) in [(1132, &own.pawns), (1181, &enemy.pawns)] {
                for pawn in pawns.iter().filter(|&&pawn| distance(pawn, own.king) <= 3) {
                    set(first + group + 7 * (pawn.0 - own.king.0 + 3) + pawn.1 - own.king.1 + 3);
                }
            }
            [race - 1, tempi(&own, &enemy), raid(&own, &enemy), own.pawns.len() as i32]
        },
    );
    for &(row, column) in &mover.pawns {
        for enemy in waiter.pawns.iter().filter(|pawn| pawn.0 < row && (pawn.1 - column).abs() <= 1) {
            set(2460 + 15 * (2 * column + enemy.1 + 1) + (row - 1) * (row - 2) / 2 + enemy.0 - 1);
        }
    }
    set(2820 + 15 * (waiter.king.0 - mover.king.0 + 7) + waiter.king.1 - mover.king.1 + 7);
    for (at, (group, values)) in [(3045, 6), (3081, 8), (3145, 8), (3209, 9)].into_iter().enumerate() {
        set(group + values * own[at] + other[at]);
    }
    (inputs, is_mirrored)
}

fn is_attacked(square: Square, enemy: &Side) -> bool {
    enemy.pawns.iter().any(|pawn| pawn.0 + 1 == square.0 && (pawn.1 - square.1).abs() == 1)
}

fn tempi(own: &Side, enemy: &Side) -> i32 {
    let is_taken =
        |square| [own, enemy].iter().any(|side| side.king == square || side.pawns.contains(&square));
    let is_free = |&square: &Square| square.0 >= 0 && !is_taken(square) && !is_attacked(square, enemy);
    let pushes = own
        .pawns
        .iter()
        .flat_map(|&(row, column)| (1..=3).map(move |steps| (row - steps, column)).take_while(is_free));
    pushes.count().min(7) as i32
}

fn raid(own: &Side, enemy: &Side) -> i32 {
    let is_open = |&square: &Square| {
        !own.pawns.contains(&square) && !is_attacked(square, enemy) && distance(square, enemy.king) > 1
    };
    let mut reached = vec![own.king];
    for steps in 1..=7 {
        let all = (0..64).map(|square| (square / 8, square % 8)).filter(is_open);
        reached = all.filter(|&square| reached.iter().any(|&from| distance(from, square) <= 1)).collect();
        if reached.iter().any(|square| enemy.pawns.contains(square)) {
            return steps;
        }
    }
    0
}
