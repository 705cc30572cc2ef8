//! `plymill graph`

use std::collections::HashSet;
use std::fs;

use tempfile::TempDir;

use crate::harness::{Process, plymill, run, run_on, text};

const FEN: &str = "6k1/5ppp/8/8/8/8/8/4R1K1 w - -";

/// In CheckmateFinder's format: a mate, a longer one with a wrong move in it, and a path that is cut short.
fn finder_tree() -> String {
    let node = |moves: &[(&str, bool, &serde_json::Value)]| {
        serde_json::json!({
            "escaped": false,
            "moveStrings": moves.iter().map(|next| next.0).collect::<Vec<_>>(),
            "isForcedCheckmateTree": moves.iter().map(|next| next.1).collect::<Vec<_>>(),
            "nextNodes": moves.iter().map(|next| next.2).collect::<Vec<_>>(),
        })
    };
    let end = node(&[]);
    let cut = serde_json::json!({"escaped": true});
    let longer = node(&[("Kh8", true, &node(&[("Re8#", true, &end), ("Re3", false, &cut)]))]);
    let root = node(&[("Re8#", true, &end), ("Re2", true, &longer), ("Kf1", false, &cut)]);
    serde_json::json!({"root": root, "isWhitesTurn": true}).to_string()
}

fn svg(flags: &[&str]) -> String {
    run_on(&finder_tree(), &[&["graph", "--output", "-"], flags].concat()).exits(0).stdout
}

#[test]
fn with_no_flag_a_piped_tree_becomes_graph_png() {
    let folder = TempDir::new().unwrap();
    let mut command = plymill(&["graph"]);
    command.current_dir(folder.path());
    let mut process = Process::start(command);
    process.feed(&finder_tree());
    process.finish().exits(0);
    assert!(fs::read(folder.path().join("graph.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_file_is_drawn_at_exactly_the_size_asked_for() {
    let folder = TempDir::new().unwrap();
    let [tree, png, svg] = ["tree.json", "tree.PNG", "tree.svg"].map(|name| folder.path().join(name));
    fs::write(&tree, finder_tree()).unwrap();
    run(&["graph", text(&tree), "--output-file", text(&png), "--width=641", "--height=203"]).exits(0);
    assert_eq!(fs::read(png).unwrap()[16..24], [641_u32, 203].map(u32::to_be_bytes).concat());
    run(&["graph", "--input-file", text(&tree), "--output", text(&svg), "--width=641", "--height=203"])
        .exits(0);
    let svg = fs::read_to_string(svg).unwrap();
    assert!(svg.contains(r#"width="641" height="203""#));
    assert!(!svg.contains("<text"), "text would need an installed font");
}

#[test]
fn a_tree_from_solve_is_drawn() {
    let folder = TempDir::new().unwrap();
    run_on(FEN, &["solve", "-", "--trees", text(folder.path())]).exits(0);
    let tree = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    let svg = run(&["graph", text(&tree), "--output", "-"]).exits(0).stdout;
    assert!(svg.contains("<title>White mates in 1. White to move</title>"));
}

#[test]
fn a_tree_without_a_root_is_drawn_as_no_mate() {
    let svg = run_on(r#"{"isWhitesTurn":false}"#, &["graph", "--output", "-"]).exits(0).stdout;
    assert!(svg.contains("<title>No forced mate found. Black to move</title>"));
}

#[test]
fn dots_of_no_size_are_left_out_quietly() {
    let folder = TempDir::new().unwrap();
    let png = folder.path().join("tree.png");
    let finished = run_on(&finder_tree(), &["graph", "--output", text(&png), "--node-radius=0"]).exits(0);
    assert_eq!(finished.stderr, "");
}

#[test]
fn each_flag_changes_the_picture() {
    let fen = format!("--fen={FEN}");
    let flags = "--skip-wrong-moves --skip-wrong-starting-moves --dont-highlight-force-mate --width=900 \
                 --height=900 --margin=0 --max-text-box-height=16 --line-width=6 --node-radius=9 \
                 --text-box-radius-scale=0 --text-box-border-width-scale=10";
    let mut pictures = HashSet::from([svg(&[])]);
    for flag in flags.split(' ').chain([fen.as_str()]) {
        assert!(pictures.insert(svg(&[flag])), "{flag}");
    }
    let colors =
        "background force-mate check escaped node text text-background text-background-border white black";
    for name in colors.split(' ') {
        let picture = svg(&[&format!("--{name}-color=#12ab34")]);
        assert!(picture.contains("#12AB34") && pictures.insert(picture), "{name}");
    }
}

#[test]
fn bad_flags_and_trees_are_refused_and_leave_no_file() {
    let folder = TempDir::new().unwrap();
    let output = folder.path().join("tree.png");
    for (flag, cause) in [
        ("--node-color=red", "six hexadecimal digits"),
        ("--node-color=+12345", "six hexadecimal digits"),
        ("--width=0", "1..=8192"),
        ("--height=99999", "1..=8192"),
        ("--width=9", "no room"),
        ("--margin=4096", "no room"),
        ("--line-width=NaN", "from 0.5 to 100"),
        ("--text-box-radius-scale=11", "from 0 to 10"),
        ("--font=Cargo.toml", "not a TrueType or OpenType font"),
        ("--font=missing.ttf", "missing.ttf"),
        ("--fen=nonsense", "position"),
        ("missing.json", "missing.json"),
    ] {
        run_on(&finder_tree(), &["graph", "--output", text(&output), flag]).exits(2).says(cause);
    }
    run_on("{", &["graph", "--output", text(&output)]).exits(2).says("standard input");
    run(&["graph", "--output", text(&output.with_extension("gif"))]).exits(2).says(".png or .svg");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_viewer_gets_each_depth_and_a_missing_one_is_a_warning() {
    let folder = TempDir::new().unwrap();
    let show = |flag| {
        let mut command = plymill(&["graph", flag]);
        command.current_dir(folder.path()).env("PATH", folder.path()).env("TMPDIR", folder.path());
        let mut process = Process::start(command);
        process.feed(&finder_tree());
        process.finish().exits(0)
    };
    show("--show-image").says("note: cannot open a viewer");
    crate::harness::write_script(&folder.path().join("xdg-open"), "#!/bin/sh\necho \"$1\" >> shown\n");
    show("--show-image-at-each-depth");
    let shown = fs::read_to_string(folder.path().join("shown")).unwrap();
    assert_eq!(shown.lines().map(|path| fs::read(path).unwrap()).collect::<HashSet<_>>().len(), 3);
}
