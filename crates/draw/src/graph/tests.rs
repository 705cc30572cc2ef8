//! Properties of folding and layout, on seeded random trees.

use fastrand::Rng;
use plymill_tree::{Branch, Ending, Outline, Spot};
use shakmaty::{Chess, Color};

use super::fold::{Hidden, Unfolded};
use super::layout::{End, count};
use super::{Graph, LONGEST_SIDE, Palette, Skip, Style};
use crate::font::Font;
use crate::scene::Area;

const MOVES: [&str; 6] = ["e4", "Kd5", "Qa1xb2+", "O-O-O", "exd8=Q#", "Nbd7"];

fn plain_style() -> Style {
    Style {
        width: None,
        height: None,
        margin: None,
        max_label_height: 40,
        line_width: None,
        node_radius: None,
        label_roundness: 0.5,
        label_border: 0.5,
        outline_forced: true,
        skip: Skip::Nowhere,
        font: Font::default(),
        palette: Palette::DEFAULT,
    }
}

fn outline_of(spots: Vec<Spot>) -> Outline {
    Outline { start: Some(Chess::default()), first_mover: Color::White, attacker: Color::White, spots }
}

/// Each spot leads only to later ones, which it shares with others.
fn random_outline(rng: &mut Rng) -> Outline {
    let length = rng.usize(1..24);
    let most_moves = rng.usize(1..7);
    let spots = (0..length).map(|index| {
        let moves = if index + 1 < length { rng.usize(0..=most_moves) } else { 0 };
        let mut branch =
            |_| Branch { san: rng.choice(MOVES).unwrap().parse().unwrap(), to: rng.usize(index + 1..length) };
        let branches = (0..moves).map(&mut branch).collect();
        let ending = rng.choice([None, Some(Ending::Mate), Some(Ending::DepthRanOut)]).unwrap();
        Spot { mate_in: rng.bool().then(|| rng.u8(1..9)), ending: ending.filter(|_| moves == 0), branches }
    });
    let outline = outline_of(spots.collect());
    let [first_mover, attacker] = [rng.bool(), rng.bool()].map(Color::from_white);
    Outline { start: outline.start.filter(|_| rng.bool()), first_mover, attacker, spots: outline.spots }
}

fn walk_every_path(outline: &Outline, spot: usize, skip: Skip) -> u64 {
    let below = if skip == Skip::AtRoot { Skip::Nowhere } else { skip };
    let branches = outline.spots[spot].branches.iter();
    let kept = branches.filter(|branch| skip == Skip::Nowhere || outline.spots[branch.to].mate_in.is_some());
    1 + kept.map(|branch| walk_every_path(outline, branch.to, below)).sum::<u64>()
}

fn overlap(a: Area, b: Area) -> bool {
    a.left < b.right() && b.left < a.right() && a.top < b.bottom() && b.top < a.bottom()
}

fn assert_legible(graph: &Graph, seed: u64) {
    let layout = &graph.layout;
    let moves = &layout.items[1..];
    let panel = graph.panel.iter().map(|panel| panel.area);
    let areas: Vec<_> = moves.iter().map(|item| layout.label(item)).chain(panel).collect();
    for (index, &area) in areas.iter().enumerate() {
        assert!(area.left >= 0.0 && area.right() <= graph.width as f32, "seed {seed}: {area:?}");
        assert!(area.top >= 0.0 && area.bottom() <= graph.height as f32, "seed {seed}: {area:?}");
        assert!(!areas[..index].iter().any(|&other| overlap(area, other)), "seed {seed}: {area:?}");
    }
    for (index, item) in moves.iter().enumerate() {
        assert!(item.text.width <= areas[index].width, "seed {seed}");
        let parent = &layout.items[item.parent.unwrap()];
        let fork = layout.fork(parent);
        let end = if item.end == End::Count { areas[index].left } else { layout.x(item) };
        let upright =
            Area { left: fork, top: item.y.min(parent.y), width: 0.0, height: (item.y - parent.y).abs() };
        let level = Area { left: fork, top: item.y, width: end - fork, height: 0.0 };
        for line in [upright, level].map(|line| line.grown(layout.metrics.outlined / 2.0)) {
            let crossed = (0..areas.len()).find(|&other| other != index && overlap(line, areas[other]));
            assert_eq!(crossed, None, "seed {seed}: {line:?}");
        }
    }
}

#[test]
fn labels_stay_inside_the_picture_and_clear_of_each_other_and_of_lines() {
    let plain = plain_style();
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let outline = random_outline(rng);
        let style = Style {
            width: rng.bool().then(|| rng.u32(400..2500)),
            height: rng.bool().then(|| rng.u32(150..1500)),
            margin: rng.bool().then(|| rng.u32(0..40)),
            max_label_height: rng.u32(8..60),
            line_width: rng.bool().then(|| rng.u32(1..12) as f32),
            node_radius: rng.bool().then(|| rng.u32(0..20) as f32),
            ..plain.clone()
        };
        let graph = Graph::new(&outline, &style).unwrap();
        assert_eq!(graph.width, style.width.unwrap_or(graph.width), "seed {seed}");
        assert_eq!(graph.height, style.height.unwrap_or(graph.height), "seed {seed}");
        assert_legible(&graph, seed);
    }
}

#[test]
fn what_is_drawn_and_what_is_counted_add_up_to_the_tree() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let outline = random_outline(rng);
        let skip = rng.choice([Skip::Nowhere, Skip::AtRoot, Skip::Everywhere]).unwrap();
        let rows = rng.usize(1..60);
        let plies = rng.usize(1..12);
        let nodes = Unfolded::new(&outline, skip).fold(rows, plies).nodes;
        let counted: u64 = nodes.iter().filter_map(|node| Some(node.hidden?.positions)).sum();
        assert_eq!(nodes.len() as u64 + counted, walk_every_path(&outline, 0, skip), "seed {seed}");
        assert!(
            nodes.iter().filter(|node| node.children.is_empty() || node.hidden.is_some()).count() <= rows
        );
        assert!(nodes.iter().all(|node| node.ply <= plies));
    }
}

#[test]
fn the_forced_path_outlasts_the_others() {
    let branch = |to| Branch { san: "e4".parse().unwrap(), to };
    let root = Spot { mate_in: Some(1), ending: None, branches: [1, 1, 1, 2, 1].map(branch).into() };
    let mate = Spot { mate_in: Some(0), ending: Some(Ending::Mate), branches: Vec::new() };
    let nodes = Unfolded::new(&outline_of(vec![root, Spot::default(), mate]), Skip::Nowhere).fold(2, 9).nodes;
    assert_eq!(nodes[1].ending, Some(Ending::Mate));
    assert_eq!(count(nodes[0].hidden.unwrap()), "+4 moves");
}

#[test]
fn a_tree_of_countless_paths_gets_a_bounded_picture() {
    let spot = |index: usize| {
        let branches = vec![Branch { san: "Qa1xb2+".parse().unwrap(), to: index + 1 }; 30];
        Spot { mate_in: Some(250), ending: None, branches }
    };
    let outline = outline_of((0..500).map(spot).chain([Spot::default()]).collect());
    let style = plain_style();
    let graph = Graph::new(&outline, &style).unwrap();
    assert!(graph.width.max(graph.height) <= LONGEST_SIDE);
    assert_legible(&graph, 0);
    assert_eq!(
        Unfolded::new(&outline, Skip::Nowhere).fold(1, 1).nodes[0].hidden.unwrap().positions,
        u64::MAX
    );
}

#[test]
fn counts_are_short() {
    let text = |moves, positions| count(Hidden { moves, positions, any_forced: false });
    assert_eq!(text(1, 1), "+1 move");
    assert_eq!(text(27, 1_004_204), "+27 moves, 1,004,204 positions");
    assert_eq!(text(2, 4_200_000_000_000_000), "+2 moves, 4.2e15 positions");
    assert_eq!(text(2, u64::MAX), "+2 moves, over 1e19 positions");
}

#[test]
fn a_wider_font_gets_wider_labels() {
    let bold = Font::parse(dejavu::sans::bold()).unwrap();
    assert!(bold.set("Qxe8#", 14.0).width > Font::default().set("Qxe8#", 14.0).width);
}
