//! `plymill play`

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use plymill_pawnwars::{Ending, Line, Move, Player, Position, Proven};
use shakmaty::{Color, File, Rank, Square};

use crate::exit::{Exit, print};
use crate::flags::{PlayerFlags, values};
use crate::uci::read_line;

const HELP: &str = "\
The first pawn to reach the far rank wins. So does checkmate. White's men are capitals.
Type a move, such as e4, exd5, Kd2 or e2e4, or one of these:
  moves   list the legal moves
  board   show the board and its FEN
  undo    take back your last move
  resign  give up
  quit    leave";

/// Play Pawn Wars against a network, in the terminal
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill play
  plymill play --color black --simulations 50 --fen '7k/ppp5/8/PPP5/8/8/8/7K w - -'")]
pub(crate) struct Play {
    #[command(flatten)]
    player: PlayerFlags,
    /// The side that you play
    #[arg(long, alias = "colour", ignore_case = true, default_value = "white")]
    color: Side,
    /// How long Plymill thinks about each move, such as 2 or 500ms
    #[arg(long, value_name = "SECONDS", default_value = "1s", value_parser = values::duration)]
    time: Duration,
    /// Give Plymill this many simulations (steps of the tree search) for each move, instead of a time
    #[arg(long, value_name = "N", conflicts_with = "time")]
    simulations: Option<u64>,
    /// The position to start from [default: the start of a game]
    #[arg(long, value_parser = Position::parse_opening)]
    fen: Option<Position>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Side {
    White,
    Black,
}

enum Choice {
    Play(Move),
    Undo,
    Leave(String),
}

impl Play {
    pub(super) fn run(self) -> Result<(), Exit> {
        let settings = self.player.load()?;
        let human = Color::from_white(self.color == Side::White);
        let per_look = settings.simulations_per_look();
        let mut player = settings.player();
        let mut line = Line::new(self.fen.unwrap_or_default());
        let mut before_own_moves = Vec::new();
        print(format_args!("You play {}. Type a move, or help.", name(human)))?;
        loop {
            let position = *line.position();
            if let Some(ending) = line.ending() {
                return print(format_args!("{}\n{}", diagram(&position, human), verdict(ending, &position)));
            } else if position.turn() != human {
                line.play(self.reply(&mut player, &line, per_look)?);
                continue;
            }
            print(diagram(&position, human))?;
            match ask(&position, !before_own_moves.is_empty())? {
                Choice::Play(played) => {
                    before_own_moves.push(line.clone());
                    line.play(played);
                    print(format_args!("You play {}", numbered(&position, played)))?;
                }
                Choice::Undo => line = before_own_moves.pop().unwrap_or(line),
                Choice::Leave(last_words) => return print(last_words),
            }
        }
    }

    fn reply(&self, player: &mut Player, line: &Line, per_look: u64) -> Result<Move, Exit> {
        let start = Instant::now();
        let exact = player.look_up(line, || self.simulations.is_some() || start.elapsed() < self.time / 2);
        let is_exact = exact.is_some();
        let thought = exact.unwrap_or_else(|| {
            player.think(line, |done| match self.simulations {
                Some(most) => done < most,
                None => !done.is_multiple_of(per_look) || start.elapsed() < self.time,
            })
        });
        player.check_network().map_err(Exit::of_network)?;
        let outlook = match thought.proven {
            Some(Proven::Win { plies: 1 }) => String::new(),
            Some(Proven::Win { plies }) => format!(" (it wins within {} moves)", plies.div_ceil(2)),
            Some(Proven::Loss { .. }) => " (you can force a win)".into(),
            None if is_exact => " (it is a draw with best play)".into(),
            None => format!(" (it expects to score {:.0}%)", 50.0 + 50.0 * thought.value),
        };
        print(format_args!("Plymill plays {}{outlook}", numbered(line.position(), thought.best)))?;
        Ok(thought.best)
    }
}

fn ask(position: &Position, can_undo: bool) -> Result<Choice, Exit> {
    let unfinished = || Choice::Leave(format!("The game is unfinished: {position}"));
    loop {
        if io::stdin().is_terminal() {
            write!(io::stdout(), "Your move: ")
                .and_then(|()| io::stdout().flush())
                .map_err(Exit::of_output)?;
        }
        let Some(typed) = read_line() else { return Ok(unfinished()) };
        let typed = typed.trim();
        let human = position.turn();
        print(match typed.to_ascii_lowercase().as_str() {
            "" => continue,
            "help" | "?" => HELP.into(),
            "moves" => legal_moves(position),
            "board" => format!("{}\n{position}", diagram(position, human)),
            "undo" if can_undo => return Ok(Choice::Undo),
            "undo" => "You have no move to take back.".into(),
            "resign" => return Ok(Choice::Leave(format!("{} wins by resignation.", name(!human)))),
            "quit" | "exit" => return Ok(unfinished()),
            _ => match position.parse_move(typed) {
                Some(played) => return Ok(Choice::Play(played)),
                None => objection(position, typed),
            },
        })?;
    }
}

fn objection(position: &Position, typed: &str) -> String {
    if !typed.to_ascii_lowercase().as_bytes().windows(2).any(|pair| Square::from_ascii(pair).is_ok()) {
        return format!("{typed:?} is neither a move nor a command. Type help.");
    }
    let check = if position.is_check() { ": you are in check" } else { " here" };
    format!("{typed:?} is not legal{check}. {}", legal_moves(position))
}

fn legal_moves(position: &Position) -> String {
    let mut moves: Vec<_> = position.moves().into_iter().map(|legal| position.san(legal)).collect();
    moves.sort();
    format!("You can play: {}", moves.join(" "))
}

fn name(color: Color) -> &'static str {
    color.fold_wb("White", "Black")
}

fn numbered(position: &Position, played: Move) -> String {
    format!("{}{} {}", position.fullmoves(), position.turn().fold_wb(".", "..."), position.san(played))
}

fn verdict(ending: Ending, end: &Position) -> String {
    let cause = ending.name().replace('_', " ");
    match ending.winner(end) {
        Some(winner) => format!("{} wins by {cause}.", name(winner)),
        None => format!("Drawn by {cause}."),
    }
}

fn diagram(position: &Position, viewer: Color) -> String {
    let board = position.board();
    let mut ranks = Rank::ALL;
    let mut files = File::ALL;
    match viewer {
        Color::White => ranks.reverse(),
        Color::Black => files.reverse(),
    }
    let row =
        |label: char, letters: [char; 8]| format!("\n {label}  {}", letters.map(String::from).join(" "));
    let letter =
        |file, rank| board.piece_at(Square::from_coords(file, rank)).map_or('.', |piece| piece.char());
    let rows = ranks.map(|rank| row(rank.char(), files.map(|file| letter(file, rank))));
    rows.concat() + &row(' ', files.map(File::char)) + "\n"
}
