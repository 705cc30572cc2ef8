//! The tree file, which is JSON, and telling it from CheckmateFinder's.

use std::io::{self, Read, Write};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Extent, Node, Outline, Size, Tree, finder};

const FORMAT: &str = "plymill-tree";
const VERSION: u32 = 1;
/// Room for the largest tree.
const LARGEST_FILE_MIB: u64 = 512;
/// CheckmateFinder nests two levels for each ply, and a mate takes at most 500 plies.
const DEEPEST_NESTING: usize = 1010;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is larger than the limit of {LARGEST_FILE_MIB} MiB")]
    TooLarge,
    #[error("it has more than the limit of {} nodes or {} moves", Size::LIMIT.nodes, Size::LIMIT.moves)]
    TooManyNodes,
    #[error("line {0}: its JSON is nested past the limit of {DEEPEST_NESTING} levels")]
    TooDeep(usize),
    #[error("it is empty")]
    Empty,
    #[error("line {0}: it is cut off")]
    Cut(usize),
    #[error("it is no tree: {0}")]
    Json(serde_json::Error),
    #[error("it is JSON, but neither a Plymill tree nor a CheckmateFinder tree")]
    OtherFormat,
    #[error("it is a tree of version {0}, and this release reads version {VERSION}")]
    OtherVersion(u32),
    #[error("it is no tree: {0}")]
    Inconsistent(&'static str),
}

/// A tree in either of the formats that are read.
#[derive(Debug)]
pub enum Document {
    Plymill(Tree),
    /// CheckmateFinder's tree. It states its position only if `plymill find` wrote it.
    Finder {
        outline: Outline,
        fen: Option<String>,
    },
}

#[derive(Deserialize)]
struct Signature {
    format: Option<String>,
    version: Option<u32>,
    #[serde(rename = "isWhitesTurn")]
    finder_turn: Option<bool>,
}

#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u32,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    fen: String,
    within: u8,
    extent: Extent,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    quiet_moves: Option<u8>,
    #[serde(skip_serializing)]
    nodes: Vec<Node>,
}

impl Document {
    pub fn read(input: impl Read) -> Result<Self, ReadError> {
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(input);
        let mut text = Vec::new();
        if decoded.take((LARGEST_FILE_MIB << 20) + 1).read_to_end(&mut text)? as u64 > LARGEST_FILE_MIB << 20
        {
            return Err(ReadError::TooLarge);
        }
        if text.trim_ascii().is_empty() {
            return Err(ReadError::Empty);
        }
        check_nesting(&text)?;
        match parse(&text)? {
            Signature { format: Some(format), version: Some(VERSION), .. } if format == FORMAT => {
                read_tree(&text)
            }
            Signature { format: Some(format), version: Some(other), .. } if format == FORMAT => {
                Err(ReadError::OtherVersion(other))
            }
            Signature { finder_turn: Some(_), .. } => finder::read(parse(&text)?),
            Signature { .. } => Err(ReadError::OtherFormat),
        }
    }
}

fn read_tree(text: &[u8]) -> Result<Document, ReadError> {
    let File { fen, within, extent, quiet_moves, nodes, .. } = parse(text)?;
    if nodes.first().is_none_or(|root| root.left != within) {
        return Err(ReadError::Inconsistent("the first node must be the root, with `within` moves left"));
    }
    let tree = Tree { fen, extent, quiet_moves, nodes };
    if tree.size().fits(Size::LIMIT) { Ok(Document::Plymill(tree)) } else { Err(ReadError::TooManyNodes) }
}

/// The nesting must have been checked.
fn parse<T: DeserializeOwned>(text: &[u8]) -> Result<T, ReadError> {
    let mut parser = serde_json::Deserializer::from_slice(text);
    parser.disable_recursion_limit();
    let parsed = T::deserialize(&mut parser).and_then(|value| parser.end().map(|()| value));
    parsed.map_err(|error| if error.is_eof() { ReadError::Cut(error.line()) } else { ReadError::Json(error) })
}

/// serde_json's own limit is fixed at 128 levels, too few for a long mate in CheckmateFinder's format.
fn check_nesting(text: &[u8]) -> Result<(), ReadError> {
    let mut depth = 0usize;
    let mut line = 1;
    let mut in_string = false;
    let mut bytes = text.iter();
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'\n', _) => line += 1,
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => drop(bytes.next()),
            (b'[' | b'{', false) if depth == DEEPEST_NESTING => return Err(ReadError::TooDeep(line)),
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

impl Tree {
    /// Whether this is JSON that calls itself a Plymill tree, of any version. It keeps none of the nodes.
    pub fn is_in(input: impl Read) -> bool {
        serde_json::from_reader(input)
            .is_ok_and(|signature: Signature| signature.format.as_deref() == Some(FORMAT))
    }

    /// Writes the heading on the first line, and then one node to a line. The `id` is its puzzle's.
    pub fn write(&self, id: Option<&str>, mut out: impl Write) -> io::Result<()> {
        let heading = serde_json::to_string(&File {
            format: FORMAT.into(),
            version: VERSION,
            id: id.map(str::to_owned),
            fen: self.fen.clone(),
            within: self.nodes.first().map_or(0, |root| root.left),
            extent: self.extent,
            quiet_moves: self.quiet_moves,
            nodes: Vec::new(),
        })?;
        write!(out, "{},\"nodes\":[", heading.trim_end_matches('}'))?;
        for (index, node) in self.nodes.iter().enumerate() {
            out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
            serde_json::to_writer(&mut out, node)?;
        }
        out.write_all(b"\n]}\n")
    }
}
