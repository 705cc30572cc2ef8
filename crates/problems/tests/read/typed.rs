use std::num::NonZeroU32;

use plymill_problems::Problem;

use crate::{MORPHY, assert_outcomes, outcome, outcomes, read, tag};

pub(crate) const TYPED: &str = "Paul Morphy
Source: New York Clipper
White: Kc8, Ra1, Pb6 (3)
Black: Ka8, Bb8, Pa7, b7 (4)
#2
b) wRa1 -> a2 c) -b7
1. Ra6! bxa6 2. b7#

4k3/8/8/8/8/8/8/1S2K2R h#3 2.1.1.1 duplex
";

#[test]
fn a_list_of_pieces_is_read_as_people_type_it() {
    for text in [
        "White: Kc8, Ra1, Pb6\nBlack: Ka8, Bb8, Pa7, Pb7\n#2",
        "Mate in two\r\n\r\nwhite kc8 ra1 b6\r\n\r\nblack ka8 bb8 a7 b7\r\n",
        "White: Kc8, Ra1, b6; Black: Ka8, Bb8, a7, b7. #2 (3+4) C+",
        "Stipulation: #2\nBlack:\nKa8 Bb8\nPa7b7\nWhite:\nK c8, R a1, P b6",
        "W: Kc8 Ra1 Pb6\nB: Ka8 Bb8 Pa7,b7\n\nWhite to play and mate in 2",
        "Weiß: Kc8, Ta1, Bb6\nSchwarz: Ka8, Lb8, Ba7, b7\nMatt in 2 Zügen",
        "Blancs : Rc8, Ta1, b6\nNoirs : Ra8, Fb8, a7, b7\n‡2",
        "White: king c8, rook a1, pawn b6\nBlack: king on a8, bishop on b8, pawns a7 and b7\n#2",
        "White: ♔c8 ♖a1 ♙b6\nBlack: ♚a8 ♝b8 ♟a7 ♟b7\n# 2",
        "wKc8 wRa1 wPb6 bKa8 bBb8 bPa7b7 #2",
        "Kc8 Ra1 b6 - Ka8 Bb8 a7 b7 #2",
        "2) White - Kc8, Ra1, Pb6\nBlack - Ka8, Bb8, Ps a7, b7\n#2 (v)",
        "A twomover\nStipulation #2\nWhite Kc8 Ra1 b6\nBlack Ka8 Bb8 a7 b7",
        "Kc8 Ra1 b6\nKa8 Bb8 a7 b7\n#2",
        "#2 White: Kc8 Ra1 Pb6 Black: Ka8 Bb8 Pa7 Pb7",
    ] {
        assert_eq!(outcomes(text), [format!("{MORPHY} w - - #2")], "{text}");
    }
}

#[test]
fn a_list_that_cannot_be_read_says_why() {
    for (men, rest, expected) in [
        ("Ra9", "#2", "invalid…'Ra9'"),
        ("Ra1, h1", "#2", "invalid…h1 has no piece letter"),
        ("Ra8", "#2", "invalid…two men"),
        ("Ra1", "", "invalid…no stipulation"),
        ("Gd4", "#2", "skipped…Gd4"),
        ("Grasshopper d4", "#2", "skipped…Grasshopper"),
        ("Nd4, Sd5", "#2", "skipped…nightrider"),
        ("Ra1", "h#2 Anticirce", "skipped…Anticirce"),
        ("Ra1", "#2\nMadrasi", "skipped…Madrasi"),
        ("Ra1", "Semi r#3", "skipped…Semi"),
        ("Ra1", "Neutral: Pc3\n#2", "skipped…Pc3"),
        ("Ra1", "hs#3", "skipped…hs#3"),
        ("Ra1", "ser-s #3", "skipped…ser-s"),
        ("Ra1", "White to play and win", "skipped…study"),
    ] {
        assert_outcomes(&format!("White: Kc6, {men}\nBlack: Ka8\n{rest}"), &[expected]);
    }
}

#[test]
fn a_stipulation_is_a_sign_or_words() {
    for (written, expected) in [
        ("H‡2*", "b - - h#2"),
        ("h#2½", "w - - h#2.5"),
        ("h#2,5", "w - - h#2.5"),
        ("sh=4", "b - - ser-h=4"),
        ("Ser-H # 4", "b - - ser-h#4"),
        ("=3", "w - - =3"),
        ("Helpmate in three", "b - - h#3"),
        ("series helpmate in 5", "b - - ser-h#5"),
        ("Selbstmatt in 2 Zügen", "w - - s#2"),
        ("mat aidé en 2 coups", "b - - h#2"),
        ("helpstalemate in 1.5", "w - - h=1.5"),
        ("Black mates in 2", "b - - #2"),
        ("h#2 White to move", "w - - h#2"),
    ] {
        let problems = Problem::all_from_arguments("8/8/2K5/8/k7/8/8/7S", written);
        assert_eq!(outcome(&problems[0]), format!("8/8/2K5/8/k7/8/8/7N {expected}"), "{written}");
        assert_eq!(outcomes(&format!("{written}\nWhite: Kc6 Nh1\nBlack: Ka4")), [outcome(&problems[0])]);
    }
}

#[test]
fn each_position_gets_the_stipulation_that_stands_by_it() {
    let at = "k7/8/1K6/8/8/8/8/7R";
    for (text, expected) in [
        (format!("h#1\n{at}\ns#2\n{at}\n#3\n{at}"), ["h#1", "s#2", "#3"]),
        (format!("{at}\nh#1\n{at}\ns#2\n{at}\n#3"), ["h#1", "s#2", "#3"]),
        (format!("{at}\n\nh#1\n\n{at}\n\ns#2\n\n{at}\n\n#3\n"), ["h#1", "s#2", "#3"]),
        (format!("h#1\n\n{at}\n\ns#2\n\n{at}\n\n#3\n\n{at}\n"), ["h#1", "s#2", "#3"]),
        (format!("h#1\n{at}\n{at}\n#3\n{at}"), ["h#1", "h#1", "#3"]),
        (format!("h#1\n\n{at}\n\n{at}\ns#2\n\n{at} #3"), ["h#1", "s#2", "#3"]),
        (format!("#7 Loyd\n{at}\nh#1\n\nProblem #8\n{at}\ns#2\n\n#9\n{at}\n#3"), ["h#1", "s#2", "#3"]),
    ] {
        assert_eq!(
            Vec::from_iter(read(&text).iter().map(|problem| &problem.stipulation)),
            expected,
            "{text}"
        );
    }
}

#[test]
fn the_lines_around_give_twins_tags_and_the_number_of_solutions() {
    let expected = ["kbK5/pp6…/R7 w", "…/R7/8 w", "kbK5/p7", "…1N2K2R b K - h#3", "…1N2K2R w K - h#3"];
    assert_outcomes(TYPED, &expected);
    let problems = read(TYPED);
    assert_eq!(
        [tag(&problems[0], "title"), tag(&problems[0], "source")],
        [Some("Paul Morphy"), Some("New York Clipper")]
    );
    assert_eq!((&*problems[3].source, problems[3].intended), ("in:9", NonZeroU32::new(2)));
    assert!(
        read(format!("{MORPHY} h#2 Breton"))[0].ignored[0].contains("Breton")
            && problems[0].ignored.is_empty()
    );
    assert_eq!(read(format!("{MORPHY}\nh#2\n3 solutions"))[0].intended, NonZeroU32::new(3));
    assert_outcomes(&format!("{MORPHY} w - - dm 2;\nb) -a7"), &["kbK5", "invalid…twin"]);
}

#[test]
fn no_twin_or_option_passes_for_a_title() {
    for (line, expected) in [
        ("Twins: b) Move a1 a2", &["…/R7 b", "…/R7/8 b"][..]),
        ("Ra1 -> a2", &["…/R7 b", "…/R7/8 b"]),
        ("Zeroposition move a1 a2", &["…/R7/8 b"]),
        ("second: Ra1->a2", &["…/R7 b", "invalid…second"]),
        ("Option: Duplex", &["…/R7 b", "…/R7 w"]),
    ] {
        assert_outcomes(&format!("{MORPHY}\nh#2\n{line}"), expected);
    }
}

#[test]
fn a_side_in_the_fen_begins_and_otherwise_the_usual_one() {
    let first = |position: &str, stipulation| outcome(&Problem::all_from_arguments(position, stipulation)[0]);
    assert_eq!(first(&format!("{MORPHY} w - - 0 1"), "h#2"), format!("{MORPHY} w - - h#2"));
    assert_eq!(first("klK5/bb6/1B6/8/8/8/8/T7", "h#2"), format!("{MORPHY} b - - h#2"));
    assert_eq!(first(&format!("{MORPHY} b - - stip \"s#3\";"), ""), format!("{MORPHY} b - - s#3"));
    assert!(first(&format!("{MORPHY} w - -"), "#2 by Black").contains("names the other side"));
    assert!(first("kbK5/pp6/1P6/8/8/8/R7", "#2").contains("needs 8 ranks"));
    assert!(first("a rook", "#2").contains("neither a FEN nor a list"));
}
