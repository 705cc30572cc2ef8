//! `tokens.toml`: each token's name, role and hash.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use toml::Spanned;

use super::CredentialsError;

const VERSION: u32 = 1;
/// It lets people and secret scanners know a token when they see one.
const PREFIX: &str = "plymill_";
const SECRET_BYTES: usize = 32;
/// Shorter than a token, so a token that is given as a name is refused, and not repeated in a message.
const LONGEST_NAME: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Worker,
    User,
    Admin,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Worker, Self::User, Self::Admin];

    pub fn name(self) -> &'static str {
        match self {
            Self::Worker => "worker",
            Self::User => "user",
            Self::Admin => "admin",
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected worker, user or admin")]
pub struct UnknownRole;

impl FromStr for Role {
    type Err = UnknownRole;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|role| role.name() == text).ok_or(UnknownRole)
    }
}

/// Whom a token stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holder {
    pub name: String,
    pub role: Role,
}

/// A token is 256 random bits, so a plain hash hides it, and the time of a look-up gives nothing away.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct TokenHash(String);

impl TokenHash {
    pub(crate) fn of(token: &str) -> Self {
        Self(hex(&Sha256::digest(token)))
    }
}

#[derive(Default, PartialEq)]
pub(crate) struct Tokens(HashMap<TokenHash, Holder>);

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    token: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    role: Role,
    sha256: String,
}

/// What is wrong in the file.
struct Flaw {
    offset: usize,
    cause: String,
}

impl Flaw {
    fn at(offset: usize, cause: impl ToString) -> Self {
        Self { offset, cause: cause.to_string() }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum TokenError {
    #[error("a token's name is 1 to {LONGEST_NAME} bytes of letters, digits and - _ . @")]
    BadName,
    #[error("{0} has a token already; to replace it, revoke it first")]
    Taken(String),
    #[error("there is no token named {0}")]
    Unknown(String),
    #[error("cannot make a token: {0}")]
    NoRandomness(getrandom::Error),
}

impl Tokens {
    pub(super) fn read(path: &Path) -> Result<Self, CredentialsError> {
        let text = fs::read_to_string(path).map_err(|error| CredentialsError::of_file(path, error))?;
        Self::parse(&text).map_err(|Flaw { offset, cause }| {
            let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
            CredentialsError(format!("{}:{line}: {cause}", path.display()))
        })
    }

    fn parse(text: &str) -> Result<Self, Flaw> {
        let Versioned { version } = from_toml(text)?;
        if version != VERSION {
            return Err(Flaw::at(
                0,
                format!("it has version {version}, and this release reads version {VERSION}"),
            ));
        }
        let mut tokens = HashMap::new();
        let mut names = HashSet::new();
        for entry in from_toml::<Listed>(text)?.token {
            let at = entry.span().start;
            let Entry { name, role, sha256 } = entry.into_inner();
            check_name(&name).map_err(|cause| Flaw::at(at, cause))?;
            if sha256.len() != 2 * Sha256::output_size()
                || !sha256.bytes().all(|byte| byte.is_ascii_hexdigit())
            {
                return Err(Flaw::at(at, "sha256 must be 64 hexadecimal digits"));
            }
            let hash = TokenHash(sha256.to_ascii_lowercase());
            if !names.insert(name.clone()) || tokens.insert(hash, Holder { name, role }).is_some() {
                return Err(Flaw::at(at, "an earlier token has the same name or hash"));
            }
        }
        Ok(Self(tokens))
    }

    pub(super) fn to_text(&self) -> String {
        let mut text =
            format!("# Changed by `plymill credentials`. It holds no secrets.\nversion = {VERSION}\n");
        for (TokenHash(hash), Holder { name, role }) in self.by_name() {
            // No name needs escaping.
            text +=
                &format!("\n[[token]]\nname = \"{name}\"\nrole = \"{}\"\nsha256 = \"{hash}\"\n", role.name());
        }
        text
    }

    pub(crate) fn holder(&self, hash: &TokenHash) -> Option<&Holder> {
        self.0.get(hash)
    }

    pub(super) fn holders(&self) -> Vec<Holder> {
        self.by_name().into_iter().map(|(_, holder)| holder.clone()).collect()
    }

    pub(super) fn add(&mut self, holder: Holder) -> Result<String, TokenError> {
        check_name(&holder.name)?;
        if self.0.values().any(|other| other.name == holder.name) {
            return Err(TokenError::Taken(holder.name));
        }
        let mut secret = [0; SECRET_BYTES];
        getrandom::fill(&mut secret).map_err(TokenError::NoRandomness)?;
        let token = format!("{PREFIX}{}", hex(&secret));
        self.0.insert(TokenHash::of(&token), holder);
        Ok(token)
    }

    pub(super) fn revoke(&mut self, name: &str) -> Result<(), TokenError> {
        check_name(name)?;
        let revoked = self.0.extract_if(|_, holder| holder.name == name).next();
        revoked.map(drop).ok_or_else(|| TokenError::Unknown(name.into()))
    }

    fn by_name(&self) -> Vec<(&TokenHash, &Holder)> {
        let mut tokens: Vec<_> = self.0.iter().collect();
        tokens.sort_by_key(|&(_, holder)| &holder.name);
        tokens
    }
}

fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, Flaw> {
    toml::from_str(text).map_err(|error| {
        // The message may quote a value.
        let is_secret = error.message().contains(PREFIX);
        let cause = if is_secret { "a token does not belong here, only its hash" } else { error.message() };
        Flaw::at(error.span().map_or(0, |span| span.start), cause)
    })
}

fn check_name(name: &str) -> Result<(), TokenError> {
    let is_allowed = |letter: char| letter.is_alphanumeric() || "-_.@".contains(letter);
    if (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(is_allowed) {
        Ok(())
    } else {
        Err(TokenError::BadName)
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}
