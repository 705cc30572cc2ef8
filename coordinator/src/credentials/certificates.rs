//! Reads certificates and keys from their files.

use std::path::Path;
use std::sync::Arc;

use rcgen::KeyPair;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};

use super::CredentialsError;
use super::x509::Fields;

/// Of each certificate in the file. There is at least one.
pub(super) fn fields(path: &Path) -> Result<Vec<Fields>, CredentialsError> {
    let fields = chain(path)?.iter().map(|certificate| Fields::of(certificate)).collect::<Result<_, _>>();
    fields.map_err(|_| CredentialsError::of_file(path, "it holds a certificate that cannot be read"))
}

pub(super) fn key_pair(path: &Path) -> Result<KeyPair, CredentialsError> {
    KeyPair::try_from(&secret(path)?)
        .map_err(|_| CredentialsError::of_file(path, "expected an ECDSA, Ed25519 or RSA key in PKCS #8 form"))
}

/// Also gives the server's own certificate.
pub(super) fn server_config(
    certificate: &Path,
    key: &Path,
) -> Result<(ServerConfig, CertificateDer<'static>), CredentialsError> {
    let (chain, secret) = (chain(certificate)?, secret(key)?);
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but tonic's clients use it too")]
    let provider = crypto::ring::default_provider();
    ServerConfig::builder_with_provider(Arc::new(provider))
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain.clone(), secret))
        .map(|config| (config, chain[0].clone()))
        .map_err(|error| {
            CredentialsError::of_file(
                key,
                format_args!("it does not go with {}: {error}", certificate.display()),
            )
        })
}

fn chain(path: &Path) -> Result<Vec<CertificateDer<'static>>, CredentialsError> {
    CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .and_then(|chain| if chain.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(chain) })
        .map_err(|error| unreadable(path, "a certificate", error))
}

fn secret(path: &Path) -> Result<PrivateKeyDer<'static>, CredentialsError> {
    PrivateKeyDer::from_pem_file(path).map_err(|error| unreadable(path, "an unencrypted private key", error))
}

/// The parser's own message may quote the file.
fn unreadable(path: &Path, expected: &str, error: pem::Error) -> CredentialsError {
    match error {
        pem::Error::Io(error) => CredentialsError::of_file(path, error),
        _ => CredentialsError::of_file(path, format_args!("expected {expected} in PEM form")),
    }
}
