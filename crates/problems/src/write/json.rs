//! Writes a row as one line of JSON.

use std::io::{self, Write};

use serde::ser::{SerializeMap, Serializer};
use serde_json::{Map, Value, json};

use super::view::View;
use crate::{Limit, Row};

pub(super) fn write(out: &mut impl Write, view: &View) -> io::Result<()> {
    let Row { index, problem, verdict } = view.row;
    let tags = problem.tags.iter().map(|(name, value)| (name.clone(), Value::from(&**value)));
    let keys = verdict.keys.iter().map(|key| json!({"uci": key.uci, "san": key.san}));
    let mut serializer = serde_json::Serializer::new(&mut *out);
    let mut row = serializer.serialize_map(None)?;
    row.serialize_entry("index", index)?;
    row.serialize_entry("id", &problem.id)?;
    row.serialize_entry("source", &problem.source)?;
    row.serialize_entry("tags", &Map::from_iter(tags))?;
    row.serialize_entry("twin", &problem.twin.as_ref().map(|twin| &twin.letter))?;
    row.serialize_entry("fen", &verdict.fen)?;
    row.serialize_entry("stipulation", &problem.stipulation)?;
    row.serialize_entry("status", verdict.status.name())?;
    row.serialize_entry("keys", &Vec::from_iter(keys))?;
    row.serialize_entry("solutions", &verdict.solutions)?;
    row.serialize_entry("play", &view.play)?;
    row.serialize_entry("findings", &verdict.findings)?;
    row.serialize_entry("limit", &verdict.limit.map(Limit::name))?;
    row.serialize_entry("message", &view.row.message())?;
    row.serialize_entry("nodes", &verdict.nodes)?;
    row.serialize_entry("seconds", &((verdict.seconds * 1e6).round() / 1e6))?;
    row.end()?;
    out.write_all(b"\n")
}
