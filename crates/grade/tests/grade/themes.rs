//! A mate for each theme, and a near miss where there is one. Each lists all of its themes.

use plymill_grade::Theme;

use crate::grade_of;

macro_rules! scenarios {
    ($($name:ident: $fen:literal, $moves:literal => $themes:literal;)*) => {
        $(
            #[test]
            fn $name() {
                let themes = grade_of($fen, $moves).expect("the line mates").themes;
                assert_eq!(Vec::from_iter(themes.into_iter().map(Theme::name)).join(" "), $themes);
            }
        )*

        #[test]
        fn every_theme_has_a_scenario() {
            let shown = Vec::from_iter([$($themes),*].into_iter().flat_map(str::split_whitespace));
            for theme in Theme::ALL {
                assert!(shown.contains(&theme.name()), "{theme:?}");
            }
        }
    };
}

scenarios! {
    anastasia: "8/4N1pk/8/8/8/3R4/8/K7 w - -", "d3h3" => "anastasiaMate mateIn1";
    anastasia_needs_its_knight: "8/6pk/6p1/8/8/3R4/B7/K7 w - -", "d3h3" => "mateIn1";
    arabian: "7k/1R6/5N2/8/8/8/8/K7 w - -", "b7h7" => "arabianMate mateIn1";
    arabian_needs_its_knight: "6rk/1R6/6P1/8/8/8/8/K7 w - -", "b7h7" => "mateIn1";
    back_rank: "6k1/5ppp/8/8/8/8/8/R3K3 w - -", "a1a8" => "backRankMate mateIn1";
    back_rank_needs_a_wall: "6k1/5pp1/8/8/8/8/8/RB2K3 w - -", "a1a8" => "mateIn1";
    boden: "2kr4/3p4/8/8/5B2/8/4B3/K7 w - -", "e2a6" => "bodenMate mateIn1";
    boden_needs_two_bishops: "2kr4/3p4/8/8/5Q2/8/4B3/K7 w - -", "e2a6" => "mateIn1";
    double_bishop: "7k/7p/8/3B4/8/8/3B4/K7 w - -", "d2c3" => "doubleBishopMate mateIn1";
    dovetail: "8/8/4p3/3pk3/8/6P1/8/K4Q2 w - -", "f1f4" => "dovetailMate mateIn1";
    dovetail_leaves_the_flights_to_the_queen: "8/8/4p3/4k3/8/6P1/8/K2R1Q2 w - -", "f1f4" => "mateIn1";
    hook: "R7/4kp2/5N2/4P3/8/8/8/K7 w - -", "a8e8" => "hookMate mateIn1";
    hook_needs_its_pawn: "R7/4kp2/5N2/4B3/8/8/8/K7 w - -", "a8e8" => "mateIn1";
    kill_box: "4k3/8/3Q4/8/8/8/8/K4R2 w - -", "f1f8" => "killBoxMate mateIn1";
    kill_box_needs_the_diagonal: "4k3/Q7/8/8/8/8/8/K6R w - -", "h1h8" => "mateIn1";
    smothered: "6rk/6pp/8/6N1/8/8/8/K7 w - -", "g5f7" => "mateIn1 smotheredMate";
    smothered_has_no_empty_flight: "6rk/6p1/8/6N1/8/8/8/KB6 w - -", "g5f7" => "mateIn1";
    vukovic: "4k3/R7/4N3/2B5/8/8/8/K7 w - -", "a7e7" => "mateIn1 vukovicMate";

    castling: "8/8/8/8/8/8/R7/2k1K2R w K -", "e1g1" => "castling mateIn1";
    discovered_check: "R1B4k/6pp/8/8/8/8/8/K7 w - -", "c8g4" => "backRankMate discoveredAttack mateIn1";
    discovered_capture: "3r3k/p5pp/8/8/3B4/8/8/1K1R4 w - -", "d4c5 a7a6 d1d8"
        => "backRankMate discoveredAttack mateIn2";
    double_check: "6rk/6p1/8/8/7N/8/8/K6R w - -", "h4g6" => "doubleCheck mateIn1";
    en_passant: "8/8/7p/R3Pp1k/8/7K/8/1B6 w - f6", "e5f6" => "discoveredAttack enPassant mateIn1";
    promotion: "7k/1P4pp/8/8/8/8/8/K7 w - -", "b7b8q" => "backRankMate mateIn1 promotion";
    underpromotion: "6nb/5Ppk/6pp/8/8/8/8/K7 w - -", "f7f8n"
        => "mateIn1 promotion smotheredMate underPromotion";
    quiet_move: "7k/8/8/8/8/8/R7/KR6 w - -", "a2a7 h8g8 b1b8" => "mateIn2 quietMove";
    sacrifice: "3r2k1/5ppp/8/8/8/8/4Q3/1K2R3 w - -", "e2e8 d8e8 e1e8" => "backRankMate mateIn2 sacrifice";
    a_trade_is_no_sacrifice: "2rr2k1/5ppp/8/8/8/8/2R5/1KR5 w - -", "c2c8 d8c8 c1c8"
        => "backRankMate mateIn2";

    mate_in_3: "8/8/7k/R7/1R6/8/8/K7 w - -", "b4b6 h6h7 a5a7 h7h8 b6b8" => "mateIn3";
    mate_in_4: "8/8/8/7k/1R6/R7/8/K7 w - -", "a3a5 h5h6 b4b6 h6h7 a5a7 h7h8 b6b8" => "mateIn4";
    mate_in_5: "8/8/8/8/7k/R7/1R6/K7 w - -", "b2b4 h4h5 a3a5 h5h6 b4b6 h6h7 a5a7 h7h8 b6b8" => "mateIn5";
    mate_in_6_counts_as_5: "8/8/8/8/8/7k/R7/KR6 w - -",
        "b1b3 h3h4 a2a4 h4h5 b3b5 h5h6 a4a6 h6h7 b5b7 h7h8 a6a8" => "mateIn5";
    the_losers_moves_have_no_themes: "4k2r/5ppp/8/7Q/8/8/8/KB6 b k -", "e8g8 h5h7" => "mateIn1";
}

#[test]
fn names_are_in_order_and_read_back_in_any_case() {
    assert!(Theme::ALL.is_sorted_by_key(|theme| theme.name()));
    for &theme in Theme::ALL {
        assert_eq!(Theme::from_name(&theme.name().to_uppercase()), Some(theme));
    }
    assert_eq!(Theme::from_name("fork"), None);
}
