//! Damaged files pass through reading and admitting without a panic.

use std::io::Cursor;

use plymill_chess::parse_position;
use plymill_problems::{Problem, ProblemReader, read_popeye};
use plymill_puzzles::{ReadOptions, Rejection};

use crate::{olive, popeye, records, typed};

const FRAGMENTS: &str = " |\n|,|:|(|)|-|/|#|=|.|\"|é|♔|→|\0|0|99|a1|h8|K|w| b) | twin | zero | cont | next | end | rot | shift | add \
| white | forsyth | stip | option | enp | duplex |<-->|4294967296";

fn mutate(text: &str, rng: &mut fastrand::Rng) -> Vec<u8> {
    let fragments = Vec::from_iter(FRAGMENTS.split('|'));
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..rng.usize(1..5) {
        let start = rng.usize(..bytes.len());
        let span = start..bytes.len().min(start + rng.usize(..4));
        let other =
            if rng.u8(..5) == 0 { &[rng.u8(..)] } else { fragments[rng.usize(..fragments.len())].as_bytes() };
        bytes.splice(span, other.iter().copied());
    }
    bytes
}

/// Whether it is admitted.
fn check(problem: &Problem) -> bool {
    match problem.admit() {
        Ok(admitted) => assert_eq!(parse_position(&admitted.fen).unwrap().0, admitted.position),
        Err(refused) => {
            let (Rejection::Invalid(cause) | Rejection::Skipped(cause)) = refused.rejection;
            assert!(cause.chars().count() < 250 && !cause.contains(char::is_control), "{cause}");
        }
    }
    problem.admit().is_ok()
}

#[test]
fn damaged_files_give_problems_or_their_causes() {
    let twins = format!(
        "{}options: [NoCastling a1]\ntwins:\n  b: Cont Move a1 a2\n  c: wRa1<->b6 -a7\n",
        olive::OLIVE
    );
    let seeds = [popeye::ENGLISH, popeye::GERMAN, typed::TYPED, &twins, records::EPD, records::PGN];
    let mut rng = fastrand::Rng::with_seed(18);
    let mut counts = [0; 2];
    for seed in seeds.iter().cycle().take(1500) {
        let bytes = mutate(seed, &mut rng);
        let reader = ProblemReader::of_stream("in", Cursor::new(bytes.clone()), &ReadOptions::default());
        let for_stand_in = read_popeye("in", Cursor::new(bytes)).flat_map(|record| record.problems);
        for problem in reader.into_iter().flatten().flatten().chain(for_stand_in) {
            counts[usize::from(check(&problem))] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 1000), "{counts:?}");
}
