use std::io::Cursor;

use plymill_problems::{Duplex, Language, PopeyeOptions, Wanted, read_popeye};
use plymill_puzzles::{ReadOptions, Reader};

use crate::{MORPHY, assert_outcomes, headings, outcomes, read, tag};

pub(crate) const ENGLISH: &str = "BeginProblem
Author Paul Morphy
Origin New York Clipper, 1856
Remark pieces white Qh1 NextProblem
Option Variation Try MaxTime 10
Stipulation #2
Pieces White Kc8 Ra1 Pb6
       Black Ka8 Bb8 Pa7b7
Twin Move a1 a2
NextProblem
Forsyth 4k3/8/8/8/8/8/8/1S2K2R Stipulation h#3
EndProblem
";

pub(crate) const GERMAN: &str = "anf\r
auto Paul Morphy\r
ford #2 opti vari verf maxz 10\r
STEI WEIß kc8, ta1, b b6; sch Ka8 Lb8 Ba7b7\r
zwil verse a1 a2\r
weit forsyth 4k3/8/8/8/8/8/8/1S2K2T ford H# 3\r
ende";

const FRENCH: &str = "DébutProblème enonce #2 pieces b Rc8 Ta1 Pb6 noir Ra8 Fb8 Pa7b7 j depl a1 a2
asuivre forsyth 4r52C2R2T eno h#3 fin";

const ROOK: &str = "pieces white Kb6 Rh1 black Ka8";

#[test]
fn three_languages_and_their_abbreviations_give_the_same_problems() {
    let expected = [
        format!("{MORPHY} w - - #2"),
        "kbK5/pp6/1P6/8/8/8/R7/8 w - - #2".to_owned(),
        "4k3/8/8/8/8/8/8/1N2K2R b K - h#3".to_owned(),
    ];
    let unframed = |text: &str| text.split_once('\n').unwrap().1.replace("EndProblem", "");
    let titled = format!("Begin with these\n\n{ENGLISH}notes after the end\n");
    for text in [
        ENGLISH,
        GERMAN,
        FRENCH,
        &ENGLISH.to_uppercase().replace("4K3", "4k3"),
        &unframed(ENGLISH),
        &unframed(GERMAN),
        &titled,
    ] {
        assert_eq!(outcomes(text), expected, "{text}");
    }
    assert_eq!(outcomes(&format!("{ENGLISH}{GERMAN}\n{FRENCH}")).len(), 9);
    assert_eq!(read(GERMAN)[1].twin.as_ref().unwrap().heading, "b) wTa1-->a2");
}

#[test]
fn the_caption_becomes_tags() {
    let problems = read(ENGLISH);
    assert_eq!(tag(&problems[1], "author"), Some("Paul Morphy"));
    assert_eq!(tag(&problems[1], "source"), Some("New York Clipper, 1856"));
    assert_eq!([&*problems[1].source, &problems[2].source], ["in:2", "in:11"]);
    assert!(problems[2].tags.is_empty());
}

#[test]
fn options_say_who_begins_and_what_may_be_played() {
    let castles = "pieces white Ke1 Ra1h1 Pe5 black Ke8 Rh8 Pd5";
    for (commands, expected) in [
        ("stip h#2 option whitetoplay", &["…w KQk - h#1.5"][..]),
        ("stip h#2 option whitetoplay halfduplex", &["…b KQk - h#1.5"]),
        ("stip s#2 option duplex enpassant d7d6d5", &["…w KQk d6 s#2", "…b KQk - s#2"]),
        ("stip #2 option enpassant d6 nocastling a1e8", &["…w K d6 #2"]),
        ("stip ser-h=4 option nocastling e1 nocastling h8 intelligent", &["…b KQ - ser-h=4"]),
        ("stip ser-#4 option whitetoplay", &["skipped…WhiteToPlay"]),
    ] {
        assert_outcomes(&format!("{commands}\n{castles}"), expected);
    }
    let problems = read(format!("stip #2 option whitetoplay threat 1 duplex {ROOK}"));
    assert_eq!((problems[0].ignored.len(), tag(&problems[0], "duplex")), (2, None));
    assert!(tag(&problems[1], "duplex").is_some());
}

#[test]
fn what_is_not_orthodox_is_skipped_with_its_name() {
    for (commands, expected) in [
        ("stip #2 condition promonly n q circe", "skipped…promonly"),
        ("stip #2 pieces white Gc3 Sc4", "skipped…Gc3"),
        ("stip #2 pieces white Nc3", "skipped…nightrider"),
        ("stip #2 pieces black royal Qc3", "skipped…royal"),
        ("stip #2 pieces neutral Pc3", "skipped…neutral"),
        ("stip #2 forsyth 8/8/8/.pa7", "skipped….pa"),
        ("stip #2 option quodlibet", "skipped…Quodlibet"),
        ("stip hs#2", "skipped…hs#2"),
        ("stip dia6.5 pieces white Qa8", "skipped…proof game"),
        ("sstip white 3a[#]d", "skipped…structured"),
    ] {
        assert_outcomes(&format!("beg {commands}\n{ROOK} next stip #1 {ROOK} end"), &[expected, "k7…#1"]);
    }
}

#[test]
fn a_short_frame_and_one_command_show_the_language() {
    assert_outcomes(
        "begin\npieces TotalInvisible 1 white Kb6 black Ka8\nstip h#1",
        &["skipped…TotalInvisible"],
    );
    assert_outcomes("beg\nfors 8/k7\nstip #1\ncond circe", &["skipped…circe"]);
}

#[test]
fn a_fault_names_its_line_and_costs_only_its_record() {
    for (commands, expected) in [
        ("stip #2 condtion circe", "invalid: line 2…'condtion' is not a keyword"),
        ("stip #2 option nob", "invalid: line 2…more than one option"),
        ("stip #2 opt try x", "invalid: line 2…'x'"),
        ("a Loyd", "invalid: line 2…more than one keyword"),
        ("stip #2 option maxtime soon", "invalid…needs a number"),
        ("stip #2 option enpassant a1", "invalid…double step"),
        ("stip #2 pieces white Qa9", "invalid…Qa9"),
        ("stip #2 pieces white Qa8", "invalid…two men stand on a8"),
        ("stip #2 stip #3", "invalid…NextProblem"),
        ("stip #251", "invalid…1 to 250"),
        ("stip #2 forsyth 64Q", "invalid…64 squares"),
        ("option try", "invalid…no stipulation"),
    ] {
        let text = format!("beg\n{commands}\n{ROOK} next stip #1 {ROOK} end");
        assert_outcomes(&text, &[expected, "k7…#1"]);
    }
}

#[test]
fn the_stand_in_gets_the_request_of_a_legal_move_button() {
    let body =
        "Stipulation ~1\nOption Variation NoBoard HalfDuplex\nPieces\n  white  Kb6 Rh1\n  black  Ka8 Pg7h7";
    let input = format!("BeginProblem\n{body}\nEndProblem\nBeginProblem stip #1 {ROOK}");
    let records = Vec::from_iter(read_popeye("in", Cursor::new(input)));
    let [record] = &records[..] else { panic!("{records:?}") };
    let [problem] = &record.problems[..] else { panic!("{record:?}") };
    assert_eq!((&*problem.fen, &*problem.stipulation), ("k7/6pp/1K6/8/8/8/8/7R b - -", "~1"));
    assert_eq!(
        (&problem.rejection, problem.wanted),
        (&None, Wanted { set_play: false, refutations: 0, threats: true })
    );
    let options = PopeyeOptions {
        variations: true,
        no_board: true,
        duplex: Some(Duplex::Instead),
        ..PopeyeOptions::default()
    };
    assert_eq!((&record.options, &*record.text), (&options, body));
}

#[test]
fn a_record_can_be_handed_on_alone() {
    let records = Vec::from_iter(read_popeye("in", Cursor::new(GERMAN)));
    assert_eq!((records[0].language, records[0].options.max_time), (Language::German, Some(10)));
    assert_eq!(records[1].framed(), "AnfangProblem\nforsyth 4k3/8/8/8/8/8/8/1S2K2T ford H# 3\nEndeProblem\n");
    assert_eq!(headings(&records[0].framed()), ["a)", "b) wTa1-->a2"]);
}

#[test]
fn the_reader_of_puzzles_names_the_command_for_problems() {
    let open = |text: &str| Reader::of_stream("in", Cursor::new(text.to_owned()), &ReadOptions::default());
    let unframed = [format!("stip #2\n{ROOK}"), format!("Stipulation #2\nForsyth {MORPHY}")];
    for text in [ENGLISH, GERMAN, FRENCH, &unframed[0], &unframed[1], "White: Kb6, Rh1\nBlack: Ka8\n#1"] {
        let message = open(text).err().unwrap().to_string();
        assert!(message.contains("`plymill problem`"), "{message}");
    }
    for title in ["Begin", "Forsyth, 1883.", "Pieces\nWhite Kc8 Ra1 Pb6", "Forsyth"] {
        let puzzles = Vec::from_iter(open(&format!("{title}\n{MORPHY} w - -")).unwrap());
        assert!(puzzles.len() == 1 && puzzles[0].admit().is_ok(), "{title}");
    }
}
