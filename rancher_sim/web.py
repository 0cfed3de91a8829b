"""Requests, responses and routing, shared by both generations of the simulator."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar
from urllib.parse import parse_qsl, urlencode

Json: TypeAlias = dict[str, Any]
Handler = TypeVar("Handler", bound=Callable[..., Any])


@dataclass(frozen=True)
class Request:
    """One HTTP request. `path` is percent-decoded and `headers` has lower-case names."""

    method: str
    path: str
    query_string: str = ""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes = field(default=b"", repr=False)
    base_url: str = ""
    """Scheme and host for the links in the answer."""
    max_page_size: int | None = None
    """A cap on every page of a collection, which a test sets to force paging."""

    @property
    def query_pairs(self) -> list[tuple[str, str]]:
        return parse_qsl(self.query_string, keep_blank_values=True)

    @property
    def query(self) -> dict[str, str]:
        """The last value of each query parameter."""
        return dict(self.query_pairs)

    def json(self) -> Json:
        """The body as a JSON object, `{}` if it is empty. Anything else raises `ValueError`."""
        parsed = json.loads(self.body) if self.body.strip() else {}
        if not isinstance(parsed, dict):
            raise ValueError("the body is not a JSON object")
        return parsed

    def credentials(self) -> tuple[str, str] | None:
        """The two halves of `name:secret`, whether sent as Basic or as Bearer."""
        scheme, _, value = self.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic":
            try:
                value = base64.b64decode(value, validate=True).decode()
            except ValueError:
                return None
        elif scheme.lower() != "bearer":
            return None
        name, _, secret = value.strip().partition(":")
        return name, secret

    def page_size(self, wanted: int) -> int:
        return min(wanted, self.max_page_size or wanted)

    def url_with(self, **parameters: str | int) -> str:
        """This request's URL with some query parameters replaced, as for a link to the next page."""
        kept = [(name, value) for name, value in self.query_pairs if name not in parameters]
        query = urlencode([*kept, *parameters.items()])
        return f"{self.base_url}{self.path}" + (f"?{query}" if query else "")


@dataclass
class Response:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, document: object, status: int = 200) -> Response:
        return cls(status, json.dumps(document).encode(), {"Content-Type": "application/json"})

    @classmethod
    def text(cls, text: str, status: int = 200, content_type: str = "text/plain; charset=utf-8") -> Response:
        return cls(status, text.encode(), {"Content-Type": content_type})


Deferred: TypeAlias = Callable[[], Response]
"""An answer that involves waiting, and so is worked out after the clock's lock has been released."""


class Router(Generic[Handler]):
    """Finds the handler for a request; the first route that matches wins.

    In a pattern, `{name}` captures one path segment and `{name*}` the rest of the path. A trailing slash is ignored.
    """

    def __init__(self) -> None:
        self._routes: list[tuple[frozenset[str], re.Pattern[str], Handler]] = []

    def add(self, methods: str, pattern: str, handler: Handler) -> None:
        """Route `methods` (separated by spaces, or `*` for all) on `pattern` to `handler`."""
        expression = re.sub(r"\\{(\w+)\\\*\\}", r"(?P<\1>.*)", re.escape(pattern))
        expression = re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+)", expression)
        self._routes.append((frozenset(methods.split()), re.compile(expression), handler))

    def route(self, methods: str, pattern: str) -> Callable[[Handler], Handler]:
        """`add`, as a decorator."""

        def register(handler: Handler) -> Handler:
            self.add(methods, pattern, handler)
            return handler

        return register

    def match(self, request: Request) -> tuple[Handler, dict[str, str]] | None:
        """The handler and what its pattern captured."""
        path = request.path.rstrip("/") or "/"
        for methods, expression, handler in self._routes:
            if methods & {request.method, "*"} and (found := expression.fullmatch(path)):
                return handler, found.groupdict()
        return None
