//! A coordinator as an operator would run it, and ways to call it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::sync::Arc;

use plymill_proto::DESCRIPTORS;
use plymill_proto::v1::{self, jobs_client::JobsClient};
use plymill_transport::{Connection, Token};
use prost::Message;
use tempfile::TempDir;
use tokio_rustls::rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic::{Code, Request};

use crate::harness::{Finished, Process, plymill, run, text, wait_for};

/// Callers are named. Besides these there are `NOBODY`, and `STRANGER`, whose token is wrong.
const HOLDERS: [(&str, &str); 4] = [("ada", "user"), ("bob", "user"), ("farm", "worker"), ("root", "admin")];
pub(crate) const NOBODY: &str = "nobody";
pub(crate) const STRANGER: &str = "stranger";

pub(crate) struct Site {
    pub process: Process,
    pub url: String,
    pub web: String,
    pub tokens: BTreeMap<&'static str, String>,
    folder: TempDir,
}

impl Site {
    /// Without credentials.
    pub(crate) fn open(flags: &[&str]) -> Self {
        Self::start(TempDir::new().unwrap(), BTreeMap::new(), flags, "info")
    }

    /// With credentials. It logs all that it can.
    pub(crate) fn locked() -> Self {
        let folder = TempDir::new().unwrap();
        let path = text(folder.path()).to_owned();
        run(&["credentials", "init", &path, "--host", "coordinator.example"]).exits(0);
        let mut tokens = BTreeMap::from(HOLDERS.map(|(name, role)| (name, add_token(&path, name, role))));
        tokens.insert(STRANGER, format!("plymill_{}", "5e".repeat(32)));
        Self::start(folder, tokens, &["--credentials", &path], "trace")
    }

    fn start(folder: TempDir, tokens: BTreeMap<&'static str, String>, flags: &[&str], logs: &str) -> Self {
        let mut command =
            plymill(&["coordinator", "--listen", "127.0.0.1:0", "--web", "127.0.0.1:0", "--lease", "1h"]);
        command.arg("--data").arg(folder.path().join("store")).args(flags).env("RUST_LOG", logs);
        let process = Process::start(command);
        let [url, web] = ["listening on ", "web pages on "].map(|words| {
            wait_for(words, || {
                Some(process.stderr().split_once(words)?.1.split_once(['\n', '"'])?.0.to_owned())
            })
        });
        Self { process, url, web, tokens, folder }
    }

    /// It holds the credentials.
    pub(crate) fn folder(&self) -> &str {
        text(self.folder.path())
    }

    pub(crate) fn file(&self, name: &str) -> String {
        format!("{}/{name}", self.folder())
    }

    pub(crate) fn command(&self, caller: &str, args: &[&str]) -> Command {
        let mut command = plymill(args);
        command.env("PLYMILL_SERVER", &self.url).env("PLYMILL_CA", self.file("ca.pem"));
        command.env("PLYMILL_TOKEN", self.tokens.get(caller).map_or("", String::as_str));
        command
    }

    pub(crate) fn spawn(&self, caller: &str, args: &[&str]) -> Process {
        Process::start(self.command(caller, args))
    }

    pub(crate) fn run(&self, caller: &str, args: &[&str]) -> Finished {
        self.spawn(caller, args).finish()
    }

    pub(crate) fn worker(&self) -> Process {
        let worker = self.spawn("farm", WORKER);
        worker.wait_to_say("registered");
        worker
    }

    pub(crate) fn connect(&self, caller: &str) -> Connection {
        let mut endpoint = Endpoint::from_shared(self.url.clone()).unwrap();
        if let Ok(authority) = fs::read(self.file("ca.pem")) {
            let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(authority));
            endpoint = endpoint.tls_config(tls.domain_name("coordinator.example")).unwrap();
        }
        Connection::new(
            endpoint.connect_lazy(),
            self.tokens.get(caller).map(|token| Token::new(token).unwrap()),
        )
    }

    pub(crate) fn jobs(&self, caller: &str) -> JobsClient<Connection> {
        JobsClient::new(self.connect(caller))
    }

    /// The whole response, with its status line and headers.
    pub(crate) fn get(&self, caller: &str, page: &str) -> String {
        self.send(caller, &format!("GET {page} HTTP/1.1\r\nHost: localhost\r\nConnection: close"), "")
    }

    /// `head` is a request's line and headers, without the token and the length.
    pub(crate) fn send(&self, caller: &str, head: &str, body: &str) -> String {
        let (scheme, address) = self.web.split_once("://").unwrap();
        let token = self.tokens.get(caller).map(|token| format!("Authorization: Bearer {token}\r\n"));
        let request =
            format!("{head}\r\n{}Content-Length: {}\r\n\r\n{body}", token.unwrap_or_default(), body.len());
        let stream = TcpStream::connect(address).unwrap();
        if scheme == "http" {
            return exchange(stream, &request);
        }
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_file(self.file("ca.pem")).unwrap()).unwrap();
        #[allow(deprecated, reason = "ring is the only provider here")]
        let config = ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
        let tls = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
        exchange(StreamOwned::new(tls, stream), &request)
    }
}

pub(crate) fn exchange(mut stream: impl Read + Write, request: &str) -> String {
    stream.write_all(request.as_bytes()).unwrap();
    std::io::read_to_string(stream).unwrap()
}

pub(crate) const WORKER: &[&str] = &["worker", "--threads", "1", "--memory", "16MB"];

pub(crate) fn add_token(folder: &str, name: &str, role: &str) -> String {
    run(&["credentials", "add", folder, name, "--role", role]).exits(0).stdout.trim().to_owned()
}

/// The path of every method in the protocol.
pub(crate) fn methods() -> Vec<String> {
    let mut paths = Vec::new();
    for file in prost_types::FileDescriptorSet::decode(DESCRIPTORS).unwrap().file {
        for service in &file.service {
            let path = |method: &str| format!("/{}.{}/{method}", file.package(), service.name());
            paths.extend(service.method.iter().map(|method| path(method.name())));
        }
    }
    paths
}

/// Calls any method, and tells how its answer begins. Most methods take the number of a job or a worker as their
/// first field, which is how a bare number is encoded; 0 makes an empty message.
pub(crate) async fn call(connection: &Connection, path: &str, first_field: u64) -> Code {
    let mut grpc = tonic::client::Grpc::new(connection.clone());
    grpc.ready().await.unwrap();
    let codec = tonic_prost::ProstCodec::<u64, ()>::default();
    let answer = grpc.server_streaming(Request::new(first_field), path.parse().unwrap(), codec).await;
    answer.map_or_else(|refusal| refusal.code(), |_| Code::Ok)
}

pub(crate) fn new_job(key: &str) -> v1::CreateJobRequest {
    let spec = Some(v1::JobSpec { kind: Some(v1::job_spec::Kind::Solve(Default::default())) });
    v1::CreateJobRequest { key: key.into(), spec, ..Default::default() }
}
