//! The authority that signs a coordinator's certificates.

use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose, PublicKeyData, SerialNumber,
};
use time::Duration;
use tokio_rustls::rustls::pki_types::ServerName;

use super::x509::Fields;
use super::{CredentialsError, Validity};

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "::1"];
const NAME: &str = "Plymill authority";
const AUTHORITY_LIFE: Duration = Duration::days(3653);
/// Apple's systems refuse a server's certificate of more than 825 days. They set no such limit for an authority.
const SERVER_LIFE: Duration = Duration::days(730);

pub(super) struct Authority {
    name: String,
    validity: Validity,
    key: KeyPair,
}

impl Authority {
    /// Also gives its own certificate, as PEM.
    pub(super) fn generate() -> Result<(Self, String), CredentialsError> {
        // Authorities that share a name confuse a client that trusts several.
        let name = format!("{NAME} {:08x}", fastrand::u32(..));
        let authority =
            Self { name, validity: Validity::from_now(AUTHORITY_LIFE), key: KeyPair::generate()? };
        let certificate = authority.parameters().self_signed(&authority.key)?.pem();
        Ok((authority, certificate))
    }

    /// `None` unless one of these certificates is that of `key`.
    pub(super) fn among(certificates: Vec<Fields>, key: KeyPair) -> Option<Self> {
        let own =
            certificates.into_iter().find(|fields| fields.public_key == key.subject_public_key_info())?;
        Some(Self { name: own.issuer?, validity: own.validity, key })
    }

    /// Whether any authority of this program's making issued it.
    pub(super) fn is_ours(certificate: &Fields) -> bool {
        certificate.issuer.as_ref().is_some_and(|issuer| issuer.starts_with(NAME))
    }

    pub(super) fn outlasts_a_new_certificate(&self) -> bool {
        self.validity.end >= Validity::from_now(SERVER_LIFE).end
    }

    pub(super) fn key_as_pem(&self) -> String {
        self.key.serialize_pem()
    }

    /// Gives a server's certificate for `hosts` and for loopback, as PEM.
    pub(super) fn certify(&self, hosts: &[String], key: &KeyPair) -> Result<String, CredentialsError> {
        let is_host = |host: &str| ServerName::try_from(host.strip_prefix("*.").unwrap_or(host)).is_ok();
        if let Some(host) = hosts.iter().find(|host| !is_host(host)) {
            return Err(CredentialsError(format!(
                "{host:?} is not a host's name or IP address; leave out any scheme and port"
            )));
        }
        let loopback = LOOPBACK.map(String::from).into_iter().filter(|name| !hosts.contains(name));
        let server = CertificateParams::new(Vec::from_iter(hosts.iter().cloned().chain(loopback)))?;
        let mut server = named(server, "Plymill coordinator", Validity::from_now(SERVER_LIFE));
        // The default follows from the key, which a renewal keeps. Firefox refuses a number that is used twice.
        server.serial_number = Some(SerialNumber::from(fastrand::u64(1..)));
        server.is_ca = IsCa::ExplicitNoCa;
        server.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        server.use_authority_key_identifier_extension = true;
        Ok(server.signed_by(key, &Issuer::new(self.parameters(), &self.key))?.pem())
    }

    fn parameters(&self) -> CertificateParams {
        let mut parameters = named(CertificateParams::default(), &self.name, self.validity);
        parameters.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        parameters.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        parameters
    }
}

fn named(mut parameters: CertificateParams, name: &str, validity: Validity) -> CertificateParams {
    parameters.distinguished_name.push(DnType::CommonName, name);
    parameters.not_before = validity.start;
    parameters.not_after = validity.end;
    parameters
}

impl From<rcgen::Error> for CredentialsError {
    fn from(error: rcgen::Error) -> Self {
        Self(format!("cannot make a certificate: {error}"))
    }
}
