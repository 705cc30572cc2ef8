use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{MORPHY, assert_outcomes, outcome, outcomes, read, tag};

pub(crate) const EPD: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - - dm 2; id \"morphy\";
4k3/8/8/8/8/8/8/1S2K2R b K - stip \"h#3 b) Sb1-c1\"; c0 \"a note\";
";

pub(crate) const PGN: &str = "[Event \"Helpmate in 2\"]\n[Composer \"N. N.\"]\n[Date \"1999.??.??\"]
[FEN \"kbK5/pp6/1P6/8/8/8/8/R7 b - - 0 1\"]\n\n*\n";

#[test]
fn epd_has_the_opcodes_stip_and_dm() {
    assert_outcomes(EPD, &["kbK5…w - - #2", "…1N2K2R b K - h#3", "…2N1K2R b K - h#3"]);
    assert_eq!(read(EPD)[0].id.as_deref(), Some("morphy"));
    for (opcodes, expected) in [
        ("stip ser-=4;", "…ser-=4"),
        ("STIP \"=2\"; dm 3;", "…=2"),
        ("dm -2;", "skipped…plymill solve"),
        ("stip \"h#2 Circe\";", "skipped…Circe"),
        ("stip \"h#0\";", "invalid…1 to 250"),
        ("id \"x\";", "invalid…no stipulation"),
    ] {
        assert_outcomes(&format!("{MORPHY} w - - {opcodes}"), &[expected]);
    }
}

#[test]
fn a_game_has_a_stipulation_tag_or_any_claim() {
    assert_outcomes(PGN, &["kbK5…b - - h#2"]);
    assert_eq!([tag(&read(PGN)[0], "author"), tag(&read(PGN)[0], "date")], [Some("N. N."), Some("1999")]);
    let game = |tags: &str, moves: &str| format!("{tags}\n[FEN \"{MORPHY} w - - 0 1\"]\n\n{moves} *\n");
    assert_outcomes(&game("[Event \"#7\"]\n[Stipulation \"r#3\"]", ""), &["…r#3"]);
    assert_outcomes(&game("[Event \"?\"]", "1. Ra6 bxa6 2. b7#"), &["…#2"]);
    assert_outcomes(&game("[Event \"?\"]", "{s#4}"), &["…s#4"]);
    assert_outcomes(&game("[Event \"h#2 b) -b7\"]", ""), &["kbK5/pp6…h#2", "kbK5/p7…h#2"]);
    assert_outcomes("[Event \"?\"]\n\n1. e4 *", &["skipped…no FEN"]);
}

#[test]
fn tables_and_packed_files_are_read_too() {
    assert_outcomes(&format!("fen,stipulation\n{MORPHY},h#2\n{MORPHY},=3\n"), &["…b - - h#2", "…w - - =3"]);
    assert_outcomes(&format!("{{\"fen\": \"{MORPHY} w - -\", \"stipulation\": \"ser-#3\"}}"), &["…ser-#3"]);
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(crate::popeye::ENGLISH.as_bytes()).unwrap();
    assert_eq!(
        Vec::from_iter(read(packed.finish().unwrap()).iter().map(outcome)),
        outcomes(crate::popeye::ENGLISH)
    );
}

#[test]
fn a_position_that_is_already_mate_is_admitted() {
    assert_outcomes("k6R/8/1K6/8/8/8/8/8 h#1", &["k6R…b - - h#1"]);
    assert_outcomes("k6R/8/1K6/8/8/8/8/8 #1", &["invalid: black is in check"]);
}
