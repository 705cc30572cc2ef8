//! How long a certificate lasts, the warnings about it, and its renewal.

use std::fs;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;
use tokio_rustls::rustls::RootCertStore;
use tokio_rustls::rustls::client::WebPkiServerVerifier;
use tokio_rustls::rustls::client::danger::ServerCertVerifier;
use tokio_rustls::rustls::pki_types::{CertificateDer, UnixTime, pem::PemObject};

use super::site::add_token;
use crate::harness::{Finished, Process, plymill, run, text, wait_for};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const HOSTS: [&str; 3] = ["mill.example", "192.0.2.7", "2001:db8::7"];

struct Secrets(TempDir);

impl Secrets {
    fn new() -> Self {
        let secrets = Self(TempDir::new().unwrap());
        secrets.run("init", &["--host", &HOSTS.join(",")]).exits(0);
        secrets
    }

    /// As release 0.1.0 made them, without the authority's key, but for any issuer and length.
    fn issued_by(issuer: &str, left: Duration) -> Self {
        let now = rcgen::date_time_ymd(1970, 1, 1) + SystemTime::UNIX_EPOCH.elapsed().unwrap();
        let mut authority = CertificateParams::default();
        authority.distinguished_name.push(DnType::CommonName, issuer);
        authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let hosts = HOSTS.into_iter().chain(["127.0.0.1"]).map(String::from);
        let mut server = CertificateParams::new(Vec::from_iter(hosts)).unwrap();
        (server.not_before, server.not_after) = (now - DAY, now + left);
        let key = KeyPair::generate().unwrap();

        let secrets = Self::new();
        secrets.write("ca.pem", &authority.pem());
        secrets.write("cert.pem", &server.signed_by(&key, &authority).unwrap().pem());
        secrets.write("key.pem", &key.serialize_pem());
        fs::remove_file(secrets.file("ca-key.pem")).ok();
        secrets
    }

    fn released(left: Duration) -> Self {
        Self::issued_by("Plymill authority 0123abcd", left)
    }

    fn run(&self, verb: &str, flags: &[&str]) -> Finished {
        run(&[&["credentials", verb, text(self.0.path())], flags].concat())
    }

    fn file(&self, name: &str) -> String {
        text(&self.0.path().join(name)).into()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.file(name)).unwrap()
    }

    fn write(&self, name: &str, content: &str) {
        fs::write(self.file(name), content).unwrap();
    }

    /// Whether a caller who trusts `authorities` takes the certificate for `host`, so many days from now.
    fn is_trusted(&self, authorities: &str, host: &'static str, days: u32) -> bool {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(authorities.as_bytes()).flatten());
        #[allow(deprecated, reason = "ring is the only provider here")]
        let verifier = WebPkiServerVerifier::builder(Arc::new(roots)).build().unwrap();
        let certificate = CertificateDer::from_pem_file(self.file("cert.pem")).unwrap();
        let then = UnixTime::since_unix_epoch(SystemTime::UNIX_EPOCH.elapsed().unwrap() + DAY * days);
        verifier.verify_server_cert(&certificate, &[], &host.try_into().unwrap(), &[], then).is_ok()
    }

    /// Also gives its address.
    fn serve(&self) -> (Process, String) {
        let mut command = plymill(&["coordinator", "--listen", "127.0.0.1:0", "--data", &self.file("store")]);
        command.arg("--credentials").arg(self.0.path());
        let process = Process::start(command);
        let url = wait_for("the coordinator to listen", || {
            Some(process.stderr().split_once("listening on ")?.1.split_once('\n')?.0.to_owned())
        });
        (process, url)
    }
}

#[test]
fn a_certificate_lasts_two_years_which_apples_systems_accept() {
    let secrets = Secrets::new();
    let lasts = |days| secrets.is_trusted(&secrets.read("ca.pem"), HOSTS[0], days);
    assert_eq!([0, 729, 731].map(lasts), [true, true, false]);
    secrets.run("list", &[]).exits(0).says("cert.pem is valid until 2");
}

#[test]
fn a_certificate_that_ends_soon_or_lasts_too_long_is_warned_of_at_the_start_and_in_the_list() {
    for (left, warning) in [
        (DAY * 19 / 2, "expires within 10 days; renew it with `plymill credentials renew`"),
        (DAY * 3653, "lasts 3654 days, and Apple's systems refuse more than 825"),
        (Duration::ZERO, "has expired"),
    ] {
        let secrets = Secrets::released(left);
        assert_eq!(secrets.run("list", &["--json"]).exits(0).says(warning).stdout, "[]\n");
        secrets.serve().0.wait_to_say(warning);
    }
}

#[test]
fn a_running_coordinator_notices_that_its_certificate_runs_out() {
    Secrets::released(Duration::from_secs(3)).serve().0.wait_to_say("has expired");
}

#[test]
fn a_renewal_keeps_the_hosts_and_the_tokens_and_asks_nothing_of_callers() {
    let secrets = Secrets::new();
    add_token(text(secrets.0.path()), "ada", "user");
    let kept = || ["ca.pem", "ca-key.pem", "key.pem", "tokens.toml"].map(|name| secrets.read(name));
    let (before, certificate) = (kept(), secrets.read("cert.pem"));
    secrets.run("renew", &[]).exits(0).says("Other machines need nothing new");
    assert!(kept() == before && secrets.read("cert.pem") != certificate);
    let is_trusted = |host| secrets.is_trusted(&before[0], host, 729);
    assert!(HOSTS.into_iter().chain(["localhost", "::1"]).all(is_trusted));

    secrets.run("renew", &["--host", "other.example"]).exits(0);
    assert_eq!(["other.example", "localhost", HOSTS[0]].map(is_trusted), [true, true, false]);
}

#[test]
fn a_released_folder_gets_a_new_authority_which_callers_can_trust_ahead_of_the_restart() {
    let secrets = Secrets::released(DAY * 3653);
    secrets.write("ada.token", &add_token(text(secrets.0.path()), "ada", "user"));
    secrets.write("old.pem", &secrets.read("ca.pem"));
    let status = |url: &str, authority| {
        let (authority, token) = (secrets.file(authority), secrets.file("ada.token"));
        run(&["status", "--server", url, "--ca", &authority, "--token-file", &token])
    };
    let (running, url) = secrets.serve();
    secrets.run("renew", &[]).exits(2).says("ca-key.pem: it is missing").says("--new-authority");
    secrets.run("renew", &["--new-authority"]).exits(0).says("First give every caller the new");
    status(&url, "ca.pem").exits(0);

    drop(running);
    let handed_out = secrets.read("ca.pem");
    secrets.run("renew", &[]).exits(0);
    let (_restarted, url) = secrets.serve();
    status(&url, "ca.pem").exits(0);
    status(&url, "old.pem").exits(3).says("not signed by a trusted authority");
    assert!(HOSTS.into_iter().all(|host| secrets.is_trusted(&handed_out, host, 729)));
}

#[test]
fn a_renewal_that_cannot_be_done_names_the_file_and_changes_nothing() {
    let refused = |secrets: &Secrets, flags: &[&str], cause| {
        let files = || ["ca.pem", "cert.pem"].map(|name| secrets.read(name));
        let before = files();
        secrets.run("renew", flags).exits(2).says(cause);
        assert!(files() == before, "{cause}");
    };
    refused(&Secrets::issued_by("A company", DAY * 90), &[], "cert.pem: another authority issued it");
    let secrets = Secrets::new();
    refused(&secrets, &["--new-authority", "--host", "mill.example:7450"], "not a host's name");

    let mut ending = CertificateParams::default();
    ending.not_after = rcgen::date_time_ymd(2020, 1, 1);
    let key = KeyPair::generate().unwrap();
    secrets.write("ca-key.pem", &key.serialize_pem());
    refused(&secrets, &[], "ca-key.pem: it is not the key of an authority in ca.pem");
    secrets.write("ca.pem", &ending.self_signed(&key).unwrap().pem());
    refused(&secrets, &[], "ca.pem: the authority would expire before");
    secrets.write("cert.pem", "-----BEGIN CERTIFICATE-----\nMAA=\n-----END CERTIFICATE-----\n");
    refused(&secrets, &[], "cert.pem: it holds a certificate that cannot be read");
    secrets.run("list", &[]).exits(0).says("cert.pem: it holds a certificate that cannot be read");
}
