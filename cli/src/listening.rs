//! The addresses that this process listens on.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};

use plymill_transport::DEFAULT_PORT;
use tokio::net::{TcpListener, TcpSocket};

use crate::exit::Exit;
use crate::flags::values::{Expected, expected};

/// Room for a whole cluster's workers to return at once after a restart.
const BACKLOG: u32 = 4096;

pub(crate) fn address(text: &str) -> Result<SocketAddr, Expected> {
    let found = text.to_socket_addrs().ok().and_then(Iterator::min);
    found.ok_or_else(|| expected(format!("a host and a port, such as 127.0.0.1:{DEFAULT_PORT}")))
}

/// Also gives the address with the port that was picked.
pub(crate) fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr), Exit> {
    let bind = || -> io::Result<_> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(plymill_system::NEEDS_ADDRESS_REUSE)?;
        socket.bind(address)?;
        let bound = socket.local_addr()?;
        Ok((socket.listen(BACKLOG)?, bound))
    };
    bind().map_err(|error| Exit::Failed(format!("cannot listen on {address}: {error}")))
}

pub(crate) fn is_loopback(address: SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}
