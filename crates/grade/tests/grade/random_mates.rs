//! What holds of every mate, tried on the ends of seeded random games.

use fastrand::Rng;
use plymill_chess::{after, legal_move};
use plymill_grade::{Grade, grade};
use shakmaty::uci::UciMove;
use shakmaty::{
    CastlingMode, Chess, Color, EnPassantMode, Move, Position, PositionError, Role, Setup, Square,
};

const MATES: usize = 400;

/// Up to 16 men a side, in mixtures that no game reaches.
fn scattered(random: &mut Rng) -> Option<Chess> {
    let mut squares = Square::ALL;
    random.shuffle(&mut squares);
    let mut setup = Setup::empty();
    for (color, squares) in Color::ALL.into_iter().zip(squares.chunks(16)) {
        setup.board.set_piece_at(squares[0], color.king());
        let least = random.usize(..5);
        for &square in &squares[1..random.usize(1..=16)] {
            setup.board.set_piece_at(square, Role::ALL[random.usize(least..5)].of(color));
        }
    }
    position_of(setup)
}

fn position_of(setup: Setup) -> Option<Chess> {
    let position = setup.position(CastlingMode::Standard).or_else(PositionError::ignore_too_much_material);
    position.or_else(PositionError::ignore_impossible_check).ok()
}

/// Plays at random until a side can mate. Gives the last few moves, or now and then all.
fn random_mate(random: &mut Rng) -> Option<(Chess, Vec<Move>)> {
    let mut position = if random.bool() { Chess::new() } else { scattered(random)? };
    let mut game = Vec::new();
    while !position.is_checkmate() && game.len() < 200 {
        let moves = position.legal_moves();
        let mate = moves.iter().copied().find(|&played| after(&position, played).is_checkmate());
        let played = mate.or_else(|| random.choice(moves))?;
        game.push((position.clone(), played));
        position.play_unchecked(played);
    }
    let plies = if random.u8(..8) == 0 { game.len() } else { random.usize(1..=14) };
    let end = &game[game.len().saturating_sub(plies)..];
    let (start, _) = end.first().filter(|_| position.is_checkmate())?;
    Some((start.clone(), end.iter().map(|&(_, played)| played).collect()))
}

fn random_mates(seed: u64) -> impl Iterator<Item = (Chess, Vec<Move>)> {
    let mut random = Rng::with_seed(seed);
    std::iter::repeat_with(move || random_mate(&mut random)).flatten().take(MATES)
}

fn grade_of_image(image: Setup, line: &[Move], reflect: fn(Square) -> Square) -> Option<Grade> {
    let start = position_of(image).unwrap();
    let mut position = start.clone();
    let line = Vec::from_iter(line.iter().map(|played| {
        let UciMove::Normal { from, to, promotion } = played.to_uci(CastlingMode::Standard) else {
            unreachable!("chess has no drops");
        };
        let text = UciMove::Normal { from: reflect(from), to: reflect(to), promotion }.to_string();
        let played = legal_move(&position, &text).unwrap();
        position.play_unchecked(played);
        played
    }));
    grade(&start, &line)
}

#[test]
fn every_mate_has_a_grade_and_no_part_of_its_line_has() {
    for (start, line) in random_mates(1) {
        let Grade { themes, difficulty } = grade(&start, &line).unwrap();
        let lengths = themes.iter().filter_map(|theme| theme.name().strip_prefix("mateIn"));
        assert_eq!(Vec::from_iter(lengths), [line.len().div_ceil(2).min(5).to_string()]);
        assert!(themes.is_sorted_by(|one, next| one < next));
        assert!((400..=3200).contains(&difficulty));
        assert_eq!(grade(&start, &line[..line.len() - 1]), None);
    }
}

#[test]
fn a_first_move_by_the_loser_changes_nothing() {
    for (start, line) in random_mates(2).filter(|(_, line)| line.len() % 2 == 0) {
        assert_eq!(grade(&start, &line), grade(&after(&start, line[0]), &line[1..]), "{start:?} {line:?}");
    }
}

#[test]
fn swapping_the_colours_changes_nothing() {
    for (start, line) in random_mates(3) {
        let image = start.to_setup(EnPassantMode::Legal).into_mirrored();
        let graded = grade_of_image(image, &line, Square::flip_vertical);
        assert_eq!(graded, grade(&start, &line), "{start:?} {line:?}");
    }
}

#[test]
fn swapping_the_wings_changes_nothing_where_no_king_can_castle() {
    for (start, line) in random_mates(4).filter(|(start, _)| start.castles().is_empty()) {
        let mut image = start.to_setup(EnPassantMode::Legal);
        image.board.flip_horizontal();
        image.ep_square = image.ep_square.map(Square::flip_horizontal);
        let graded = grade_of_image(image, &line, Square::flip_horizontal);
        assert_eq!(graded, grade(&start, &line), "{start:?} {line:?}");
    }
}
