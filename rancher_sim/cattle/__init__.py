"""Rancher 1.6."""

from rancher_sim.clock import Clock, Timing
from rancher_sim.web import Request, Response


class Cattle:
    def __init__(self, *, version: str, timing: Timing, clock: Clock) -> None:
        self.version, self.timing, self.clock = version, timing, clock

    def handle(self, request: Request) -> Response:
        return Response.text("pong") if request.path == "/ping" else Response(404)

    def admin_token(self) -> str:
        """A new admin API key as `access:secret`."""
        raise NotImplementedError
