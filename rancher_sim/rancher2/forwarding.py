"""Passing a cluster's requests on to a real Kubernetes API server on this machine."""

from __future__ import annotations

import http.client
import ssl
from urllib.parse import quote, urlsplit

from rancher_sim.web import Request, Response

_TIMEOUT = 60
_RETURNED_HEADERS = ("Content-Type", "Retry-After", "Warning")


class ApiServer:
    def __init__(self, url: str, ca_certs: str, token: str) -> None:
        parts = urlsplit(url)
        if parts.scheme != "https" or parts.hostname not in ("127.0.0.1", "localhost", "::1"):
            raise ValueError(f"the simulator forwards only to HTTPS on loopback, not to {url}")
        self._host, self._port, self._token = parts.hostname, parts.port, token
        self._tls = ssl.create_default_context(cadata=ca_certs)

    def forward(self, request: Request, path: str) -> Response:
        """The answer is read whole, so watches do not stream."""
        headers = {name: request.headers[name] for name in ("accept", "content-type") if name in request.headers}
        headers["authorization"] = f"Bearer {self._token}"
        target = f"{quote(path)}?{request.query_string}".removesuffix("?")
        connection = http.client.HTTPSConnection(self._host, self._port, timeout=_TIMEOUT, context=self._tls)
        try:
            connection.request(request.method, target, request.body or None, headers)
            answer = connection.getresponse()
            returned = {name: value for name in _RETURNED_HEADERS if (value := answer.getheader(name))}
            return Response(answer.status, answer.read(), returned)
        except (OSError, http.client.HTTPException) as error:
            return Response.text(f"error trying to reach the API server: {error}", 500)
        finally:
            connection.close()
