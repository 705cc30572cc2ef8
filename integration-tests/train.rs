//! `plymill train`

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::harness::{Finished, Process, Server, plymill, run, text};

pub(crate) const SMALL: &str = "architecture = 'flat 64'\ngeneration_games = 64\n[selfplay.search]\nsimulations = 8\n\
    [learning]\nbatch = 128\n[evaluation]\nevery = 1000\npairs = 12\nsimulations = 8\n";

struct Training {
    scratch: TempDir,
    out: PathBuf,
    config: PathBuf,
}

impl Training {
    fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        let out = scratch.path().join("run");
        let config = scratch.path().join("small.toml");
        fs::write(&config, SMALL).unwrap();
        Self { scratch, out, config }
    }

    fn command<'a>(&'a self, flags: &[&'a str]) -> Vec<&'a str> {
        [&["train", "--out", text(&self.out), "--config", text(&self.config)], flags].concat()
    }

    fn train(&self, flags: &[&str]) -> Finished {
        run(&self.command(flags))
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.out.join(name)).unwrap_or_default()
    }

    fn column(&self, table: &str, name: &str) -> Vec<f64> {
        let table = String::from_utf8(self.read(table)).unwrap();
        let at = table.lines().next().unwrap().split(',').position(|header| header == name).unwrap();
        table.lines().skip(1).map(|row| row.split(',').nth(at).unwrap().parse().unwrap()).collect()
    }

    fn last(&self, table: &str, name: &str) -> f64 {
        self.column(table, name).pop().unwrap()
    }

    /// The number and the length of each game that is kept.
    fn games(&self) -> Vec<(u64, usize)> {
        let games = run(&["export", text(&self.out), "--format", "jsonl", "--output", "-"]).exits(0).rows();
        games
            .iter()
            .map(|game| (game["game"].as_u64().unwrap(), game["moves"].as_array().unwrap().len()))
            .collect()
    }

    fn drafts(&self) -> usize {
        let files = fs::read_dir(&self.out).unwrap().flatten();
        files.filter(|file| file.file_name().to_string_lossy().starts_with(".plymill-")).count()
    }
}

#[test]
fn a_run_gains_strength_forgets_old_games_and_can_be_extended() {
    let training = Training::new();
    training.train(&["--games", "1500"]).exits(0).says("Learned from 1500 games");
    assert!(training.last("elo.csv", "elo") > 100.0, "{:?}", training.column("elo.csv", "elo"));
    for chart in ["losses.svg", "elo.svg", "game-length.svg", "king-moves.svg"] {
        assert!(training.read(chart).ends_with(b"</svg>\n"), "{chart}");
    }
    let kept = training.games();
    assert!(kept.len() < 750 && kept.last().unwrap().0 == 1500, "{}", kept.len());

    let network = training.read("latest.safetensors");
    run(&["train", "--out", text(&training.out)]).exits(0).says("complete already");
    training.train(&["--rate", "0.1"]).exits(2).says("learning.rate is 0.005 there, not 0.1");
    assert_eq!(training.read("latest.safetensors"), network);
    training.train(&["--games", "1600"]).exits(0).says("Learned from 100 games");
    assert_ne!(training.read("latest.safetensors"), network);
}

#[test]
fn a_run_killed_in_self_play_in_learning_and_in_a_checkpoint_loses_no_game() {
    let training = Training::new();
    let command = training.command(&["--games", "1200", "--keep-games", "--hidden", "256", "--threads", "1"]);
    for phase in ["ordered", "learning", "saving", "ordered", "learning", "saving"] {
        let mut killed = plymill(&command);
        killed.env("RUST_LOG", "plymill::train=debug");
        let mut process = Process::start(killed);
        process.wait_to_say("saved");
        let before = process.stderr().matches(phase).count();
        while process.stderr().matches(phase).count() == before
            || (phase == "saving" && training.drafts() == 0)
        {
            assert!(!process.stderr().contains("Learned"), "the run ended before it was {phase}");
        }
        process.kill();
    }
    run(&command).exits(0);
    let games = training.games();
    assert_eq!(games.iter().map(|game| game.0).collect::<Vec<_>>(), (1..=1200).collect::<Vec<_>>());
    let plies: usize = games.iter().map(|game| game.1).sum();
    assert_eq!((training.last("generations.csv", "positions"), training.drafts()), (plies as f64, 0));
    run(&["store", "check", "--data", text(&training.out.join("store"))]).exits(0);
}

#[test]
fn a_run_on_a_cluster_outlives_its_coordinator_and_stops_on_time() {
    let mut server = Server::start();
    let training = Training::new();
    let _workers = [server.worker(), server.worker()];
    let process = server.spawn(&training.command(&["--games", "400"]));
    process.wait_to_say("generation 2,");
    server.restart();
    process.finish().exits(0).says("Learned from 400 games");
    assert!(!training.out.join("store").exists());
    let minutes = (training.last("generations.csv", "seconds") + 1.0) / 60.0;
    training.train(&["--minutes", &minutes.to_string()]).exits(0);
    assert!(training.last("generations.csv", "seconds") >= 60.0 * minutes - 0.01);
}

#[test]
fn a_network_learns_from_stored_games_alone() {
    let training = Training::new();
    let [games, start] = ["games", "start.safetensors"].map(|name| training.scratch.path().join(name));
    run(&["selfplay", "--net", "none", "--games", "300", "--preset", "recipe", "--out", text(&games)])
        .exits(0);
    run(&["net", "new", "--hidden", "64", "--seed", "7", "--output", text(&start)]).exits(0);
    training.train(&["--init", text(&start), "--hidden", "32"]).exits(2).says("is flat 64, but");
    training.train(&["--from", text(&games), "--init", text(&start)]).exits(0).says("Learned from 300 games");
    assert_eq!(training.read("generation-0.safetensors"), fs::read(start).unwrap());
    let losses = training.column("generations.csv", "value_loss");
    // A network that knows nothing cannot get below ln 2, which is 0.693.
    assert!(losses[0] > 0.693 && losses.last().unwrap() < &0.675, "{losses:?}");
    assert_eq!(
        run(&["export", text(&games), "--format", "jsonl", "--output", "-"]).exits(0).rows().len(),
        300
    );
}

#[test]
fn a_network_learns_from_the_games_of_a_match() {
    let training = Training::new();
    let store = training.scratch.path().join("store");
    run(&["match", "none", "none", "--games", "20", "--simulations", "8", "--data", text(&store)]).exits(0);
    training.train(&["--from", "last", "--data", text(&store)]).exits(0).says("Learned from 20 games");
    training.train(&["--from", "last"]).exits(0).says("complete already");
}

/// One generation from the built-in network, which any damage leaves far weaker.
fn spoil(learning: &str, stop_on_collapse: bool) -> (Training, Finished) {
    let training = Training::new();
    let config = format!(
        "[selfplay.starts]\nrandom_endings = 0\n[learning]\nbatch = 128\n{learning}\n\
         [evaluation]\npairs = 25\nsimulations = 8\nstop_on_collapse = {stop_on_collapse}\n"
    );
    fs::write(&training.config, config).unwrap();
    let finished = training.train(&["--games", "2", "--init", "builtin"]);
    (training, finished)
}

#[test]
fn a_loss_that_is_not_finite_or_a_collapse_stops_the_run_and_keeps_the_last_good_network() {
    for (learning, cause) in
        [("rate = 1000\nweight_decay = 10", "not finite"), ("rate = 10", "has collapsed")]
    {
        let (training, finished) = spoil(&format!("{learning}\nreuse = 200"), true);
        finished.exits(3).says(cause).says("generation 0, the last good");
        assert!(training.read("latest.safetensors") == plymill_net::BUILT_IN_FILE);
    }
}

#[test]
fn a_collapse_is_let_pass_during_the_warm_up_or_if_the_settings_say_so() {
    for (reuse, stop_on_collapse) in [(4, true), (200, false)] {
        let (training, finished) = spoil(&format!("rate = 10\nreuse = {reuse}"), stop_on_collapse);
        finished.exits(0);
        assert!(training.column("elo.csv", "elo_high")[0] < -100.0);
    }
}

#[test]
fn impossible_settings_and_damaged_files_are_refused_with_their_cause() {
    let training = Training::new();
    training.train(&["--batch", "0"]).exits(2).says("learning.batch must be");
    training.train(&["--minutes", "0"]).exits(2).says("number of minutes");
    training.train(&["--from", "nowhere"]).exits(2).says("nowhere: it is neither");
    training.train(&["--games", "8"]).exits(0);
    fs::write(training.out.join("checkpoint"), &training.read("checkpoint")[..5000]).unwrap();
    training.train(&["--games", "16"]).exits(2).says("checkpoint: it is not a whole checkpoint");
    fs::write(&training.config, "[learning]\n\nlambda = 2").unwrap();
    training.train(&[]).exits(2).says("small.toml:3");
}

#[test]
fn a_flipped_bit_in_a_file_that_a_run_goes_on_from_is_refused_as_damage() {
    let training = Training::new();
    training.train(&["--games", "8"]).exits(0);
    let ratings =
        training.column("elo.csv", "generation").into_iter().zip(training.column("elo.csv", "score"));
    let best = ratings.filter(|(_, score)| *score > 0.5).fold(0.0, |_, (generation, _)| generation);
    let best = format!("generation-{best}.safetensors");
    let batch = String::from_utf8(training.read("train.toml")).unwrap().find("batch = 128").unwrap();
    let late = |name| training.read(name).len() - 100;
    for (name, at) in [("checkpoint", late("checkpoint")), (&best, late(&best)), ("train.toml", batch + 10)] {
        let whole = training.read(name);
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        fs::write(training.out.join(name), flipped).unwrap();
        training.train(&["--games", "16"]).exits(2).says(&format!("{name}: ")).says("it is damaged");
        fs::write(training.out.join(name), whole).unwrap();
    }
    training.train(&["--games", "16"]).exits(0).says("Learned from 8 games");
}

#[test]
fn its_games_start_where_it_is_told_and_it_charts_its_endings() {
    const FEN: &str = "4k3/pp6/8/8/8/8/6PP/4K3 w - - 0 1";
    let training = Training::new();
    training
        .train(&["--games", "8", "--fen", FEN, "--exact-endings", "--keep-games"])
        .exits(0)
        .says("blunders in endings");
    training.train(&["--games", "12"]).exits(0);
    let games = run(&["export", text(&training.out), "--format", "jsonl", "--output", "-"]).exits(0).rows();
    assert!(games.len() == 12 && games.iter().all(|game| game["fen"] == FEN));
    training.train(&["--fen", &FEN.replace(" w ", " b ")]).exits(2).says("openings is ");

    let plies: usize = training.games().iter().map(|(_, plies)| plies).sum();
    assert!(training.last("generations.csv", "positions") > 1.1 * plies as f64);
    let [low, share, high] =
        ["share_low", "share", "share_high"].map(|name| training.last("endings.csv", name));
    assert!(0.0 < low && low < share && share < high && training.read("endings.svg").starts_with(b"<"));
}

#[test]
fn shards_teach_what_their_games_do() {
    let games = crate::runs::Folder::played(&["--games", "30", "--preset", "recipe"]);
    let shards = games.beside("shards");
    games.export(&["--format", "npz", "--output", text(&shards)]).exits(0);
    let [from_games, from_shards] = [games.out.as_str(), text(&shards)].map(|from| {
        let training = Training::new();
        training.train(&["--from", from, "--games", "12"]).exits(0);
        training.train(&["--games", "30"]).exits(0).says("Learned from 18 games");
        training
    });
    for name in ["positions", "plies_per_game", "policy_loss", "value_loss"] {
        let [one, other] = [&from_games, &from_shards].map(|training| training.last("generations.csv", name));
        assert!((one - other).abs() < 1e-3, "{name}: {one} {other}");
    }
    fs::write(shards.join("shard-000001.npz"), "no shard").unwrap();
    Training::new().train(&["--from", text(&shards)]).exits(2).says("shard-000001.npz: not an npz file");
}
