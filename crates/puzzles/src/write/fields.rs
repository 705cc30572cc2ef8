//! Defines the fields of a row once, for both JSON Lines and CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use plymill_chess::MateIn;
use plymill_grade::Theme;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::{Finding, FindingKind, Key, Row, Verdict};

type Getter = for<'a> fn(&'a Row) -> Field<'a>;

const FIELDS: [(&str, Getter); 19] = [
    ("index", |row| scalar(row.index)),
    ("id", |row| text(row.puzzle.id.as_deref())),
    ("source", |row| text(Some(&row.puzzle.source))),
    ("tags", |row| Field::Tags(&row.puzzle.tags)),
    ("fen", |row| text(row.verdict.fen.as_deref())),
    ("claimed", |row| scalar(row.puzzle.claimed.map(MateIn::signed))),
    ("status", |row| text(Some(row.verdict.status.name()))),
    ("mate_in", |row| scalar(row.verdict.mate_in.map(MateIn::signed))),
    ("no_mate_within", |row| scalar(row.verdict.no_mate_within)),
    ("shortest", |row| scalar(row.verdict.shortest)),
    ("all_keys", |row| scalar(row.verdict.all_keys)),
    ("keys", |row| Field::Keys(&row.verdict.keys)),
    ("line", |row| Field::Moves(&row.verdict.line)),
    ("findings", |row| Field::Findings(&row.verdict)),
    ("limit", |row| text(row.verdict.limit.map(|limit| limit.name()))),
    ("message", |row| Field::Text(row.message())),
    ("nodes", |row| scalar(row.verdict.nodes)),
    ("seconds", |row| scalar((row.verdict.seconds * 1e6).round() / 1e6)),
    ("claim_inferred", |row| scalar(row.puzzle.claim_inferred)),
];

const GRADE_FIELDS: [(&str, Getter); 2] = [
    ("themes", |row| Field::Themes(row.verdict.grade.as_ref().map_or(&[], |grade| &grade.themes))),
    ("difficulty", |row| scalar(row.verdict.grade.as_ref().map(|grade| grade.difficulty))),
];

const GAME_FIELDS: [(&str, Getter); 4] = [
    ("game", |row| scalar(row.puzzle.occasion.as_ref().map(|occasion| occasion.game))),
    ("ply", |row| scalar(row.puzzle.occasion.as_ref().map(|occasion| occasion.ply))),
    ("played", |row| text(row.puzzle.played().map(|played| &*played.uci))),
    ("missed", |row| scalar(row.puzzle.played().map(|played| played.missed))),
];

/// Each kind has the fields of the one before it, and more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowKind {
    #[default]
    Solved,
    Graded,
    Mined,
}

impl RowKind {
    pub(super) fn fields(self) -> impl Iterator<Item = &'static (&'static str, Getter)> {
        let groups: [&[_]; 3] = [&FIELDS, &GRADE_FIELDS, &GAME_FIELDS];
        groups.into_iter().take(self as usize + 1).flatten()
    }

    /// It gives what `serialize` would, but does not look for escapes in the names.
    pub fn write_json_line(self, row: &Row, out: &mut impl Write) -> io::Result<()> {
        for (at, (name, value)) in self.fields().enumerate() {
            out.write_all(if at == 0 { b"{\"" } else { b",\"" })?;
            out.write_all(name.as_bytes())?;
            out.write_all(b"\":")?;
            serde_json::to_writer(&mut *out, &value(row))?;
        }
        out.write_all(b"}\n")
    }

    pub fn serialize<S: Serializer>(self, row: &Row, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.fields().map(|(name, value)| (name, value(row))))
    }
}

pub(super) enum Field<'a> {
    /// A number, a truth value or null.
    Scalar(Value),
    Text(Option<Cow<'a, str>>),
    Tags(&'a [(String, String)]),
    Keys(&'a [Key]),
    Moves(&'a [String]),
    Findings(&'a Verdict),
    Themes(&'a [Theme]),
}

fn scalar(value: impl Into<Value>) -> Field<'static> {
    Field::Scalar(value.into())
}

fn text(value: Option<&str>) -> Field<'_> {
    Field::Text(value.map(Cow::Borrowed))
}

impl Field<'_> {
    pub(super) fn into_cell(self) -> String {
        let spaced = |words: Vec<&str>| words.join(" ");
        match self {
            Field::Scalar(Value::Null) | Field::Text(None) => String::new(),
            Field::Scalar(value) => value.to_string(),
            Field::Text(Some(text)) => guarded(text.into_owned()),
            Field::Tags(_) => json!(self).to_string(),
            Field::Keys(keys) => spaced(keys.iter().map(|key| key.uci.as_str()).collect()),
            Field::Moves(moves) => moves.join(" "),
            Field::Findings(verdict) => spaced(verdict.kinds().into_iter().map(FindingKind::name).collect()),
            Field::Themes(themes) => spaced(themes.iter().map(|theme| theme.name()).collect()),
        }
    }
}

/// A cell that a spreadsheet shows as text.
pub(super) fn guarded(text: String) -> String {
    if is_formula(&text) { format!("'{text}") } else { text }
}

/// Whether a spreadsheet would evaluate the text instead of showing it.
pub(crate) fn is_formula(text: &str) -> bool {
    let is_negative_number = text.strip_prefix('-').is_some_and(|digits| {
        digits.starts_with(|c: char| c.is_ascii_digit()) && digits.parse::<f64>().is_ok()
    });
    text.trim_start().starts_with(['=', '+', '-', '@']) && !is_negative_number
}

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Field::Scalar(value) => value.serialize(out),
            Field::Text(text) => text.serialize(out),
            Field::Tags(tags) => out.collect_map(tags.iter().map(|(name, value)| (name, value))),
            Field::Keys(keys) => out.collect_seq(*keys),
            Field::Moves(moves) => moves.serialize(out),
            Field::Findings(verdict) => verdict.findings.serialize(out),
            Field::Themes(themes) => out.collect_seq(themes.iter().map(|theme| theme.name())),
        }
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut object = out.serialize_struct("Key", 3)?;
        object.serialize_field("uci", &self.uci)?;
        object.serialize_field("san", &self.san)?;
        object.serialize_field("mate_in", &self.mate_in)?;
        object.end()
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut object = json!({"kind": self.kind.name(), "message": self.message});
        if let Some(ply) = self.ply {
            object["ply"] = ply.into();
        }
        if !self.moves.is_empty() {
            object["moves"] = json!(self.moves);
        }
        object.serialize(out)
    }
}

/// As one object of JSON Lines.
impl Serialize for Row {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        RowKind::Solved.serialize(self, out)
    }
}
