use std::collections::BTreeMap;

use plymill_net::{Architecture, Backend, Kernel, Weights};
use sha2::{Digest, Sha256};
use shakmaty::Color;

use super::*;
use crate::{Game, Incentives, KingIncentive, RecordError, Root, SearchSettings};

fn records(
    settings: &Settings,
    network: Option<&Network>,
    numbers: impl Iterator<Item = u64>,
) -> BTreeMap<u64, Vec<u8>> {
    let mut records = BTreeMap::new();
    let games = numbers.map(|number| (number, Position::default()));
    SelfPlay::default()
        .play(
            settings,
            network,
            games,
            |_| true,
            |number, record| assert!(records.insert(number, record).is_none()),
        )
        .unwrap();
    records
}

fn games(settings: &Settings, count: u64) -> Vec<Game> {
    records(settings, None, 1..=count).values().map(|record| Game::decode(record).unwrap()).collect()
}

fn recipe() -> Settings {
    Settings::preset("recipe").unwrap()
}

#[test]
fn a_game_does_not_depend_on_its_company() {
    let architectures =
        [Architecture::Flat { hidden: 64 }, Architecture::Residual { blocks: 1, channels: 8 }];
    let networks = architectures.map(|architecture| Network::new(&Weights::random(architecture, 3).unwrap()));
    for network in [None, Some(&networks[0]), Some(&networks[1])] {
        for root in [Root::Gumbel, Root::Puct] {
            let settings = Settings {
                search: SearchSettings { root, simulations: 12, ..Default::default() },
                ..recipe()
            };
            let together = records(&settings, network, 1..=8);
            let alone = (1..=8).rev().flat_map(|number| records(&settings, network, number..=number));
            assert_eq!(together, alone.collect());
            assert_ne!(together, records(&Settings { seed: 1, ..settings }, network, 1..=8));
        }
    }
}

/// It hides a flat network, so that self-play asks for every policy at once and keeps no layer.
struct Eager(Network);

impl Backend for Eager {
    fn kernel(&self) -> Kernel {
        self.0.kernel()
    }

    fn batch_size(&self) -> usize {
        2
    }

    fn evaluate(&self, batch: &mut [Evaluation]) -> Result<(), BackendError> {
        batch.chunks_mut(1).for_each(|one| self.0.evaluate(&mut Scratch::default(), one));
        Ok(())
    }
}

#[test]
fn lazy_policies_and_kept_layers_change_no_game() {
    for architecture in [Architecture::Flat { hidden: 64 }, Architecture::Pattern { hidden: 32 }] {
        let network = || Network::new(&Weights::random(architecture, 3).unwrap());
        // The longer search outlives the layers of its first nodes.
        for (root, simulations) in [(Root::Gumbel, 32), (Root::Puct, 400)] {
            let settings =
                Settings { search: SearchSettings { root, simulations, ..Default::default() }, ..recipe() };
            let [lazy, eager] = [network(), Network::on_backend(Eager(network()))]
                .map(|network| records(&settings, Some(&network), 1..=4));
            assert_eq!(lazy, eager);
        }
    }
}

#[test]
fn a_long_search_can_be_abandoned_within_its_first_move() {
    let network = Network::new(&Weights::random(Architecture::Flat { hidden: 8 }, 3).unwrap());
    let settings = Settings {
        search: SearchSettings { simulations: 100_000, ..Default::default() },
        ..Default::default()
    };
    let mut most = 0;
    let go_on = |simulations| {
        most = simulations;
        simulations == 0
    };
    let games = [(1, Position::default())].into_iter();
    SelfPlay::default().play(&settings, Some(&network), games, go_on, |_, _| panic!("it finished")).unwrap();
    assert_eq!(most, BURST);
}

/// Workers of the first release recheck these games, and the other way round.
#[test]
fn a_flat_network_plays_the_games_of_the_first_release() {
    let network = Network::new(&Weights::random(Architecture::Flat { hidden: 64 }, 3).unwrap());
    let mut hash = Sha256::new();
    for (preset, games) in [("recipe", 100), ("alphapawnwars", 5)] {
        let records = records(&Settings::preset(preset).unwrap(), Some(&network), 1..=games);
        // The first two bytes name the kernel.
        records.values().for_each(|record| hash.update(&record[2..]));
    }
    assert_eq!(hash.finalize()[..4], [190, 124, 30, 56]);
}

#[test]
fn a_solved_game_is_refused_if_it_is_cut_or_its_value_is_not_exact() {
    let records = records(&Settings { exact_endings: true, ..recipe() }, None, 1..=300);
    let solved = Vec::from_iter(records.into_values().filter(|record| record[0] == 2));
    assert!(solved.len() > 5);
    for mut record in solved {
        let game = Game::decode(&record).unwrap();
        assert!(game.stops_as_asked(true) && !game.stops_as_asked(false));
        assert!((0..record.len()).all(|length| Game::decode(&record[..length]).is_err()));
        let value = record.len() - game.plies().last().unwrap().policy.len() - 2;
        record[value] ^= 2;
        assert!(matches!(Game::decode(&record), Err(RecordError::Ply(_))));
    }
}

#[test]
fn records_replay_with_whole_policies() {
    let settings = recipe();
    let games = games(&settings, 200);
    for (number, game) in (1..).zip(&games) {
        assert_eq!((game.number(), game.kernel()), (number, "plain"));
        assert_eq!(game.start(), settings.start_of(number, &Position::default()));
        assert_eq!(game.plies().count(), game.ply_count());
        assert!(game.simulations() <= 32 * game.ply_count() as u64);
        for ply in game.plies() {
            assert!((ply.policy.iter().map(|(_, weight)| weight).sum::<f32>() - 1.0).abs() < 1e-5);
            assert!(ply.search_value.abs() <= 1.0);
        }
    }
    for winner in [Some(Color::White), Some(Color::Black), None] {
        assert!(games.iter().any(|game| game.winner() == winner), "{winner:?}");
    }
}

/// The bytes are those of version 1, written out: it must read alike for good.
#[test]
fn a_record_of_version_one_reads() {
    let fen = b"7k/8/P7/8/8/8/8/K7 w - - 0 1";
    let header = [&[1, 2], &7_u64.to_le_bytes()[..], &99_u64.to_le_bytes(), &[fen.len() as u8], fen].concat();
    let plies =
        [[0, 255, 127, 255, 0, 0, 0].as_slice(), &[2, 1, 128, 255, 255, 255], &[0, 255, 127, 255, 0, 0, 0]];
    let game = Game::decode(&[header, plies.concat()].concat()).unwrap();
    assert_eq!(
        (game.number(), game.simulations(), game.kernel(), game.winner()),
        (7, 99, "avx2", Some(Color::White))
    );
    let plies: Vec<_> = game.plies().map(|ply| format!("{} {}", ply.played, ply.search_value)).collect();
    assert_eq!(plies, ["a6a7 1", "h8g8 -1", "a7a8q 1"]);
}

#[test]
fn a_damaged_record_is_refused_or_still_a_legal_game() {
    let mut rng = Rng::with_seed(5);
    for record in records(&recipe(), None, 1..=20).into_values() {
        for length in 0..record.len() {
            assert!(matches!(Game::decode(&record[..length]), Err(RecordError::CutShort)));
        }
        assert!(matches!(Game::decode(&[&record[..], &[0]].concat()), Err(RecordError::TooLong)));
        for _ in 0..300 {
            let mut damaged = record.clone();
            damaged[rng.usize(..record.len())] = rng.u8(..);
            if let Ok(game) = Game::decode(&damaged) {
                assert!(game.plies().all(|ply| !ply.position.san(ply.played).is_empty()));
            }
        }
    }
}

#[test]
fn an_incentive_moves_only_its_own_king_under_gumbel() {
    an_incentive_moves_only_its_own_king(Root::Gumbel);
}

#[test]
fn an_incentive_moves_only_its_own_king_under_puct() {
    an_incentive_moves_only_its_own_king(Root::Puct);
}

fn an_incentive_moves_only_its_own_king(root: Root) {
    let king_share = |games: &[Game], color| {
        let plies: Vec<_> = games
            .iter()
            .flat_map(|game| game.plies().take(10))
            .filter(|ply| ply.position.turn() == color)
            .collect();
        plies.iter().filter(|ply| ply.played.by_king).count() as f32 / plies.len() as f32
    };
    let plain = Settings { search: SearchSettings { root, ..Default::default() }, ..Default::default() };
    let incentives = Incentives { black: Some(KingIncentive::default()), white: None };
    let with = games(&Settings { incentives, ..plain.clone() }, 1500);
    let without = games(&plain, 1500);
    let [white, black] =
        [Color::White, Color::Black].map(|color| king_share(&with, color) - king_share(&without, color));
    assert!(black > 0.15 && white.abs() < 0.06, "{root:?}: {white} {black}");
}

#[test]
fn random_starts_are_legal_and_unfinished() {
    let mut settings = recipe();
    settings.starts.random_plies = [0, 200];
    let starts: Vec<_> = (1..=2000).map(|number| settings.start_of(number, &Position::default())).collect();
    for start in &starts {
        assert_eq!(Position::parse_opening(&start.to_string()).unwrap(), *start);
    }
    let endings =
        starts.iter().filter(|start| start.fullmoves() == 1 && start.board().pawns().count() <= 14).count();
    assert!((540..660).contains(&endings), "{endings}");
}

#[test]
fn the_extremes_of_every_setting_give_games_that_replay() {
    let mut rng = Rng::with_seed(9);
    for seed in 0..300 {
        let mut either = |low: f32, high: f32| if rng.bool() { low } else { high };
        let factor = either(0.001, 1000.0);
        let incentive = KingIncentive { forward: factor, by_pawns: [factor; 17], ..Default::default() };
        let search = SearchSettings {
            root: if seed % 2 == 0 { Root::Gumbel } else { Root::Puct },
            simulations: either(1.0, 20.0) as u32,
            exploration: either(0.0, 100.0),
            first_play_reduction: either(-2.0, 2.0),
            candidates: either(1.0, 576.0) as u32,
            value_scale: either(0.0, 100.0),
            visit_offset: either(0.0, 10_000.0),
            dirichlet_alpha: either(0.03, 100.0),
            dirichlet_share: either(0.0, 1.0),
            temperature: [0.0, 1e-38, 100.0][seed as usize % 3],
        };
        let settings = Settings {
            seed,
            search,
            incentives: Incentives { white: Some(incentive), black: None },
            ..recipe()
        };
        settings.validate().unwrap();
        assert_eq!(games(&settings, 2).len(), 2);
    }
}

#[test]
fn an_impossible_setting_is_named() {
    let mut settings = Settings::preset("alphapawnwars").unwrap();
    settings.incentives.black.as_mut().unwrap().capture = Some(f32::NAN);
    assert_eq!(
        settings.validate().unwrap_err().to_string(),
        "incentives.black.capture must be from 0.001 to 1000, not NaN"
    );
    assert_eq!(settings.validate().unwrap_err().path(), ["incentives", "black", "capture"]);
    settings.starts.random_plies = [5, 4];
    assert_eq!(settings.validate().unwrap_err().path(), ["starts", "random_plies"]);
    assert_eq!(
        settings.validate().unwrap_err().to_string(),
        "the least of starts.random_plies must be from 0 to 4, not 5"
    );
}
