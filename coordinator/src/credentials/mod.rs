//! A credentials folder: the coordinator's certificate and key, and the hashes of its tokens.

mod certificates;
mod tokens;

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::CertificateDer;

use self::tokens::TokenError;
pub use self::tokens::{Holder, Role};
pub(crate) use self::tokens::{TokenHash, Tokens};

const AUTHORITY: &str = "ca.pem";
const CERTIFICATE: &str = "cert.pem";
const KEY: &str = "key.pem";
const TOKENS: &str = "tokens.toml";

const PRIVATE: u32 = 0o600;
const PUBLIC: u32 = 0o644;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct CredentialsError(String);

impl CredentialsError {
    fn of_file(path: &Path, cause: impl Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }
}

#[derive(Clone)]
pub struct CredentialsFolder(PathBuf);

/// What a coordinator needs of a folder, read and checked.
pub struct Credentials {
    pub(crate) folder: CredentialsFolder,
    pub(crate) tls: ServerConfig,
    pub(crate) certificate: CertificateDer<'static>,
    pub(crate) tokens: Tokens,
}

impl CredentialsFolder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    /// Makes a certificate for `hosts` and for loopback, and an empty list of tokens. It overwrites nothing.
    pub fn init(&self, hosts: &[String]) -> Result<(), CredentialsError> {
        let issued = certificates::issue(hosts)?;
        let files = [
            (KEY, PRIVATE, issued.key),
            (CERTIFICATE, PUBLIC, issued.certificate),
            (AUTHORITY, PUBLIC, issued.authority),
            (TOKENS, PUBLIC, Tokens::default().to_text()),
        ]
        .map(|(name, mode, text)| (self.0.join(name), mode, text));
        if let Some((path, ..)) = files.iter().find(|(path, ..)| path.symlink_metadata().is_ok()) {
            return Err(CredentialsError::of_file(path, "it exists already, so nothing was written"));
        }
        fs::create_dir_all(&self.0)
            .map_err(|error| CredentialsError::of_file(&self.0, plymill_disk::explain(&error)))?;
        files.iter().try_for_each(|(path, mode, text)| {
            create(path, *mode, text)
                .map_err(|error| CredentialsError::of_file(path, plymill_disk::explain(&error)))
        })
    }

    /// Returns the new token, which cannot be had again.
    pub fn add(&self, holder: Holder) -> Result<String, CredentialsError> {
        self.change_tokens(|tokens| tokens.add(holder))
    }

    pub fn revoke(&self, name: &str) -> Result<(), CredentialsError> {
        self.change_tokens(|tokens| tokens.revoke(name))
    }

    /// In the order of their names.
    pub fn holders(&self) -> Result<Vec<Holder>, CredentialsError> {
        Ok(self.tokens()?.holders())
    }

    pub fn load(self) -> Result<Credentials, CredentialsError> {
        let (tls, certificate) = certificates::server_config(&self.0.join(CERTIFICATE), &self.0.join(KEY))?;
        Ok(Credentials { tls, certificate, tokens: self.tokens()?, folder: self })
    }

    pub(crate) fn tokens(&self) -> Result<Tokens, CredentialsError> {
        Tokens::read(&self.0.join(TOKENS))
    }

    /// Changes take turns, and a coordinator sees either the whole old file or the whole new one.
    fn change_tokens<T>(
        &self,
        change: impl FnOnce(&mut Tokens) -> Result<T, TokenError>,
    ) -> Result<T, CredentialsError> {
        let path = self.0.join(TOKENS);
        let draft = self.0.join(".tokens.new");
        let failed = |error| CredentialsError::of_file(&path, plymill_disk::explain(&error));
        let permissions = fs::metadata(&path).map_err(failed)?.permissions();
        let turn = File::create(self.0.join(".tokens.lock")).map_err(failed)?;
        turn.lock().or_else(|error| plymill_disk::go_on_unlocked(&self.0, error)).map_err(failed)?;

        let mut tokens = self.tokens()?;
        let outcome = change(&mut tokens).map_err(|error| CredentialsError(error.to_string()))?;
        // A command that was killed may have left one.
        fs::remove_file(&draft).ok();
        create(&draft, PRIVATE, &tokens.to_text())
            .and_then(|()| fs::set_permissions(&draft, permissions))
            .and_then(|()| fs::rename(&draft, &path))
            .and_then(|()| plymill_disk::sync_folder(&self.0))
            .map_err(failed)?;
        Ok(outcome)
    }
}

fn create(path: &Path, mode: u32, text: &str) -> io::Result<()> {
    let mut file = File::options().write(true).create_new(true).mode(mode).open(path)?;
    file.write_all(text.as_bytes())?;
    plymill_disk::sync_file(&file, path)
}
