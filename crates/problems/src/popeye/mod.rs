//! Answers a record of Popeye's input as Popeye would, for the programs that read its output.

mod diagram;
mod lines;
mod notation;
#[cfg(test)]
mod tests;
mod tree;

use std::time::Duration;

use plymill_chess::{ForcedPlay, Stipulation, UnopposedPlay, moves_in_text_order, parse_position};
use plymill_puzzles::layout::printable_text;
use plymill_puzzles::{Refused, Rejection};
use plymill_tree::{Attack, ForcedPhases, Phases};
use shakmaty::Chess;

use crate::{Duplex, Key, Limit, PopeyeRecord, Problem, Row, Verdict};
use notation::Words;
use tree::TreeWriter;

/// What Olive's buttons for the legal moves ask.
const ANY_MOVE: &str = "~1";

/// The text for one record: [`opening`](Self::opening), [`row`](Self::row) for each of its problems in order,
/// and [`closing`](Self::closing).
pub struct PopeyeAnswer<'a> {
    record: &'a PopeyeRecord,
    words: Words,
    is_partial: bool,
}

impl<'a> PopeyeAnswer<'a> {
    pub fn new(record: &'a PopeyeRecord) -> Self {
        Self { record, words: Words::of(record.language), is_partial: false }
    }

    /// Whether it asks for something that only Popeye may be able to do. A record that cannot be read does not.
    pub fn needs_popeye(&self) -> bool {
        self.record.problems.iter().any(|problem| match &problem.rejection {
            Some(rejection) => matches!(rejection, Rejection::Skipped(_)),
            None => problem.admit().is_err() && legal_moves_start(problem).is_none(),
        })
    }

    /// Whether the rows need their `play`.
    pub fn needs_play(&self) -> bool {
        let options = &self.record.options;
        options.variations || options.set_play || options.refutations.is_some_and(|most| most > 0)
    }

    pub fn opening(&self) -> String {
        let PopeyeRecord { problems, options, diagram, remarks, has_zero_position, .. } = self.record;
        let mut text =
            String::from_iter(remarks.iter().map(|remark| format!("{}\n", printable_text(remark))));
        if let Some(first) = problems.first().filter(|first| !options.no_board && !first.fen.is_empty()) {
            text += &diagram::diagram(self.record.language, diagram, first);
            text.extend(options.duplex.map(|duplex| diagram::duplex(self.record.language, duplex)));
            text.extend(has_zero_position.then_some("\nzeroposition\n"));
        }
        text + "\n"
    }

    /// A fault of the input goes to `complain`. Popeye keeps those out of the text that Olive parses.
    pub fn row(&mut self, row: &Row, complain: impl FnOnce(String)) -> String {
        let Row { problem, verdict, .. } = row;
        let is_second_half = self.record.options.duplex == Some(Duplex::AsWell)
            && problem.tags.iter().any(|tag| tag.0 == "duplex");
        let twin = problem.twin.as_ref().filter(|_| !is_second_half);
        let mut text = twin.map_or(String::new(), |twin| format!("{}\n\n", printable_text(&twin.heading)));
        let admitted = problem.admit();
        let (play, shortfall) = match (&admitted, legal_moves_start(problem)) {
            (_, Some(start)) => (self.legal_moves(&start), None),
            (Ok(admitted), _) => match admitted.stipulation {
                Stipulation::Forced(play) => {
                    (self.forced(&admitted.position, play, verdict), shortfall(verdict))
                }
                Stipulation::Unopposed(play) => {
                    (self.unopposed(&admitted.position, play, verdict), shortfall(verdict))
                }
            },
            (Err(Refused { rejection: Rejection::Skipped(cause), .. }), _) => {
                (String::new(), Some(format!("Plymill does not solve this: {cause}")))
            }
            (Err(Refused { rejection: Rejection::Invalid(cause), .. }), _) => {
                self.is_partial = true;
                complain(printable_text(&format!("Plymill cannot read this: {}: {cause}", problem.source)));
                (String::new(), None)
            }
        };
        text += &play;
        self.is_partial |= shortfall.is_some();
        text.extend(shortfall.map(|sentence| format!("{}\n\n", printable_text(&sentence))));
        text
    }

    /// Olive drops its line, and the empty one before it.
    pub fn closing(&self, time: Duration) -> String {
        let Words { finished, partial, time: word, .. } = self.words;
        format!(
            "{} {word} = {:.3} s\n\n\n",
            if self.is_partial { partial } else { finished },
            time.as_secs_f64()
        )
    }

    fn legal_moves(&self, start: &Chess) -> String {
        let line = |played| format!("   1.{} !\n\n", self.words.long(start, played, None));
        moves_in_text_order(start).into_iter().map(line).collect()
    }

    fn forced(&self, start: &Chess, play: ForcedPlay, verdict: &Verdict) -> String {
        let writer = |is_cut| TreeWriter::new(&self.words, &self.record.options, play, is_cut);
        if let Some(Phases::Forced(phases)) = &verdict.play {
            return writer(phases.is_cut).phases(start, phases);
        }
        let bare = |key: &Key| Attack {
            uci: key.uci,
            threats: Vec::new(),
            variations: Vec::new(),
            refutations: Vec::new(),
        };
        writer(true).phases(
            start,
            &ForcedPhases { attacks: verdict.keys.iter().map(bare).collect(), ..Default::default() },
        )
    }

    fn unopposed(&mut self, start: &Chess, play: UnopposedPlay, verdict: &Verdict) -> String {
        let set_play = match &verdict.play {
            Some(Phases::SetLines(set)) => lines::set_play(&self.words, start, play, set),
            _ if self.record.options.set_play => lines::set_play(&self.words, start, play, &[]),
            _ => String::new(),
        };
        let shortest = verdict.solutions.iter().map(Vec::len).min();
        let stop = shortest
            .filter(|&plies| self.record.options.stop_on_short_solutions && plies < play.plies.into());
        self.is_partial |= stop.is_some();
        let shown = verdict.solutions.iter().filter(|line| stop.is_none_or(|plies| line.len() == plies));
        let solutions = lines::solutions(&self.words, start, play, shown);
        [set_play, solutions]
            .into_iter()
            .filter(|block| !block.is_empty())
            .map(|block| block + "\n")
            .collect()
    }
}

/// The position whose legal moves the problem asks for, if it does.
fn legal_moves_start(problem: &Problem) -> Option<Chess> {
    let asks = problem.rejection.is_none() && problem.stipulation.replace(' ', "") == ANY_MOVE;
    parse_position(&problem.fen).ok().filter(|_| asks).map(|(position, _)| position)
}

/// What is missing from the answer to a problem that was searched.
fn shortfall(verdict: &Verdict) -> Option<String> {
    let is_cut = matches!(&verdict.play, Some(Phases::Forced(phases)) if phases.is_cut);
    let cut = is_cut.then_some("the play has too many moves, so its lines stop before their end");
    let cause = match verdict.limit {
        Some(Limit::Solutions) => "there are more solutions than the limit allows",
        _ => cut.or(verdict.message.as_deref())?,
    };
    Some(format!("This answer is incomplete: {cause}"))
}
