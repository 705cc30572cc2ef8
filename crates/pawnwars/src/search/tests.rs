use super::*;
use crate::{Incentives, KingIncentive, SearchSettings, plain};

const ROOTS: [Root; 2] = [Root::Gumbel, Root::Puct];

fn settings(root: Root, simulations: u32) -> Settings {
    Settings {
        search: SearchSettings { root, simulations, temperature: 0.0, ..Default::default() },
        ..Default::default()
    }
}

fn decide(
    position: Position,
    settings: &Settings,
    seed: u64,
    mut evaluate: impl FnMut(&Position, &mut Evaluation),
) -> Decision {
    let mut search = Search::default();
    let mut line = Line::new(position);
    let mut rng = Rng::with_seed(seed);
    loop {
        match search.advance(&mut line, settings, &mut rng, None) {
            Progress::Decided(decision) => return decision,
            Progress::Paused => {}
            Progress::NeedsEvaluation(leaf) => {
                let mut evaluation = leaf.evaluation();
                evaluate(&leaf, &mut evaluation);
                search.apply(&evaluation, &position, settings, &mut rng);
            }
        }
    }
}

fn knowing_nothing(_: &Position, evaluation: &mut Evaluation) {
    evaluation.logits = evaluation.moves.iter().map(|_| 0.0).collect();
}

fn best(fen: &str, settings: &Settings, evaluate: fn(&Position, &mut Evaluation)) -> (String, f32) {
    let position: Position = fen.parse().unwrap();
    let decision = decide(position, settings, 1, evaluate);
    (position.moves()[decision.chosen].to_string(), decision.value)
}

#[test]
fn the_three_pawn_breakthrough_is_found_for_either_colour() {
    for root in ROOTS {
        let mut settings = settings(root, 20_000);
        settings.search.candidates = 16;
        for (fen, key) in
            [("7k/ppp5/8/PPP5/8/8/8/7K w - -", "b5b6"), ("7k/8/8/8/ppp5/8/PPP5/7K b - -", "b4b3")]
        {
            let (played, value) = best(fen, &settings, plain::evaluate);
            assert!(played == key && value > 0.5, "{root:?} {fen}: {played} {value}");
        }
    }
}

#[test]
fn the_sides_alternate_in_the_tree() {
    // If White moved twice, h6-h7-h8 would win. In fact the black pawn is home first, unless the king takes it.
    for root in ROOTS {
        assert_eq!(
            best("k7/8/7P/8/8/8/1p6/2K5 w - -", &settings(root, 5000), knowing_nothing),
            ("c1b2".into(), 1.0)
        );
        assert_eq!(best("k7/8/7P/8/8/8/1p6/7K w - -", &settings(root, 100), knowing_nothing).1, -1.0);
    }
}

#[test]
fn checkmate_is_a_win_for_black_too() {
    for root in ROOTS {
        // Any other move lets White promote.
        assert_eq!(
            best("8/7P/8/8/8/1pp5/P1k5/K7 b - -", &settings(root, 100), knowing_nothing),
            ("b3b2".into(), 1.0)
        );
    }
}

#[test]
fn a_lost_candidate_makes_way_for_the_only_defence() {
    let mut settings = settings(Root::Gumbel, 32);
    settings.search.candidates = 2;
    let position: Position = "7k/8/8/8/8/8/1p1PPPPP/2K5 w - -".parse().unwrap();
    for seed in 0..20 {
        let played = position.moves()[decide(position, &settings, seed, knowing_nothing).chosen];
        assert!(!position.play(played).can_promote(), "{played}");
    }
}

/// Whether the mover wins (1) or loses (-1) within `plies`, by trying everything.
fn exhaustive(position: &Position, plies: u32) -> i8 {
    match position.ending() {
        Some(ending) => -i8::from(ending.is_decisive()),
        None if plies == 0 => 0,
        None => position
            .moves()
            .iter()
            .map(|&played| -exhaustive(&position.play(played), plies - 1))
            .max()
            .unwrap(),
    }
}

#[test]
fn proofs_agree_with_an_exhaustive_search() {
    let mut starts = Settings::default();
    starts.starts.random_endings = 1.0;
    let mut decided = 0;
    let mut proved = 0;
    for number in 0..150 {
        let position = starts.start_of(number, &Position::default());
        let truth = exhaustive(&position, 4);
        for root in ROOTS {
            let mut settings = settings(root, 3000);
            settings.search.candidates = 40;
            let decision = decide(position, &settings, number, plain::evaluate);
            decided += i32::from(truth != 0);
            proved += i32::from(truth != 0 && decision.value == f32::from(truth));
            assert!(decision.value * f32::from(truth) > -1.0, "{root:?} {position}");
            if decision.value == 1.0 {
                assert_ne!(exhaustive(&position.play(position.moves()[decision.chosen]), 5), 1, "{position}");
            }
        }
    }
    assert!(decided > 50 && proved * 10 > decided * 9, "{proved} of {decided}");
}

#[test]
fn noise_goes_to_legal_moves_only() {
    let mut tree = Tree::default();
    let mut evaluation = Position::default().evaluation();
    knowing_nothing(&Position::default(), &mut evaluation);
    tree.expand(&evaluation);
    puct::add_noise(&mut tree, &SearchSettings::default(), &mut Rng::with_seed(2));
    let priors: Vec<_> = tree.root_edges().iter().map(|edge| edge.prior).collect();
    assert!((priors.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    assert!(
        priors.iter().all(|&prior| prior >= 0.699 / 18.0) && priors.iter().any(|&prior| prior > 1.5 / 18.0)
    );
}

#[test]
fn incentives_scale_the_policy_target() {
    let start = Position::default();
    for root in ROOTS {
        let without = settings(root, 200);
        let incentives = Incentives { white: Some(KingIncentive::default()), black: None };
        let [with, without] = [Settings { incentives, ..without.clone() }, without]
            .map(|settings| decide(start, &settings, 4, knowing_nothing).policy);
        let gain = |at: usize| with[at] / without[at] / (with[0] / without[0]);
        for (at, candidate) in start.moves().iter().enumerate() {
            assert!(
                (gain(at) - if candidate.by_king { 3.0 } else { 1.0 }).abs() < 1e-3,
                "{root:?} {candidate}"
            );
        }
    }
}

#[test]
fn halving_spends_most_on_the_last_two() {
    let settings = settings(Root::Gumbel, 32);
    let start = Position::default();
    let mut search = Search::default();
    let mut line = Line::new(start);
    let mut rng = Rng::with_seed(1);
    for _ in 0..=32 {
        let Progress::NeedsEvaluation(leaf) = search.advance(&mut line, &settings, &mut rng, None) else {
            panic!("decided early")
        };
        let mut evaluation = leaf.evaluation();
        knowing_nothing(&leaf, &mut evaluation);
        search.apply(&evaluation, &start, &settings, &mut rng);
    }
    let mut visits: Vec<_> =
        search.tree.root_edges().iter().map(|edge| edge.visits).filter(|&visits| visits > 0).collect();
    visits.sort_unstable();
    assert_eq!(visits, [1, 1, 1, 1, 3, 3, 11, 11]);
}
