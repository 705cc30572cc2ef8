//! A credentials folder: the coordinator's certificate, its authority, their keys, and the hashes of its tokens.

mod authority;
mod certificates;
mod renewal;
mod tokens;
mod validity;
mod x509;

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use plymill_system::Readers::{self, Private, Public};
use rcgen::KeyPair;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::CertificateDer;

use self::authority::Authority;
pub use self::renewal::Signer;
use self::tokens::TokenError;
pub use self::tokens::{Holder, Role};
pub(crate) use self::tokens::{TokenHash, Tokens};
pub use self::validity::Validity;
use self::x509::Fields;

const AUTHORITY: &str = "ca.pem";
const AUTHORITY_KEY: &str = "ca-key.pem";
const CERTIFICATE: &str = "cert.pem";
const KEY: &str = "key.pem";
const TOKENS: &str = "tokens.toml";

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

impl Credentials {
    /// `None` for a certificate that only TLS can read.
    pub(crate) fn validity(&self) -> Option<Validity> {
        Fields::of(&self.certificate).ok().map(|fields| fields.validity)
    }
}

impl CredentialsFolder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    /// Makes a certificate for `hosts` and for loopback, and an empty list of tokens. It overwrites nothing.
    pub fn init(&self, hosts: &[String]) -> Result<(), CredentialsError> {
        let (authority, own) = Authority::generate()?;
        let key = KeyPair::generate()?;
        let files = [
            (KEY, Private, key.serialize_pem()),
            (CERTIFICATE, Public, authority.certify(hosts, &key)?),
            (AUTHORITY, Public, own),
            (AUTHORITY_KEY, Private, authority.key_as_pem()),
            (TOKENS, Public, Tokens::default().to_text()),
        ]
        .map(|(name, readers, text)| (self.0.join(name), readers, text));
        if let Some((path, ..)) = files.iter().find(|(path, ..)| path.symlink_metadata().is_ok()) {
            return Err(CredentialsError::of_file(path, "it exists already, so nothing was written"));
        }
        fs::create_dir_all(&self.0)
            .map_err(|error| CredentialsError::of_file(&self.0, plymill_disk::explain(&error)))?;
        files.iter().try_for_each(|(path, readers, text)| {
            create(path, readers, text)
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

    /// `None` if the folder has no certificate.
    pub fn validity(&self) -> Result<Option<Validity>, CredentialsError> {
        let path = self.0.join(CERTIFICATE);
        path.exists().then(|| Ok(certificates::fields(&path)?[0].validity)).transpose()
    }

    pub fn load(self) -> Result<Credentials, CredentialsError> {
        let (tls, certificate) = certificates::server_config(&self.0.join(CERTIFICATE), &self.0.join(KEY))?;
        Ok(Credentials { tls, certificate, tokens: self.tokens()?, folder: self })
    }

    pub(crate) fn tokens(&self) -> Result<Tokens, CredentialsError> {
        Tokens::read(&self.0.join(TOKENS))
    }

    fn change_tokens<T>(
        &self,
        change: impl FnOnce(&mut Tokens) -> Result<T, TokenError>,
    ) -> Result<T, CredentialsError> {
        let path = self.0.join(TOKENS);
        fs::metadata(&path).map_err(|error| CredentialsError::of_file(&path, error))?;
        let _turn = self.take_turn()?;
        let mut tokens = self.tokens()?;
        let outcome = change(&mut tokens).map_err(|error| CredentialsError(error.to_string()))?;
        self.replace(TOKENS, Public, &tokens.to_text())?;
        Ok(outcome)
    }

    /// Other changes wait until the file is closed.
    fn take_turn(&self) -> Result<File, CredentialsError> {
        let path = self.0.join(".tokens.lock");
        let turn = File::create(&path).and_then(|turn| {
            turn.lock().or_else(|error| plymill_disk::go_on_unlocked(&self.0, error)).map(|()| turn)
        });
        turn.map_err(|error| CredentialsError::of_file(&path, plymill_disk::explain(&error)))
    }

    /// A reader sees either the whole old file or the whole new one. It must be the caller's turn.
    /// A public file keeps the permissions that it has been given.
    fn replace(&self, name: &str, readers: Readers, text: &str) -> Result<(), CredentialsError> {
        let (path, draft) = (self.0.join(name), self.0.join(".draft"));
        // A command that was killed may have left one.
        fs::remove_file(&draft).ok();
        let readers = match (readers, fs::metadata(&path)) {
            (Public, Ok(old)) => Readers::Like(old.permissions()),
            (readers, _) => readers,
        };
        create(&draft, &readers, text)
            .and_then(|()| fs::rename(&draft, &path))
            .and_then(|()| plymill_disk::sync_folder(&self.0))
            .map_err(|error| CredentialsError::of_file(&path, plymill_disk::explain(&error)))
    }
}

fn create(path: &Path, readers: &Readers, text: &str) -> io::Result<()> {
    let mut file = plymill_system::create_new(path, readers)?;
    file.write_all(text.as_bytes())?;
    plymill_disk::sync_file(&file, path)
}
