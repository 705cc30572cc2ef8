//! `plymill export`. What the files mean is checked by other programs, in `checks/exports.py`.

use std::fs;

use crate::harness::{Server, text};
use crate::runs::Folder;
use crate::samples::EXAMPLES;

#[test]
fn the_extension_chooses_the_format() {
    // Short games, as a debug build draws slowly.
    let folder = Folder::played(&["--games", "3", "--fen", "7k/P7/8/8/8/8/8/K7 b - -"]);
    for (name, start) in
        [("games.PGN", "[Event "), ("games.jsonl", "{\"version\":1,\"game\":1,"), ("game.gif", "GIF89a")]
    {
        folder.export(&["--output", text(&folder.beside(name))]).exits(0);
        assert!(fs::read(folder.beside(name)).unwrap().starts_with(start.as_bytes()), "{name}");
    }
    assert_eq!(fs::read_to_string(folder.beside("games.PGN")).unwrap().matches("[Round ").count(), 3);
    folder.export(&["--output", text(&folder.beside("games.txt"))]).exits(2).says("names no format");
}

#[test]
fn one_game_can_be_picked() {
    let folder = Folder::played(&["--games", "2"]);
    folder.play(&["--games", "5"]).exits(0);
    let picked = folder.export(&["--game", "4", "--format", "jsonl", "--output", "-"]).exits(0);
    assert_eq!(picked.rows(), folder.games()[3..4]);
    let gif = folder.beside("game.gif");
    folder.export(&["--game", "6", "--output", text(&gif)]).exits(2).says("game 6 is not one of these games");
    assert!(!gif.exists());
}

#[test]
fn only_a_folder_of_shards_is_replaced() {
    let folder = Folder::played(&["--games", "2"]);
    let shards = folder.beside("shards");
    let export = || folder.export(&["--format", "npz", "--output", text(&shards)]);
    export().exits(0);
    fs::write(shards.join("shard-000009.npz"), "of a longer export").unwrap();
    export().exits(0);
    assert_eq!(fs::read_dir(&shards).unwrap().count(), 1);
    assert!(fs::read(shards.join("shard-000000.npz")).unwrap().starts_with(b"PK"));

    fs::write(shards.join("notes.txt"), "mine").unwrap();
    export().exits(2).says("notes.txt");
    assert_eq!(fs::read_dir(&shards).unwrap().count(), 2);
    assert_eq!(fs::read_dir(folder.beside("")).unwrap().count(), 2, "a draft is left behind");
}

#[test]
fn a_job_is_exported_by_its_id() {
    let server = Server::start();
    let folder = Folder::new();
    let export = |job| server.run(&["export", job, "--format", "jsonl", "--output", "-"]);
    server.run(&folder.command(&["--games", "3", "--detach"])).exits(0);
    export("1").exits(0).says("0 of 3 games; the rest are not finished");
    let _worker = server.worker();
    server.run(&["job", "watch", "1"]).exits(0).says("3 games in ").says("king moves");
    assert_eq!(export("last").exits(0).rows(), folder.games());

    server.run(&["job", "results", "1"]).exits(2).says("plymill export 1");
    server.run(&["solve", EXAMPLES]).exits(0);
    export("2").exits(2).says("plymill job results 2");
    export("3").exits(3).says("there is no job 3");
    export("examples").exits(2).says("neither the folder of a run");
}
