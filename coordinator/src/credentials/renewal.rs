//! Replaces a folder's certificate. The server's key stays, so the folder can be served after each step.

use std::fs;
use std::io::ErrorKind;

use plymill_system::Readers::{Private, Public};

use super::authority::Authority;
use super::{AUTHORITY, AUTHORITY_KEY, CERTIFICATE, CredentialsError, CredentialsFolder, KEY, certificates};

const NEW_AUTHORITY: &str = "--new-authority makes a new one, and then every caller needs the new ca.pem";

/// Who signs a renewed certificate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signer {
    /// Callers need nothing new.
    SameAuthority,
    /// It is added to `ca.pem`, which callers need before the certificate is served.
    NewAuthority,
}

impl CredentialsFolder {
    /// Without `hosts`, they are those of the present certificate.
    pub fn renew(&self, hosts: Option<Vec<String>>, signer: Signer) -> Result<(), CredentialsError> {
        let key = certificates::key_pair(&self.0.join(KEY))?;
        let _turn = self.take_turn()?;
        let present = || certificates::fields(&self.0.join(CERTIFICATE)).map(|mut chain| chain.remove(0));
        if signer == Signer::SameAuthority && present().is_ok_and(|present| !Authority::is_ours(&present)) {
            let cause = format!("another authority issued it, so renew it there; or {NEW_AUTHORITY}");
            return Err(CredentialsError::of_file(&self.0.join(CERTIFICATE), cause));
        }
        let hosts = hosts.map_or_else(|| present().map(|present| present.hosts), Ok)?;
        let certificate = match signer {
            Signer::SameAuthority => self.authority()?.certify(&hosts, &key)?,
            Signer::NewAuthority => {
                let (authority, own) = Authority::generate()?;
                let certificate = authority.certify(&hosts, &key)?;
                self.adopt(&authority, &own)?;
                certificate
            }
        };
        self.replace(CERTIFICATE, Public, &certificate)
    }

    fn authority(&self) -> Result<Authority, CredentialsError> {
        let (key, listed) = (self.0.join(AUTHORITY_KEY), self.0.join(AUTHORITY));
        let refuse = |path, cause| CredentialsError::of_file(path, format_args!("{cause}; {NEW_AUTHORITY}"));
        if key.try_exists().is_ok_and(|exists| !exists) {
            return Err(refuse(&key, "it is missing, so the authority cannot sign again"));
        }
        match Authority::among(certificates::fields(&listed)?, certificates::key_pair(&key)?) {
            Some(authority) if authority.outlasts_a_new_certificate() => Ok(authority),
            Some(_) => Err(refuse(&listed, "the authority would expire before a new certificate")),
            None => Err(refuse(&key, "it is not the key of an authority in ca.pem")),
        }
    }

    /// The earlier authorities stay trusted, so that callers can change over before the coordinator does.
    fn adopt(&self, authority: &Authority, certificate: &str) -> Result<(), CredentialsError> {
        let path = self.0.join(AUTHORITY);
        let earlier = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.map_err(|error| CredentialsError::of_file(&path, error))?,
        };
        self.replace(AUTHORITY, Public, &format!("{certificate}{earlier}"))?;
        self.replace(AUTHORITY_KEY, Private, &authority.key_as_pem())
    }
}
