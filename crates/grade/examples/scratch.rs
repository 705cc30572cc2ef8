use plymill_chess::{legal_move, parse_position};
use shakmaty::Position;
fn main() {
    let mut all = vec![];
    for r in std::io::stdin().lines() {
        let r = r.unwrap();
        let (fen, moves) = r.split_once(';').unwrap();
        let (start, _) = parse_position(fen).unwrap();
        let mut p = start.clone();
        let line: Vec<_> = moves.split_whitespace().map(|t| { let m = legal_move(&p, t).unwrap(); p.play_unchecked(m); m }).collect();
        match plymill_grade::grade(&start, &line) { Some(g) => println!("{} {}", g.difficulty, g.themes.iter().map(|t| t.name()).collect::<Vec<_>>().join(" ")), None => println!("0") }
        all.push((start, line));
    }
    if std::env::args().len() > 1 { for n in 1..=5 {
        let some: Vec<_> = all.iter().filter(|x| x.1.len().div_ceil(2).min(5) == n).take(3000).collect();
        let best = (0..5).map(|_| { let t = std::time::Instant::now(); for (p, l) in &some { std::hint::black_box(plymill_grade::grade(p, l)); } t.elapsed().as_secs_f64() }).fold(1e9, f64::min);
        eprintln!("mate in {n}: {:.1} us ({})", best * 1e6 / some.len() as f64, some.len());
    } }
}
