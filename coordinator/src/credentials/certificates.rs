//! Issues the coordinator's certificate, and loads it.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use tokio_rustls::rustls::{ServerConfig, crypto};

use super::CredentialsError;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "::1"];
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const DAYS_VALID: u32 = 3653;

/// As PEM.
pub(super) struct Issued {
    pub authority: String,
    pub certificate: String,
    pub key: String,
}

/// The authority's key is thrown away, so trusting it means trusting this one certificate.
pub(super) fn issue(hosts: &[String]) -> Result<Issued, CredentialsError> {
    let is_host = |host: &str| ServerName::try_from(host.strip_prefix("*.").unwrap_or(host)).is_ok();
    if let Some(host) = hosts.iter().find(|host| !is_host(host)) {
        return Err(CredentialsError(format!(
            "{host:?} is not a host's name or IP address; leave out any scheme and port"
        )));
    }
    let loopback = LOOPBACK.map(String::from).into_iter().filter(|name| !hosts.contains(name));
    sign(hosts.iter().cloned().chain(loopback).collect())
        .map_err(|error| CredentialsError(format!("cannot make a certificate: {error}")))
}

fn sign(hosts: Vec<String>) -> Result<Issued, rcgen::Error> {
    // Authorities that share a name confuse a client that trusts several.
    let mut authority = parameters(&format!("Plymill authority {:08x}", fastrand::u32(..)), Vec::new())?;
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

    let mut server = parameters("Plymill coordinator", hosts)?;
    server.is_ca = IsCa::ExplicitNoCa;
    server.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    server.use_authority_key_identifier_extension = true;
    let key = KeyPair::generate()?;
    let certificate = server.signed_by(&key, &authority)?.pem();
    Ok(Issued { authority: authority.pem(), certificate, key: key.serialize_pem() })
}

fn parameters(name: &str, hosts: Vec<String>) -> Result<CertificateParams, rcgen::Error> {
    let now = rcgen::date_time_ymd(1970, 1, 1) + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let mut parameters = CertificateParams::new(hosts)?;
    parameters.distinguished_name.push(DnType::CommonName, name);
    // Another machine's clock may be behind.
    parameters.not_before = now - DAY;
    parameters.not_after = now + DAY * DAYS_VALID;
    Ok(parameters)
}

/// Also gives the server's own certificate.
pub(super) fn server_config(
    certificate: &Path,
    key: &Path,
) -> Result<(ServerConfig, CertificateDer<'static>), CredentialsError> {
    let chain = CertificateDer::pem_file_iter(certificate)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .and_then(|chain| if chain.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(chain) })
        .map_err(|error| unreadable(certificate, "a certificate", error))?;
    let secret = PrivateKeyDer::from_pem_file(key)
        .map_err(|error| unreadable(key, "an unencrypted private key", error))?;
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

/// The parser's own message may quote the file.
fn unreadable(path: &Path, expected: &str, error: pem::Error) -> CredentialsError {
    match error {
        pem::Error::Io(error) => CredentialsError::of_file(path, error),
        _ => CredentialsError::of_file(path, format_args!("expected {expected} in PEM form")),
    }
}
