"""One request to one server, and what its answer means."""

import functools
import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import httpx

from ..errors import ApiError, InputError, LookAgain, NotFound, Unauthorized, Unavailable
from ..lifecycle.waiting import interruptibly
from ..schema.trees import Json

_CONNECT_SECONDS = 10.0
_REPLY_SECONDS = 45.0  # Rancher holds some calls for up to 40 s.
_SELF_SIGNED = 18  # OpenSSL's code for what an ingress serves until Rancher's certificate is issued.

# Rancher also answers 500 to mistakes, so a write is tried again only on these.
_PASSING_500 = ("failed calling webhook", "lost connection to cluster", "cluster agent disconnected", "etcdserver:")


class PlaceholderCertificate(InputError):
    """The certificate is self-signed: a mistake, unless the server is known to be starting."""


def path(*segments: str) -> str:
    """A path in which each segment stays one segment, whatever is in it."""
    if any(segment in ("", ".", "..") for segment in segments):
        raise InputError("A name or id must not be empty, `.` or `..`.")
    return "".join(f"/{quote(segment, safe=':*')}" for segment in segments)


def local_part(link: str) -> str:
    """The path and query of a link that the server sent. Its host is ignored: credentials go only to ours."""
    return "/" + httpx.URL(link).raw_path.decode().lstrip("/")


def client_for(url: str, ca_certs: str, insecure: bool) -> httpx.Client:
    return httpx.Client(
        base_url=url,
        verify=False if insecure else _trusting(ca_certs),
        headers={"Accept": "application/json", "User-Agent": "rancher-components"},
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=32),
    )


@functools.cache
def _trusting(ca_certs: str) -> ssl.SSLContext:
    """The system's CAs, which are slow to load, and the given ones."""
    context = ssl.create_default_context()
    if ca_certs:
        context.load_verify_locations(cadata=ca_certs)
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Go, which Rancher's other clients use, is not strict either.
    return context


def send(
    client: httpx.Client,
    method: str,
    target: str,
    *,
    body: Any,
    params: Mapping[str, str] | None,
    headers: Mapping[str, str],
    patience: float,
) -> httpx.Response:
    timeout = httpx.Timeout(min(_REPLY_SECONDS, max(patience, 2)), connect=min(_CONNECT_SECONDS, max(patience, 2)))
    try:
        return interruptibly(
            lambda: client.request(method, target, json=body, params=params, headers=headers, timeout=timeout)
        )
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        _refuse_untrusted(client, error)
        raise Unavailable(f"{client.base_url} to answer ({error or 'timed out'})") from None
    except httpx.TransportError as error:
        reason = f"{client.base_url} to answer ({error or 'timed out'})"
        raise (LookAgain(reason) if method == "POST" else Unavailable(reason)) from None


def _refuse_untrusted(client: httpx.Client, error: BaseException | None) -> None:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    if isinstance(error, ssl.SSLCertVerificationError):
        raise (PlaceholderCertificate if error.verify_code == _SELF_SIGNED else InputError)(
            f"The certificate of {client.base_url} is not trusted ({error.verify_message}); "
            "pass its CA as `ca_certs`, or `insecure=True` to skip the check."
        )


def raise_for_status(response: httpx.Response) -> None:
    if response.is_success:
        return
    request, status = response.request, response.status_code
    if response.is_redirect:
        where = httpx.URL(response.headers.get("Location", "")).copy_with(query=None)
        raise ApiError(f"The server redirects to {where}; set `url` to Rancher's own address.", status=status)
    body = _error_body(response)
    code = str(body.get("code") if isinstance(body.get("code"), str) else body.get("reason") or "")
    text = f"{request.method} {request.url.path} answered {status}: {_message(response, body, code)}"
    refused_early = status in (429, 503) or (status == 500 and any(sign in response.text for sign in _PASSING_500))
    from_a_proxy = not body and (status == 404 or status >= 500)
    if refused_early or from_a_proxy or (status >= 500 and request.method == "GET") or status in (502, 504):
        if request.method == "POST" and status >= 500 and not refused_early:
            raise LookAgain(f"Rancher ({text})")
        retry_after = response.headers.get("Retry-After", "")
        raise Unavailable(
            f"Rancher ({text})", status=status, retry_after=int(retry_after) if retry_after.isdigit() else 0
        )
    if status == 409 and code in ("Conflict", "AlreadyExists"):
        raise LookAgain(f"a conflict to clear ({text})")
    raise {401: Unauthorized, 404: NotFound}.get(status, ApiError)(text, status=status, code=code, body=body)


def json_of(response: httpx.Response) -> Json:
    try:
        body: Json = response.json() if response.content else {}
    except ValueError:
        raise InputError(f"{response.url} did not answer with JSON; check that `url` is Rancher's.") from None
    return body


def _error_body(response: httpx.Response) -> Json:
    """The API's own error object; empty for a page from a proxy. The content type is no guide."""
    try:
        body = response.json()
    except ValueError:
        return {}
    is_ours = isinstance(body, dict) and (body.get("type") == "error" or body.get("kind") == "Status" or "Code" in body)
    return body if is_ours else {}


def _message(response: httpx.Response, body: Json, code: str) -> str:
    if not body:
        return response.reason_phrase if response.text.lstrip().startswith("<") else response.text.strip()
    parts = (code, body.get("fieldName"), body.get("message") or body.get("Message"), body.get("detail"))
    return ": ".join(str(part) for part in parts if part)
