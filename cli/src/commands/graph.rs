//! `plymill graph`

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use plymill_draw::{Font, Graph, LONGEST_SIDE, Palette, Rgb, Scene, Skip, Style};

use crate::exit::{Exit, note};
use crate::flags::values::{Expected, expected};
use crate::{sink, tree_input};

/// More than the largest font collections, and an end to `--font /dev/zero`.
const MOST_FONT_BYTES: u64 = 256 << 20;

/// Draw a saved tree as a picture, in SVG or PNG
#[derive(Args)]
#[command(
    after_help = "Example:\n  plymill find --fen '6k1/5ppp/8/8/8/8/8/4R1K1 w - -' --depth 2 --check-depth 1 \\\n    \
                        --generate-move-tree | plymill graph --output-file mate.svg"
)]
pub(crate) struct Draw {
    /// A tree's file, in Plymill's or CheckmateFinder's format [default: standard input]
    tree: Option<PathBuf>,
    /// Another way to name the tree's file
    #[arg(long, value_name = "FILE", conflicts_with = "tree")]
    input_file: Option<PathBuf>,
    /// Write to this .png or .svg file; - for SVG on standard output
    #[arg(long, short, visible_alias = "output", value_name = "FILE", default_value = "graph.png")]
    output_file: PathBuf,
    /// The starting position of a tree that does not state one
    #[arg(long)]
    fen: Option<String>,
    /// Leave out the moves that do not force mate
    #[arg(long)]
    skip_wrong_moves: bool,
    /// Leave out the first moves that do not force mate
    #[arg(long)]
    skip_wrong_starting_moves: bool,
    /// Do not outline the paths that force mate
    #[arg(long)]
    dont_highlight_force_mate: bool,
    /// Open the picture in a viewer
    #[arg(long)]
    show_image: bool,
    /// Also open one picture for each depth of the tree
    #[arg(long)]
    show_image_at_each_depth: bool,
    /// Write the labels in this TrueType or OpenType font [default: DejaVu Sans, built in]
    #[arg(long, value_name = "FILE")]
    font: Option<PathBuf>,
    #[command(flatten)]
    sizes: Sizes,
    #[command(flatten)]
    colors: Colors,
}

#[derive(Args)]
#[command(next_help_heading = "Sizes")]
struct Sizes {
    /// The picture's exact width [default: follows the tree]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u32).range(1..=i64::from(LONGEST_SIDE)))]
    width: Option<u32>,
    /// The picture's exact height [default: follows the tree]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u32).range(1..=i64::from(LONGEST_SIDE)))]
    height: Option<u32>,
    /// The space around the tree [default: 32, less in a small picture]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u32).range(..=i64::from(LONGEST_SIDE / 2)))]
    margin: Option<u32>,
    /// The greatest height of a move's label
    #[arg(long, value_name = "PIXELS", default_value_t = 40, value_parser = value_parser!(u32).range(4..=500))]
    max_text_box_height: u32,
    /// The width of the lines [default: follows the labels]
    #[arg(long, value_name = "PIXELS", value_parser = number_in(0.5..=100.0))]
    line_width: Option<f32>,
    /// The radius of the dots [default: follows the labels]
    #[arg(long, value_name = "PIXELS", value_parser = number_in(0.0..=100.0))]
    node_radius: Option<f32>,
    /// How round a label's corners are
    #[arg(long, value_name = "0-10", default_value_t = 5.0, value_parser = number_in(0.0..=10.0))]
    text_box_radius_scale: f32,
    /// How thick a label's border is
    #[arg(long, value_name = "0-10", default_value_t = 5.0, value_parser = number_in(0.0..=10.0))]
    text_box_border_width_scale: f32,
}

#[derive(Args)]
#[command(next_help_heading = "Colours")]
struct Colors {
    /// The colour of the background
    #[arg(long, value_name = "#RRGGBB", default_value_t = Palette::DEFAULT.background)]
    background_color: Rgb,
    /// The colour of the outline of the paths that force mate
    #[arg(long, value_name = "#RRGGBB", default_value_t = Palette::DEFAULT.forced)]
    force_mate_color: Rgb,
    /// The colour of the mark for mate
    #[arg(long, value_name = "#RRGGBB", default_value_t = Palette::DEFAULT.mate)]
    check_color: Rgb,
    /// The colour of the mark for a path on which the depth ran out
    #[arg(long, value_name = "#RRGGBB", default_value_t = Palette::DEFAULT.depth_ran_out)]
    escaped_color: Rgb,
    /// The colour of the dots
    #[arg(long, value_name = "#RRGGBB", default_value_t = Palette::DEFAULT.node)]
    node_color: Rgb,
    /// The colour of White's moves
    #[arg(long, value_name = "#RRGGBB", default_value_t = Palette::DEFAULT.white)]
    white_color: Rgb,
    /// The colour of Black's moves
    #[arg(long, value_name = "#RRGGBB", default_value_t = Palette::DEFAULT.black)]
    black_color: Rgb,
    /// The colour of all text [default: light or dark, against what is behind it]
    #[arg(long, value_name = "#RRGGBB")]
    text_color: Option<Rgb>,
    /// The colour of the labels [default: the mover's colour]
    #[arg(long, value_name = "#RRGGBB")]
    text_background_color: Option<Rgb>,
    /// The colour of the labels' borders [default: the outline's colour, else the mover's]
    #[arg(long, value_name = "#RRGGBB")]
    text_background_border_color: Option<Rgb>,
}

fn number_in(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32, Expected> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| expected(format!("a number from {} to {}", range.start(), range.end())))
    }
}

impl Draw {
    pub(super) fn run(self) -> Result<(), Exit> {
        let is_piped = self.output_file == Path::new("-");
        let is_svg = is_piped || names_svg(&self.output_file)?;
        let style = self.style()?;
        if !is_piped {
            sink::check_writable(&self.output_file)?;
        }
        let input = self.tree.as_deref().or(self.input_file.as_deref()).unwrap_or(Path::new("-"));
        let outline = tree_input::outline(input, self.fen.as_deref())?;
        let graph = Graph::new(&outline, &style).map_err(Exit::usage)?;
        let scene = graph.scene(graph.plies());
        let bytes =
            if is_svg { scene.to_svg().into_bytes() } else { scene.to_png().map_err(Exit::of_output)? };
        if is_piped {
            io::stdout().write_all(&bytes).map_err(Exit::of_output)?;
        } else {
            sink::write_file(&self.output_file, &bytes)?;
        }
        if let Err(error) = self.show(&graph, is_piped) {
            note(format_args!("note: cannot open a viewer: {error}"));
        }
        Ok(())
    }

    fn show(&self, graph: &Graph, is_piped: bool) -> io::Result<()> {
        if self.show_image_at_each_depth {
            (1..graph.plies()).try_for_each(|plies| show_unsaved(&graph.scene(plies)))?;
        } else if !self.show_image {
            return Ok(());
        }
        if is_piped {
            show_unsaved(&graph.scene(graph.plies()))
        } else {
            open::that(std::path::absolute(&self.output_file)?)
        }
    }

    fn style(&self) -> Result<Style, Exit> {
        let Self { sizes, colors, .. } = self;
        Ok(Style {
            width: sizes.width,
            height: sizes.height,
            margin: sizes.margin,
            max_label_height: sizes.max_text_box_height,
            line_width: sizes.line_width,
            node_radius: sizes.node_radius,
            label_roundness: sizes.text_box_radius_scale / 10.0,
            label_border: sizes.text_box_border_width_scale / 10.0,
            outline_forced: !self.dont_highlight_force_mate,
            skip: match (self.skip_wrong_moves, self.skip_wrong_starting_moves) {
                (true, _) => Skip::Everywhere,
                (false, true) => Skip::AtRoot,
                (false, false) => Skip::Nowhere,
            },
            font: self.font.as_deref().map(read_font).transpose()?.unwrap_or_default(),
            palette: Palette {
                background: colors.background_color,
                forced: colors.force_mate_color,
                mate: colors.check_color,
                depth_ran_out: colors.escaped_color,
                node: colors.node_color,
                white: colors.white_color,
                black: colors.black_color,
                text: colors.text_color,
                label: colors.text_background_color,
                label_border: colors.text_background_border_color,
            },
        })
    }
}

fn names_svg(path: &Path) -> Result<bool, Exit> {
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "svg" || extension == "png" => Ok(extension == "svg"),
        _ => Err(Exit::Usage(format!("--output-file: {} must end in .png or .svg", path.display()))),
    }
}

fn read_font(path: &Path) -> Result<Font, Exit> {
    let refuse = |cause: &dyn std::fmt::Display| Exit::Usage(format!("--font {}: {cause}", path.display()));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_FONT_BYTES).read_to_end(&mut bytes))
        .map_err(|error| refuse(&error))?;
    Font::parse(&bytes).map_err(|error| refuse(&error))
}

fn show_unsaved(scene: &Scene) -> io::Result<()> {
    let mut file = tempfile::Builder::new().prefix("plymill-").suffix(".png").tempfile()?;
    fs::write(&file, scene.to_png()?).map_err(|error| plymill_disk::at_path(file.path(), error))?;
    open::that(file.path())?;
    // The viewer may read the file after this process has ended.
    file.disable_cleanup(true);
    Ok(())
}
