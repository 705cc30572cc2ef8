"""Hosts whose connections can be cut, and which can be partitioned off in network namespaces of their own."""

import os
import socket
import struct
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress

from processes import Arguments, require, wait_until

HUB = "10.77.0.1"
BRIDGE = "hub"


def enter_namespace(kind: str, advice: str = "") -> None:
    """Runs this script again in a new namespace, "net" or "mount", so that it changes nothing outside."""
    if os.environ.get("CHECK_IN_NAMESPACE") == str(os.getpid()):
        return
    unshare = ["unshare", f"--{kind}", *(["--map-root-user"] if os.geteuid() else [])]
    tried = subprocess.run(["env", *unshare, "true"], capture_output=True, text=True, check=False)
    require(tried.returncode == 0, f"cannot make a {kind} namespace: {tried.stderr.strip()}{advice}")
    os.environ["CHECK_IN_NAMESPACE"] = str(os.getpid())
    os.execvp("unshare", [*unshare, sys.executable, *sys.argv])


def ip(command: str, prefix: Arguments = ()) -> None:
    done = subprocess.run(
        ["env", *map(str, prefix), "ip", *command.split()], capture_output=True, text=True, check=False
    )
    require(done.returncode == 0, f"ip {command}: {done.stderr.strip()}")


def make_hub() -> None:
    """Must run in a namespace of its own."""
    ip("link set dev lo up")
    ip(f"link add name {BRIDGE} address 02:00:00:00:00:01 type bridge")
    ip(f"address add {HUB}/24 dev {BRIDGE}")
    ip(f"link set dev {BRIDGE} up")


class Host:
    """Its processes reach the coordinator through a relay. If `apart`, they run in a namespace on the hub."""

    def __init__(self, number: int, port: int, apart: bool, cleanup: ExitStack) -> None:
        self.cable = f"host{number}"
        self.prefix = self._make_namespace(number, cleanup) if apart else []
        self._port = port
        self._open: set[socket.socket] = set()
        self._listener = socket.create_server((HUB if apart else "127.0.0.1", 0))
        self.server = "{}:{}".format(*self._listener.getsockname())
        threading.Thread(target=self._accept, daemon=True).start()

    def partition(self) -> None:
        """Packets vanish, and neither end is told."""
        ip(f"link set dev {self.cable} nomaster")

    def heal(self) -> None:
        ip(f"link set dev {self.cable} master {BRIDGE}")

    def cut(self) -> bool:
        """Breaks every open connection, and says whether there was one."""
        ends = list(self._open)
        for end in ends:
            reset(end)
        return bool(ends)

    def _make_namespace(self, number: int, cleanup: ExitStack) -> Arguments:
        # It lives until its input closes, so it cannot outlive this script.
        holder = cleanup.enter_context(subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE))
        namespace = f"/proc/{holder.pid}/ns/net"
        wait_until("a namespace", lambda: os.readlink(namespace) != os.readlink("/proc/self/ns/net"))
        prefix = ["nsenter", f"--net={namespace}"]
        ip(f"link add name {self.cable} type veth peer name eth0 netns {holder.pid}")
        ip(f"link set dev {self.cable} master {BRIDGE} up")
        ip(f"address add {HUB.rpartition('.')[0]}.{number + 2}/24 dev eth0", prefix)
        ip("link set dev eth0 up", prefix)
        return prefix

    def _accept(self) -> None:
        while True:
            near, _ = self._listener.accept()
            threading.Thread(target=self._relay, args=[near], daemon=True).start()

    def _relay(self, near: socket.socket) -> None:
        with near, suppress(OSError), socket.create_connection(("127.0.0.1", self._port)) as far:
            for end in near, far:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._open |= {near, far}
            back = threading.Thread(target=pump, args=[far, near], daemon=True)
            back.start()
            pump(near, far)
            back.join()
            self._open -= {near, far}


def pump(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    reset(sink)


def reset(end: socket.socket) -> None:
    """Wakes its pump, and drops what it has not sent."""
    with suppress(OSError):
        end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        end.shutdown(socket.SHUT_RDWR)
