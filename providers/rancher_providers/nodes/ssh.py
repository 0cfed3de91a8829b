"""A root shell on one machine, with its host key verified."""

import contextlib
import logging
import threading
import time
from dataclasses import dataclass, field

import paramiko

from ..errors import NotYet
from ..lifecycle.waiting import Waiter
from .keys import host_key_text, load_host_key, load_private_key

CONNECT_SECONDS = 10
_KEEPALIVE_SECONDS = 15
_BROKEN = (OSError, EOFError, paramiko.SSHException)

# Without a handler, Python prints paramiko's traceback for every machine that is still booting.
logging.getLogger("paramiko").addHandler(logging.NullHandler())


class Unreachable(NotYet):
    """No answer, or the connection broke."""


class Refused(Unreachable):
    """The machine answered, but it is not the one we know or it will not have us. Normal only during first boot."""


@dataclass
class Login:
    address: str
    port: int
    user: str
    private_key: str = field(repr=False)
    host_key: str | None
    """None until first contact, which pins it."""

    @property
    def endpoint(self) -> str:
        return self.address if self.port == 22 else f"[{self.address}]:{self.port}"  # As known_hosts spells it.


@dataclass(frozen=True)
class Result:
    code: int
    stdout: str = field(repr=False)
    stderr: str = field(repr=False)


class Shell:
    """Connects on first use, and again after a break."""

    def __init__(self, login: Login, bastion: Login | None, waiter: Waiter) -> None:
        self.login = login
        self._bastion = bastion
        self._waiter = waiter
        self._clients: list[paramiko.SSHClient] = []
        self._transport: paramiko.Transport | None = None
        self._one_at_a_time = threading.RLock()

    def run(self, script: str, seconds: float) -> Result:
        """The script travels on standard input, so nothing in it shows in a process list or in sudo's log."""
        with self._one_at_a_time:
            self._waiter.sleep(0)  # Start nothing after Ctrl-C.
            try:
                with self._waiter.interruptibly(self._connected).open_session(timeout=CONNECT_SECONDS) as channel:
                    channel.settimeout(CONNECT_SECONDS)
                    channel.exec_command("sh -s" if self.login.user == "root" else "sudo -n sh -s")
                    with contextlib.suppress(OSError):  # If sudo has already refused, what it said is the news.
                        channel.sendall(script.encode())
                        channel.shutdown_write()
                    return self._collect(channel, min(seconds, max(self._waiter.remaining, CONNECT_SECONDS)))
            except _BROKEN as error:
                self.close()
                raise Unreachable(f"SSH on {self.login.endpoint} ({_reason(error)})") from None

    def close(self) -> None:
        self._transport = None
        while self._clients:
            self._clients.pop().close()

    def _connected(self) -> paramiko.Transport:
        if not (self._transport and self._transport.is_active()):
            self.close()
            self._transport = self._connect(self.login, self._tunnel(self._bastion) if self._bastion else None)
        return self._transport

    def _tunnel(self, bastion: Login) -> paramiko.Channel:
        try:
            transport = self._connect(bastion, None)
        except _BROKEN as error:
            raise Unreachable(f"SSH on the bastion {bastion.endpoint} ({_reason(error)})") from None
        target = (self.login.address, self.login.port)
        return transport.open_channel("direct-tcpip", target, ("127.0.0.1", 0), timeout=CONNECT_SECONDS)

    def _connect(self, login: Login, tunnel: paramiko.Channel | None) -> paramiko.Transport:
        client = paramiko.SSHClient()
        self._clients.append(client)
        if login.host_key:
            expected = load_host_key(login.host_key)
            client.get_host_keys().add(login.endpoint, expected.get_name(), expected)
        else:
            client.set_missing_host_key_policy(paramiko.AutoAddPolicy())
        try:
            client.connect(
                login.address,
                login.port,
                login.user,
                pkey=load_private_key(login.private_key),
                sock=tunnel,
                timeout=CONNECT_SECONDS,
                allow_agent=False,
                look_for_keys=False,
            )
        except paramiko.BadHostKeyException as error:
            raise Refused(
                f"{login.endpoint} shows the host key {error.key.fingerprint}, not {error.expected_key.fingerprint}; "
                "if the machine was rebuilt, give its new key as `host_key`"
            ) from None
        except paramiko.AuthenticationException:
            raise Refused(
                f"{login.endpoint} refuses the key for {login.user}; check `user` and `private_key`"
            ) from None
        transport = client.get_transport()
        assert transport
        transport.set_keepalive(_KEEPALIVE_SECONDS)
        login.host_key = host_key_text(transport.get_remote_server_key())
        return transport

    def _collect(self, channel: paramiko.Channel, seconds: float) -> Result:
        deadline = time.monotonic() + seconds
        stdout, stderr = bytearray(), bytearray()
        ended = False
        while not ended:
            # The exit status may overtake the last output.
            ended = channel.exit_status_ready() and bool(channel.eof_received or channel.closed)
            while channel.recv_ready():
                stdout += channel.recv(1 << 16)
            while channel.recv_stderr_ready():
                stderr += channel.recv_stderr(1 << 16)
            if not ended and time.monotonic() > deadline:
                raise TimeoutError(f"a command did not finish in {seconds:.0f} s")
            self._waiter.sleep(0 if ended else 0.01)
        if channel.recv_exit_status() < 0:
            raise EOFError("the connection broke")
        return Result(channel.recv_exit_status(), stdout.decode(errors="replace"), stderr.decode(errors="replace"))


def _reason(error: Exception) -> str:
    if isinstance(error, paramiko.ssh_exception.NoValidConnectionsError):
        return "no connection"
    return str(error) or "the connection broke"
