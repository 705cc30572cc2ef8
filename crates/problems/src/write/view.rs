//! What the formats say about a row: its credits, its task, and what is wrong with it.

use plymill_chess::{Stipulation, parse_position};
use plymill_puzzles::layout::known_value;
use plymill_puzzles::{Finding, FindingKind};
use shakmaty::{Chess, Position};

use super::WriteOptions;
use crate::findings::MOST_DUALS;
use crate::replay::Play;
use crate::{Limit, Notation, Row, Status};

/// A long problem has many, and its solution shows them all.
const MOST_DUALS_TOLD: usize = 5;
const CUT: &str = "the variations are too many to follow to their end, so later duals are not known";

/// A row, with its moves replayed.
pub(super) struct View<'a> {
    pub row: &'a Row,
    pub notation: Notation,
    pub position: Option<Chess>,
    pub stipulation: Option<Stipulation>,
    pub play: Option<Play>,
}

impl<'a> View<'a> {
    pub(super) fn of(row: &'a Row, options: &WriteOptions) -> Self {
        let position = row.verdict.fen.as_deref().and_then(|fen| Some(parse_position(fen).ok()?.0));
        let mut play =
            row.verdict.play.as_ref().zip(position.as_ref()).map(|(play, start)| Play::of(play, start));
        if let Some(play) = play.as_mut().filter(|_| options.omits_trivial_tries) {
            play.tries.retain(|attack| !attack.fails_trivially());
        }
        play.iter_mut().filter(|_| !row.problem.wanted.threats).for_each(Play::forget_zugzwangs);
        let stipulation = row.problem.stipulation.parse().ok();
        Self { row, notation: options.notation, position, stipulation, play }
    }

    pub(super) fn tag(&self, name: &str) -> Option<&'a str> {
        known_value(&self.row.problem.tags, name)
    }

    /// The author, or else whatever names the record.
    pub(super) fn heading(&self) -> &'a str {
        let problem = &self.row.problem;
        self.tag("author").or(self.tag("title")).or(problem.id.as_deref()).unwrap_or(&problem.source)
    }

    /// The lines below the heading: the title, the source with its date, and the award.
    pub(super) fn credits(&self) -> Vec<String> {
        let title = self.tag("title").filter(|&title| title != self.heading());
        let source = self.tag("source");
        let date = self.tag("date").map(|date| date.trim_end_matches(['.', '?']));
        let date =
            date.filter(|date| !date.is_empty() && !source.is_some_and(|source| source.contains(date)));
        let published = Vec::from_iter(source.into_iter().chain(date)).join(", ");
        let lines = [title, Some(&published), self.tag("award")].into_iter().flatten();
        lines.filter(|line| !line.is_empty()).map(str::to_owned).collect()
    }

    /// White's and Black's, such as `(7+9)`.
    pub(super) fn count_of_men(&self) -> Option<String> {
        let board = self.position.as_ref()?.board();
        Some(format!("({}+{})", board.white().count(), board.black().count()))
    }

    /// The stipulation, who begins if that is not the convention, and the intended number of solutions.
    pub(super) fn task(&self) -> Vec<String> {
        let problem = &self.row.problem;
        let mut parts =
            vec![self.stipulation.map_or_else(|| problem.stipulation.clone(), |it| it.to_string())];
        let turn = self.position.as_ref().map(Chess::turn);
        if let Some((stipulation, turn)) = self.stipulation.zip(turn)
            && turn != stipulation.starter()
        {
            parts.push(format!("{} begins", turn.fold_wb("White", "Black")));
        }
        parts.extend(
            problem.intended.filter(|count| count.get() > 1).map(|count| format!("{count} solutions")),
        );
        parts
    }

    pub(super) fn part(&self) -> Option<String> {
        self.row.problem.part(self.notation)
    }

    /// Why it has no solution, or not all of them or of their play. The status is not named.
    pub(super) fn causes(&self) -> Vec<String> {
        let Row { problem, verdict, .. } = self.row;
        let cause = self.row.message().or(verdict.limit.map(|limit| match limit {
            Limit::Time => "the time ran out, so there may be more".to_owned(),
            Limit::Solutions => "the search stopped at --max-solutions, so there may be more".to_owned(),
        }));
        let lack = problem.intended.filter(|_| self.row.lacks_solutions());
        let lack = lack
            .map(|intended| format!("{intended} solutions are intended, but it has {}", verdict.answers()));
        let cut = verdict.has_cut_play().then(|| CUT.to_owned());
        cause.into_iter().chain(lack).chain(cut).collect()
    }

    /// A sentence for each finding.
    pub(super) fn findings(&self, notation: Notation) -> Vec<String> {
        let (duals, others): (Vec<&Finding>, _) =
            self.row.verdict.findings.iter().partition(|finding| finding.kind == FindingKind::Dual);
        let told = others.iter().chain(duals.iter().take(MOST_DUALS_TOLD));
        let sentence = |finding: &&Finding| {
            if finding.kind.is_fault() { notation.moves(&finding.to_string()) } else { finding.to_string() }
        };
        let at_least = if duals.len() >= MOST_DUALS { "at least " } else { "" };
        let untold = duals.len().saturating_sub(MOST_DUALS_TOLD);
        told.map(sentence).chain((untold > 0).then(|| format!("dual: and {at_least}{untold} more"))).collect()
    }

    /// All that an editor should know, a sentence each.
    pub(super) fn remarks(&self, notation: Notation) -> Vec<String> {
        let verdict = &self.row.verdict;
        let mut remarks = self.causes();
        let label = match verdict.status {
            Status::Solved | Status::NoSolution => verdict.limit.map(|_| "incomplete"),
            status => Some(status.name()),
        };
        match (label, remarks.first_mut()) {
            (Some(label), Some(cause)) => *cause = format!("{label}: {cause}"),
            (label, _) => remarks.extend(label.map(str::to_owned)),
        }
        if verdict.status == Status::NoSolution {
            remarks.insert(0, "no solution".to_owned());
        }
        remarks.extend(self.findings(notation));
        remarks
    }
}
