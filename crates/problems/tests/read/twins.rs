use crate::{assert_outcomes, headings, outcomes};

const DIAGRAM: &str = "stip h#2 pieces white Kb3 Rc2 black Kf6 Pg5";

/// Each twin in Popeye's keywords, its heading, and its board.
const TWINS: [(&str, &str, &str); 17] = [
    ("move c2 d2", "wRc2-->d2", "8/8/5k2/6p1/8/1K6/3R4/8"),
    ("move c2 g5", "-bPg5  wRc2-->g5", "8/8/5k2/6R1/8/1K6/8/8"),
    ("exch c2 g5", "wRc2<-->bPg5", "8/8/5k2/6R1/8/1K6/2p5/8"),
    ("remove c2g5", "-wRc2  -bPg5", "8/8/5k2/8/8/1K6/8/8"),
    ("add white Sa1h1 black Qh8", "+wSa1  +wSh1  +bQh8", "7q/8/5k2/6p1/8/1K6/2R5/N6N"),
    ("add white Bc2", "wBc2", "8/8/5k2/6p1/8/1K6/2B5/8"),
    ("rem g5 add white Pg5", "wPg5", "8/8/5k2/6P1/8/1K6/2R5/8"),
    ("subst R Q", "R ==> Q", "8/8/5k2/6p1/8/1K6/2Q5/8"),
    ("rot 90", "rotate 90", "8/3p4/2k5/8/8/6R1/5K2/8"),
    ("rot 180", "rotate 180", "8/5R2/6K1/8/1p6/2k5/8/8"),
    ("rot 270", "rotate 270", "8/2K5/1R6/8/8/5k2/4p3/8"),
    ("mirror a1<-->h1", "mirror a1<-->h1", "8/8/2k5/1p6/8/6K1/5R2/8"),
    ("mirror a1<-->a8", "mirror a1<-->a8", "8/2R5/1K6/8/6p1/5k2/8/8"),
    ("mirror a1<-->h8", "mirror a1<-->h8", "8/5K2/6R1/8/8/2k5/3p4/8"),
    ("mirror a8<-->h1", "mirror a8<-->h1", "8/4p3/5k2/8/8/1R6/2K5/8"),
    ("shift b1 a2", "shift b1 ==> a2", "8/4k3/5p2/8/K7/1R6/8/8"),
    ("polish", "PolishType", "8/8/5K2/6P1/8/1k6/2r5/8"),
];

#[test]
fn each_way_to_make_a_twin_has_its_heading_and_position() {
    for (keywords, heading, board) in TWINS {
        let text = format!("{DIAGRAM} twin {keywords}");
        assert_eq!(headings(&text), ["a)".to_owned(), format!("b) {heading}")]);
        assert_eq!(outcomes(&text)[1], format!("{board} b - - h#2"), "{keywords}");
    }
}

#[test]
fn a_heading_reads_back_as_its_twin() {
    for (_, heading, board) in TWINS {
        let text = format!("White: Kb3 Rc2\nBlack: Kf6 Pg5\nh#2\nb) {heading}");
        assert_eq!(outcomes(&text)[1], format!("{board} b - - h#2"), "{heading}");
    }
}

#[test]
fn a_twin_starts_from_the_diagram_unless_it_is_continued() {
    let text = format!("{DIAGRAM} zero stip s#3 twin cont move c2 c1 t move c2 a2");
    assert_eq!(headings(&text), ["a) s#3", "+b) wRc2-->c1", "c) wRc2-->a2"]);
    assert_outcomes(&text, &["…/2R5/8 w - - s#3", "…/8/2R5 w - - s#3", "…/R7/8 b - - h#2"]);
    let many = headings(&format!("{DIAGRAM}{}", " twin polish".repeat(27)));
    assert_eq!(many[25..], ["z) PolishType", "z1) PolishType", "z2) PolishType"]);
}

#[test]
fn castling_goes_by_where_the_men_stand_in_the_twin() {
    let text =
        "stip #2 option nocastling h1 pieces white Ke1 Rh1 black Kb7 twin move h1 a1 twin cont move a1 h1";
    assert_outcomes(text, &["…w - - #2", "…w Q - #2", "…w - - #2"]);
    let fen = "8/1k6/8/8/8/8/8/4K2R b - - stip \"#2 b) Rh1-a1 c) h#3\";";
    assert_outcomes(fen, &["…b - - #2", "…b Q - #2", "…w - - h#3"]);
}

#[test]
fn a_twin_that_cannot_be_made_is_a_row_of_its_own() {
    for (twin, expected) in [
        ("moce c2 d2", "invalid…'moce c2 d2' cannot be read"),
        ("move c2", "invalid…two squares"),
        ("move a1 a2", "invalid…no man stands on a1"),
        ("shift a1 d1", "invalid…would leave the board"),
        ("rotate 45", "invalid…90, 180 or 270"),
        ("move c2 c3 cont", "invalid…Continued must come first"),
        ("", "invalid…changes nothing"),
        ("add white Gd4", "skipped…Gd4"),
        ("condition circe", "skipped…circe"),
    ] {
        let text = format!("{DIAGRAM} twin {twin} twin cont remove g5 twin remove g5");
        assert_outcomes(&text, &["8/", expected, &expected[..7], "8/8/5k2/8/"]);
    }
}
