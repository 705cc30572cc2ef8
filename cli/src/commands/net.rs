//! `plymill net`

mod test;

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Subcommand;
use plymill_client::{BUILT_IN, NetworkFile};
use plymill_job_games::Model;
use plymill_net::{Architecture, Evaluation, Network, Scratch, Weights, content_hash};
use plymill_pawnwars::Position;
use serde_json::{Value, json};

use crate::exit::{Exit, print};
use crate::flags::values::{self, Expected, expected};
use crate::flags::{ArchitectureFlags, InferenceFlags};
use crate::listing::Listing;
use crate::sink;

/// Make, inspect, test and time networks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  plymill net new --arch residual --output start.safetensors
  plymill net eval start.safetensors --fen '7k/ppp5/8/PPP5/8/8/8/7K w - -'")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    New(New),
    Show(Show),
    Eval(Eval),
    Test(test::Test),
    Bench(Bench),
}

pub(super) fn run(args: Args) -> Result<(), Exit> {
    match args.action {
        Action::New(action) => action.run(),
        Action::Show(action) => action.run(),
        Action::Eval(action) => action.run(),
        Action::Test(action) => action.run(),
        Action::Bench(action) => action.run(),
    }
}

/// A network that is to be run.
#[derive(clap::Args)]
struct Named {
    /// A network's file, or builtin
    #[arg(default_value = BUILT_IN)]
    net: PathBuf,
    #[command(flatten)]
    inference: InferenceFlags,
}

impl Named {
    fn load(&self) -> Result<Network, Exit> {
        self.inference.network(&self.net, &NetworkFile::named(&self.net)?)
    }
}

/// Write a network with random weights, and print its hash
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  plymill net new --arch residual --blocks 4 --channels 32 --output start.safetensors"
)]
struct New {
    #[command(flatten)]
    architecture: ArchitectureFlags,
    /// The seed of the random weights; the same seed and size always give the same file
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write to this file, which appears once it is complete
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
}

impl New {
    fn run(self) -> Result<(), Exit> {
        let architecture = self.architecture.applied_to(Architecture::default())?;
        let bytes = Weights::random(architecture, self.seed).map_err(Exit::usage)?.to_bytes();
        sink::write_file(&self.output, &bytes)?;
        print(content_hash(&bytes))
    }
}

/// Check a network's file, and list its architecture, hash and tensors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plymill net show start.safetensors")]
struct Show {
    /// A network's file, or builtin
    #[arg(default_value = BUILT_IN)]
    net: PathBuf,
    #[command(flatten)]
    listing: Listing,
}

impl Show {
    fn run(self) -> Result<(), Exit> {
        let NetworkFile { hash, model, .. } = NetworkFile::named(&self.net)?;
        let (architecture, shapes): (_, Vec<_>) = match &model {
            Model::Own(weights) => (weights.architecture().to_string(), weights.shapes().collect()),
            Model::Onnx(model) => ("onnx".into(), model.shapes().collect()),
        };
        let numbers = |shape: &[usize]| shape.iter().copied().fold(1, usize::saturating_mul);
        let tensor =
            |(name, shape): &(&str, &[usize])| json!({ "name": name, "shape": format!("{shape:?}") });
        self.listing.print(&json!({
            "architecture": architecture,
            "parameters": shapes.iter().map(|(_, shape)| numbers(shape)).fold(0, usize::saturating_add),
            "hash": hash,
            "tensors": shapes.iter().map(tensor).collect::<Value>(),
        }))
    }
}

/// Print how a network judges one position and its moves, likeliest move first
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  plymill net eval start.safetensors --fen '7k/ppp5/8/PPP5/8/8/8/7K w - -'"
)]
struct Eval {
    #[command(flatten)]
    net: Named,
    /// The position [default: the start of a game]
    #[arg(long)]
    fen: Option<String>,
    /// Print JSON, which also has the planes that the network saw
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Eval {
    fn run(self) -> Result<(), Exit> {
        let position = match &self.fen {
            Some(fen) => Position::parse_opening(fen).map_err(Exit::of_fen)?,
            None => Position::default(),
        };
        let network = self.net.load()?;
        let mut batch = [position.evaluation()];
        let mut scratch = Scratch::default();
        network.evaluate(&mut scratch, &mut batch);
        scratch.take_failure().map_err(Exit::of_network)?;
        let [Evaluation { planes, moves: indices, logits, value }] = batch;
        let kernel = network.kernel().name();
        let moves = position.moves();
        let probabilities = softmax(&logits);
        let mut order: Vec<usize> = (0..moves.len()).collect();
        order.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));

        if self.json {
            let describe = |place: usize| {
                json!({
                    "uci": moves[place].to_string(),
                    "san": position.san(moves[place]),
                    "index": indices[place],
                    "logit": logits[place],
                    "probability": probabilities[place],
                })
            };
            let moves: Value = order.into_iter().map(describe).collect();
            return print(
                json!({ "value": value, "kernel": kernel, "planes": planes.map(rows), "moves": moves }),
            );
        }
        print(format_args!("value   {value:+.4} for the side to move\nkernel  {kernel}\n"))?;
        print("move     uci    index     logit  probability")?;
        order.into_iter().try_for_each(|place| {
            let san = position.san(moves[place]);
            let uci = moves[place].to_string();
            let index = indices[place];
            let logit = logits[place];
            let probability = probabilities[place];
            print(format_args!("{san:8} {uci:6} {index:5} {logit:9.4} {probability:12.4}"))
        })
    }
}

fn softmax(logits: &[f32]) -> Vec<f64> {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let weights = logits.iter().map(|logit| f64::from(logit - highest).exp());
    let total: f64 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}

/// Many readers of JSON would round a whole plane's 64 bits.
fn rows(plane: u64) -> [[u8; 8]; 8] {
    plane.to_le_bytes().map(|row| std::array::from_fn(|column| row >> column & 1))
}

/// Time a network on one thread, over the positions of random games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  plymill net bench start.safetensors --time 5")]
struct Bench {
    #[command(flatten)]
    net: Named,
    /// How long to run, such as 5 or 500ms
    #[arg(long, visible_alias = "seconds", value_name = "SECONDS", default_value = "2", value_parser = parse_seconds)]
    time: Duration,
    #[command(flatten)]
    listing: Listing,
}

fn parse_seconds(text: &str) -> Result<Duration, Expected> {
    values::duration(text)
        .ok()
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| expected("a number of seconds above 0"))
}

impl Bench {
    fn run(self) -> Result<(), Exit> {
        let network = self.net.load()?;
        let batch = network.batch_size();
        let mut positions = playouts(batch * 1024_usize.min(65_536 / batch));
        let mut scratch = Scratch::default();
        let mut evaluations = 0;
        let start = Instant::now();
        // Reading the clock after each batch would show in a flat network's rate.
        'timing: loop {
            for lap in positions.chunks_mut(batch * 16usize.div_ceil(batch)) {
                lap.chunks_mut(batch).for_each(|batch| network.evaluate(&mut scratch, black_box(batch)));
                evaluations += lap.len() as u64;
                if start.elapsed() >= self.time {
                    break 'timing;
                }
            }
        }
        scratch.take_failure().map_err(Exit::of_network)?;
        self.listing.print(&json!({
            "evaluations_per_second": (evaluations as f64 / start.elapsed().as_secs_f64()).round() as u64,
            "kernel": network.kernel().name(),
            "batch": batch,
        }))
    }
}

/// The positions of random games in the order of play, the same on every run.
fn playouts(count: usize) -> Vec<Evaluation> {
    let mut position = Position::default();
    let mut random = 1u64;
    let next = |_| {
        // Knuth's linear congruential generator, of which only the high bits are good.
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let moves = position.moves();
        let after = position.play(moves[(random >> 33) as usize % moves.len()]);
        position = if after.ending().is_some() { Position::default() } else { after };
        position.evaluation()
    };
    (0..count).map(next).collect()
}
