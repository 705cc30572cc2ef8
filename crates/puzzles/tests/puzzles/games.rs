//! Whole games: how a file is cut into them, and how each is replayed.

use std::io::{Cursor, Write};

use fastrand::Rng;
use plymill_chess::uci_text;
use plymill_puzzles::{Game, GameReader, GameText, OtherVariant, Rejection};

const FOOLS: &str = "[Event \"a\"]\n[White \"W\"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n";
const FOOLS_MOVES: &str = "f2f3 e7e5 g2g4 d8h4";

fn texts(bytes: impl AsRef<[u8]>) -> Vec<GameText> {
    GameReader::of_stream("in", Cursor::new(bytes.as_ref().to_vec()), None).unwrap().collect()
}

fn games(bytes: impl AsRef<[u8]>) -> Vec<Game> {
    texts(bytes).iter().map(|text| text.replay().unwrap()).collect()
}

fn moves(game: &Game) -> String {
    Vec::from_iter(game.moves.iter().copied().map(uci_text)).join(" ")
}

#[test]
fn a_main_line_is_the_same_however_it_is_written() {
    for movetext in [
        "1. f3 { [%eval -0.5] [%clk 0:03:00] } 1... e5 { [%clk 0:03:00] } 2. g4?? { [%eval #-1] } 2... Qh4# 0-1",
        "1.f3 $2 (1.e4 e5 (1...c5 {a ) and 1-0} 2.Nf3) 2.Nf3 1-0) 1...e5 N =+ 2.g4 ; 2.e4\nQh4 mate",
        "1. f3 {as in the game, 1-0\n1. e4 is\n[%clk 0:01] better} e5\n% 2. e4\n2. g4 Qh4 0-1\nNext: the e4 opening",
        "1 f2-f3 e7-e5 2 g2g4 ♛h4 White resigns",
        "1. f3 e5 2. g4 Dh4# *",
    ] {
        let [game] = &games(format!("[Event \"a\"]\n[Opening broken]\n[White \"W\"]\n\n{movetext}\n"))[..]
        else {
            panic!("{movetext}")
        };
        assert_eq!((&*moves(game), &game.fault, game.tags.len()), (FOOLS_MOVES, &None, 2), "{movetext}");
    }
}

#[test]
fn games_are_told_apart_however_a_file_is_saved_or_joined() {
    let pair = format!("{FOOLS}\n{FOOLS}");
    let utf16: Vec<u8> = format!("\u{feff}{pair}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(games(utf16), games(&pair));
    for text in [
        pair.replace('\n', "\r\n"),
        pair.replace('\n', "\r"),
        pair.replace("\n\n", "\n"),
        pair.replace("]\n", "] "),
        format!("My games\n\n{pair}\n\n\n"),
        format!("\u{feff}{FOOLS}\u{feff}{FOOLS}"),
        format!("{}{FOOLS}", FOOLS.trim_end()),
    ] {
        assert_eq!(games(&text), games(&pair), "{text:?}");
    }
    for pasted in ["1. f3 e5 2. g4 Qh4# 0-1\n", "1. f3 e5\n2. g4 Qh4#\n\n"] {
        assert_eq!(Vec::from_iter(games(pasted.repeat(2)).iter().map(moves)), [FOOLS_MOVES; 2]);
    }
    assert_eq!(games(format!("[Event \"no moves\"]\n\n{FOOLS}")).len(), 2);
    assert_eq!(Vec::from_iter(texts(&pair).iter().map(|text| text.line)), [1, 6]);
}

#[test]
fn a_fault_names_its_line_and_keeps_the_moves_before_it_and_the_next_game() {
    for (movetext, plies, cause) in [
        ("1. f3 e5\n2. Ke3 d5", 2, "2.'Ke3' is not legal"),
        ("1. f3 e5\n2. oops d5", 2, "2.'oops' cannot be read"),
        ("1. f3 e5\n2. -- d5", 2, "is not legal"),
        ("1. f3 e5\n2. g4 {never closed", 3, "a comment is not closed"),
        ("1. f3 e5\n2. g4 (2. e4", 3, "a variation is not closed"),
        ("1. f3 e5 2. g4 Qh4\n3. a3", 4, "comes after the mate"),
    ] {
        let [faulty, next] = &games(format!("[Event \"a\"]\n\n{movetext}\n\n{FOOLS}"))[..] else {
            panic!("{movetext}")
        };
        let fault = faulty.fault.as_ref().unwrap();
        assert!(fault.cause.contains(cause), "{fault:?}");
        assert_eq!((faulty.moves.len(), fault.line, &*moves(next)), (plies, 4, FOOLS_MOVES));
    }
}

#[test]
fn a_game_may_start_from_a_position_but_not_be_another_variant() {
    let game = |head: &str| texts(format!("{head}\n\n7... Rd1# 0-1")).remove(0).replay();
    let from_position = game("[Variant \"From Position\"]\n[FEN \"3r2k1/8/8/8/8/8/5PPP/6K1 b - - 0 7\"]");
    assert_eq!(moves(&from_position.unwrap()), "d8d1");
    assert!(game("[FEN \"8/8/8/8/8/8/8/8 w - -\"]").unwrap().fault.is_some());
    assert_eq!(game("[Variant \"Crazyhouse\"]"), Err(OtherVariant));
}

#[test]
fn a_game_past_a_limit_costs_only_itself() {
    let long_comment = format!("[Event \"a\"]\n\n1. f3 e5\n{{{}}} 2. g4\n\n", "x".repeat(2 << 20));
    let many_tags = format!("{}\n1. e4\n\n", "[Round \"1\"]\n".repeat(300));
    let games = games(long_comment + &many_tags + FOOLS);
    let faults = Vec::from_iter(games.iter().map(|game| game.fault.as_ref().map(|fault| &fault.cause[..15])));
    assert_eq!(faults, [Some("the game passes"), Some("the tags pass t"), None]);
    assert_eq!(games[0].moves.len(), 2);
}

#[test]
fn what_holds_no_games_is_refused_or_in_an_archive_skipped() {
    for puzzles in [crate::BACK_RANK, include_str!("../../../../examples/problems.olv")] {
        let refusal = GameReader::of_stream("in", Cursor::new(puzzles), None).err().unwrap();
        assert!(refusal.to_string().contains("plymill solve"));
    }
    assert_eq!(texts("\n\n"), []);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("a.txt", "Thanks for reading"), ("b.pgn", FOOLS)] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    let [notes, game] = &texts(archive.finish().unwrap().into_inner())[..] else { panic!("two files") };
    assert!(matches!(notes.rejection, Some(Rejection::Skipped(_))) && notes.pgn.is_empty());
    assert_eq!((&*game.file, &*game.pgn), ("in/b.pgn", FOOLS));
}

#[test]
fn a_download_that_broke_off_gives_its_games_and_then_says_so() {
    let whole = String::from_iter((0..20_000).map(|round| FOOLS.replace("\"a\"", &format!("\"{round}\""))));
    let packed = zstd::encode_all(whole.as_bytes(), 1).unwrap();
    let texts = texts(&packed[..packed.len() / 2]);
    let last = texts.last().unwrap();
    assert!(
        texts.len() > 1000 && last.pgn.is_empty() && matches!(last.rejection, Some(Rejection::Invalid(_)))
    );
}

#[test]
fn no_mutation_panics() {
    let pieces = [
        "{",
        "}",
        "(",
        ")",
        "\n",
        "\r",
        "[",
        "\"",
        "]",
        ";",
        "%",
        "é",
        "½-½",
        "1.",
        "[Event \"",
        "e.p.",
        "\0",
    ];
    let mut rng = Rng::with_seed(1);
    let mut replayed = 0;
    for _ in 0..3000 {
        let mut bytes = FOOLS.repeat(2).into_bytes();
        for _ in 0..rng.u8(1..6) {
            let at = rng.usize(..bytes.len());
            bytes.splice(at..bytes.len().min(at + rng.usize(..3)), pieces[rng.usize(..pieces.len())].bytes());
        }
        let texts = GameReader::of_stream("in", Cursor::new(bytes), None).into_iter().flatten();
        replayed += texts.filter(|text| text.replay().is_ok()).count();
    }
    assert!(replayed > 3000);
}

#[test]
fn asking_how_far_a_file_is_read_changes_no_game() {
    const GAMES: usize = 100_000;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("many.pgn");
    let game = |number| format!("[Round \"{number}\"]\n\n*\n\n");
    std::fs::write(&path, String::from_iter((0..GAMES).map(game))).unwrap();
    let mut reader = GameReader::open_in("".as_ref(), &path, None).unwrap();
    let mut place = 0;
    for number in 0..GAMES {
        assert_eq!(reader.next().unwrap().pgn.trim(), game(number).trim());
        let now = reader.bytes_read().unwrap();
        assert!(now >= place);
        place = now;
    }
    assert_eq!((reader.next(), place), (None, path.metadata().unwrap().len()));
}
