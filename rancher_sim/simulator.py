"""A Rancher server of either generation, on loopback, for the length of a `with` block."""

from __future__ import annotations

import secrets
import threading
import time
import traceback
from dataclasses import dataclass, replace
from typing import Self

from rancher_sim.cattle import Cattle
from rancher_sim.clock import Clock, Timing
from rancher_sim.faults import Faults
from rancher_sim.rancher2 import Rancher
from rancher_sim.server import LOOPBACK, Listener
from rancher_sim.web import Request, Response

DEFAULT_VERSIONS = {1: "v1.6.30", 2: "v2.15.0"}
PORT_CLOSED_FOR = 0.2
"""The share of start-up during which connections are refused."""


@dataclass
class LoggedRequest:
    number: int
    method: str
    path: str
    query: dict[str, str]
    has_credentials: bool
    status: int | None = None
    """`None` while in flight, and for good if the connection was broken."""

    @property
    def is_write(self) -> bool:
        return self.method not in ("GET", "HEAD")


class Simulator:
    """A test double of Rancher 2 (HTTPS unless `plain_http`) or Rancher 1.6 (always plain HTTP, as it ships)."""

    def __init__(
        self,
        generation: int = 2,
        *,
        version: str | None = None,
        port: int = 0,
        plain_http: bool = False,
        timing: Timing | None = None,
        initial_password: str | None = None,
    ) -> None:
        if generation not in DEFAULT_VERSIONS:
            raise ValueError(f"generation must be 1 or 2, not {generation!r}")
        self.generation = generation
        self.version = version or DEFAULT_VERSIONS[generation]
        self.timing = timing or Timing()
        self.initial_password = (initial_password or secrets.token_urlsafe(18)) if generation == 2 else None
        self.clock = Clock()
        self.faults = Faults()
        self.requests: list[LoggedRequest] = []
        """Every request so far. Clearing it restarts the numbering."""
        self.page_size: int | None = None
        """Set it to cap every page of a collection."""
        self.link_base: str | None = None
        """Set it to a URL to have links point there and not at the simulator."""
        self._log_lock = threading.Lock()
        self._closed_until = 0.0
        self._listener = Listener(
            port, tls=generation == 2 and not plain_http, respond=self._respond, idle=lambda: self.clock.advance(0)
        )
        self.url = f"{self._listener.scheme}://{LOOPBACK}:{self._listener.port}"
        self.ca_certs = self._listener.ca_certs
        try:
            self.reinstall()
        except ValueError:
            self._listener.stop()
            raise

    def __enter__(self) -> Self:
        self._listener.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._listener.stop()

    @property
    def rancher(self) -> Rancher:
        """Steers a generation 2 server."""
        if not isinstance(self._application, Rancher):
            raise AttributeError("this simulator is Rancher 1.6: steer it through .cattle")
        return self._application

    @property
    def cattle(self) -> Cattle:
        """Steers a generation 1 server."""
        if not isinstance(self._application, Cattle):
            raise AttributeError("this simulator is Rancher 2: steer it through .rancher")
        return self._application

    def admin_token(self) -> str:
        """New admin credentials as `name:secret`, made out of band. Skips whatever is left of start-up."""
        self.finish_startup()
        with self.clock.current():
            return self._application.admin_token()

    def finish_startup(self) -> None:
        """Wind the clock to the end of start-up."""
        self.clock.advance(max(0.0, self._started_at + self.timing.startup - self.clock.now()))

    def reinstall(self) -> None:
        """Start over as a fresh server, with the same URL, CA and initial password."""
        with self.clock.current():
            self._application = self._install()
            self._started_at = self.clock.now()
            self.outage(self.timing.startup * PORT_CLOSED_FOR)

    def outage(self, seconds: float) -> None:
        """Break every connection and refuse new ones for a while."""
        with self.clock.current():
            if seconds > 0:
                self._closed_until = max(self._closed_until, self.clock.now() + seconds)
                self._listener.refuse_connections()
                self.clock.after(self._closed_until - self.clock.now(), self._reopen)
            else:
                self._reopen()

    def _reopen(self) -> None:
        if self.clock.now() >= self._closed_until:
            self._listener.accept_connections()

    def _install(self) -> Rancher | Cattle:
        if self.initial_password is None:
            return Cattle(version=self.version, timing=self.timing, clock=self.clock)
        return Rancher(
            version=self.version,
            timing=self.timing,
            clock=self.clock,
            initial_password=self.initial_password,
            ca_certs=self.ca_certs,
        )

    def _respond(self, request: Request) -> Response | None:
        request = replace(request, base_url=self.link_base or request.base_url, max_page_size=self.page_size)
        with self._log_lock:
            has_credentials = "authorization" in request.headers or "cookie" in request.headers
            entry = LoggedRequest(len(self.requests) + 1, request.method, request.path, request.query, has_credentials)
            self.requests.append(entry)
        time.sleep(self.timing.latency)
        response = self.faults.apply(entry.number, request, lambda: self._handle(request))
        entry.status = response.status if response else None
        return response

    def _handle(self, request: Request) -> Response:
        try:
            with self.clock.current():
                answer = self._application.handle(request)
            return answer if isinstance(answer, Response) else answer()
        except Exception as error:
            traceback.print_exc()
            # 501, because a client would rightly retry a 500 and so hide the fault.
            return Response.text(f"the simulator failed on {request.method} {request.path}: {error!r}", 501)
