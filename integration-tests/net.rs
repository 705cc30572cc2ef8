//! `plymill net`, from a new file to its evaluations.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{run, text};

/// The file's path, and its hash.
fn new(folder: &TempDir, name: &str, options: &[&str]) -> (String, String) {
    let path = text(&folder.path().join(name)).to_owned();
    let hash = run(&[&["net", "new", "--output", &path], options].concat()).exits(0).stdout;
    (path, hash.trim().to_owned())
}

#[test]
fn a_new_network_is_named_by_its_content() {
    let folder = TempDir::new().unwrap();
    for (options, architecture) in [
        (&[][..], "flat 512"),
        (&["--hidden", "7"], "flat 7"),
        (&["--arch", "residual"], "residual 4x32"),
        (&["--arch", "residual", "--blocks", "2", "--channels", "5"], "residual 2x5"),
    ] {
        let (file, hash) = new(&folder, "net", options);
        assert_eq!(hash, plymill_net::content_hash(&fs::read(&file).unwrap()));
        let shown = run(&["net", "show", &file, "--json"]).exits(0).json();
        assert_eq!((&shown["architecture"], &shown["hash"]), (&json!(architecture), &json!(hash)));
        assert!(run(&["net", "show", &file]).exits(0).stdout.contains("policy.weight"));
    }
    let seeded = |seed| new(&folder, "net", &["--hidden", "7", "--seed", seed]).1;
    assert_eq!(seeded("1"), seeded("1"));
    assert_ne!(seeded("1"), seeded("2"));
}

#[test]
fn an_impossible_size_is_refused_and_writes_nothing() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("net");
    for (options, cause) in [
        (&["--blocks", "2"][..], "need --arch residual"),
        (&["--channels", "2"], "need --arch residual"),
        (&["--arch", "residual", "--hidden", "2"], "needs --arch flat"),
        (&["--hidden", "0"], "hidden units, not 0"),
        (&["--arch", "residual", "--blocks", "20", "--channels", "384"], "would not fit"),
    ] {
        run(&[&["net", "new", "--output", text(&file)], options].concat()).exits(2).says(cause);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn both_colours_get_the_same_evaluation_of_mirrored_positions() {
    let folder = TempDir::new().unwrap();
    for arch in ["flat", "residual"] {
        let (file, _) = new(&folder, arch, &["--arch", arch]);
        let eval = |fen| run(&["net", "eval", &file, "--json", "--fen", fen]).exits(0).json();
        let (white, black) =
            (eval("7k/1p6/8/8/8/8/P7/6K1 w - - 0 1"), eval("6k1/p7/8/8/8/8/1P6/7K b - - 0 1"));
        assert_eq!((&white["value"], &white["planes"]), (&black["value"], &black["planes"]));
        assert_eq!(white["planes"][0][6], json!([1, 0, 0, 0, 0, 0, 0, 0]));

        let moves = |answer: &Value| answer["moves"].as_array().unwrap().clone();
        let find = |answer, uci| moves(answer).into_iter().find(|each| each["uci"] == uci).unwrap();
        let up = find(&white, "a2a4");
        let down = find(&black, "a7a5");
        assert_eq!((&up["san"], &up["index"]), (&json!("a4"), &json!(8 * 64 + 48)));
        assert_eq!((&up["index"], &up["logit"]), (&down["index"], &down["logit"]));
        let total: f64 = moves(&white).iter().map(|each| each["probability"].as_f64().unwrap()).sum();
        assert!((total - 1.0).abs() < 1e-9);
    }
}

#[test]
fn eval_starts_from_the_usual_position_and_refuses_a_bad_one() {
    let folder = TempDir::new().unwrap();
    let (file, _) = new(&folder, "net", &["--hidden", "7"]);
    assert!(run(&["net", "eval", &file]).exits(0).stdout.contains("e2e4"));
    for fen in ["nonsense", "4k3/8/8/8/8/8/8/4K3 w - - 0 1", "4k3/8/8/8/8/8/P7/R3K3 w - - 0 1"] {
        run(&["net", "eval", &file, "--fen", fen]).exits(2).says("--fen");
    }
}

#[test]
fn bench_reports_a_rate() {
    let folder = TempDir::new().unwrap();
    let (file, _) = new(&folder, "net", &["--arch", "residual"]);
    let report = run(&["net", "bench", &file, "--seconds", "0.05", "--json"]).exits(0).json();
    assert!(report["evaluations_per_second"].as_u64() > Some(0) && report["batch"].as_u64() > Some(0));
    for seconds in ["--time=0", "--time=-1", "--time=nan", "--time=1e99"] {
        run(&["net", "bench", &file, seconds]).exits(2).says("seconds above 0");
    }
}

#[test]
fn a_bad_file_is_refused_with_its_name_and_the_cause() {
    let folder = TempDir::new().unwrap();
    let (cut, _) = new(&folder, "cut", &["--hidden", "7"]);
    fs::write(&cut, &fs::read(&cut).unwrap()[..5000]).unwrap();
    for action in ["show", "eval", "bench"] {
        for (file, cause) in
            [(&*cut, "cut short"), ("Cargo.toml", "not a safetensors file"), ("absent", "os error 2")]
        {
            run(&["net", action, file]).exits(2).says(file).says(cause);
        }
    }
}
