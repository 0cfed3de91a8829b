"""Faults that a test injects between the client and the simulated Rancher.

Each method of `Faults` takes `number` (the place in the request log), `method` and `path` (regular expressions; the
path includes the query), and `times` (1 by default, `None` for ever).
"""

from __future__ import annotations

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias, TypedDict, Unpack

from rancher_sim.web import Request, Response

Proceed: TypeAlias = Callable[[], Response | None]
Effect: TypeAlias = Callable[[Request, Proceed], Response | None]
"""Given a request and the way to pass it on to Rancher, gives the answer; `None` breaks the connection."""


class When(TypedDict, total=False):
    """Which requests a fault strikes. All that is given must match; with nothing given it is the next request."""

    number: int
    """The request's place in `Simulator.requests`, from 1. With `times`, the first one struck."""
    method: str
    """A regular expression for the whole method, such as `POST|PUT`."""
    path: str
    """A regular expression searched for in the path and query, such as `/v3/projects` or `action=install`."""
    times: int | None
    """How many requests to strike: 1 by default, `None` for ever."""


@dataclass
class Fault:
    effect: Effect
    when: When
    hits: int = 0
    """How many requests it has struck."""
    cancelled: bool = False

    def cancel(self) -> None:
        self.cancelled = True

    def strikes(self, number: int, request: Request) -> bool:
        times = self.when.get("times", 1)
        target = f"{request.path}?{request.query_string}".removesuffix("?")
        return (
            not self.cancelled
            and (times is None or self.hits < times)
            and number >= self.when.get("number", 0)
            and re.fullmatch(self.when.get("method", ".*"), request.method) is not None
            and re.search(self.when.get("path", ""), target) is not None
        )


class Faults:
    """Each method adds a fault and returns it. Faults that strike the same request nest, the oldest outermost."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._faults: list[Fault] = []

    def drop(self, **when: Unpack[When]) -> Fault:
        """Reset the connection before Rancher sees the request. To refuse connections, see `Simulator.outage`."""
        return self.inject(lambda request, proceed: None, **when)

    def lose_reply(self, **when: Unpack[When]) -> Fault:
        """Apply the request, then reset the connection without answering."""

        def effect(request: Request, proceed: Proceed) -> None:
            proceed()

        return self.inject(effect, **when)

    def respond(self, response: Response, **when: Unpack[When]) -> Fault:
        """Answer with `response`; Rancher never sees the request."""
        return self.inject(lambda request, proceed: response, **when)

    def bad_gateway(self, **when: Unpack[When]) -> Fault:
        """502 as an HTML page, as from an ingress."""
        page = "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>"
        return self.respond(Response.text(page, 502, "text/html"), **when)

    def throttle(self, retry_after: int = 1, **when: Unpack[When]) -> Fault:
        """429 with `Retry-After`."""
        response = Response.text("Too many requests, please try again later.\n", 429)
        response.headers["Retry-After"] = str(retry_after)
        return self.respond(response, **when)

    def webhook_down(self, **when: Unpack[When]) -> Fault:
        """The 500 of an admission webhook that is registered but not serving."""
        return self.inject(lambda request, proceed: _error(request, 500, "InternalError", WEBHOOK_DOWN), **when)

    def echo(self, status: int = 422, **when: Unpack[When]) -> Fault:
        """An error that quotes the request's body and `Authorization` header, to prove that a client redacts them."""

        def effect(request: Request, proceed: Proceed) -> Response:
            body, authorization = request.body.decode(errors="replace"), request.headers.get("authorization")
            return _error(request, status, "Invalid", f"rejected {body} sent with Authorization: {authorization}")

        return self.inject(effect, **when)

    def redirect(self, url: str, status: int = 307, **when: Unpack[When]) -> Fault:
        return self.respond(Response(status, headers={"Location": url}), **when)

    def before(self, hook: Callable[[Request], object], **when: Unpack[When]) -> Fault:
        """Call `hook` before Rancher sees the request. It may steer the simulator or send it requests."""

        def effect(request: Request, proceed: Proceed) -> Response | None:
            hook(request)
            return proceed()

        return self.inject(effect, **when)

    def after(self, hook: Callable[[Request], object], **when: Unpack[When]) -> Fault:
        """Call `hook` once the request has been applied, before the client hears of it."""

        def effect(request: Request, proceed: Proceed) -> Response | None:
            response = proceed()
            hook(request)
            return response

        return self.inject(effect, **when)

    def inject(self, effect: Effect, **when: Unpack[When]) -> Fault:
        """Any other fault."""
        if unknown := when.keys() - When.__optional_keys__:
            raise TypeError(f"unknown fault selector: {', '.join(sorted(unknown))}")
        fault = Fault(effect, when)
        with self._lock:
            self._faults.append(fault)
        return fault

    def clear(self) -> None:
        with self._lock:
            self._faults.clear()

    def apply(self, number: int, request: Request, proceed: Proceed) -> Response | None:
        with self._lock:
            striking = [fault for fault in self._faults if fault.strikes(number, request)]
            for fault in striking:
                fault.hits += 1
        for fault in reversed(striking):
            proceed = partial(fault.effect, request, proceed)
        return proceed()


WEBHOOK_DOWN = (
    'Internal error occurred: failed calling webhook "rancher.cattle.io": failed to call webhook: '
    'no endpoints available for service "rancher-webhook"'
)


def _error(request: Request, status: int, code: str, message: str) -> Response:
    """An error in the shape of the API that was called."""
    if re.match(r"(/k8s/clusters/[^/]+)?/apis?(/|$)", request.path):
        failure = {"status": "Failure", "message": message, "reason": code, "code": status}
        return Response.json({"kind": "Status", "apiVersion": "v1", "metadata": {}, **failure}, status)
    error = {"type": "error", "baseType": "error", "status": status, "code": code, "message": message}
    return Response.json(error, status)
