"""Rancher 2."""

from rancher_sim.clock import Clock, Timing
from rancher_sim.web import Request, Response


class Rancher:
    def __init__(
        self, *, version: str, timing: Timing, clock: Clock, initial_password: str, ca_certs: str | None
    ) -> None:
        self.version, self.timing, self.clock = version, timing, clock

    def handle(self, request: Request) -> Response:
        return Response.text("pong") if request.path == "/ping" else Response(404)

    def admin_token(self) -> str:
        raise NotImplementedError
