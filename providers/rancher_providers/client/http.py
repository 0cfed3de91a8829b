"""Paths, and what an answer means."""

import re
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

from ..errors import ApiError, InputError, LookAgain, NameTaken, NotFound, Unauthorized, Unavailable
from ..schema.trees import Json

if TYPE_CHECKING:
    from requests import Response

# Rancher also answers 500 to mistakes, so a write is tried again only on these.
_PASSING_500 = ("failed calling webhook", "lost connection to cluster", "cluster agent disconnected", "etcdserver:")
_WEBHOOK_ANSWER = re.compile(r'(?s)(failed calling webhook .*an error on the server) \(".*AdmissionReview.*')

# Every reply of the APIs that we read has one of these sets of keys. A gateway's own JSON has none.
_SHAPES = (
    {"id", "type"},
    {"kind", "metadata"},
    {"kind", "resources"},
    {"kind", "groups"},
    {"type", "resourceType"},
    {"entries"},
    {"operationName"},
)


class PlaceholderCertificate(InputError):
    """The certificate is self-signed: a mistake, unless the server is known to be starting."""


class WebhookError(Unavailable):
    """The webhook was reached and answered 500, as it does both to some mistakes and while its caches catch up."""


def path(*segments: str) -> str:
    """A path in which each segment stays one segment, whatever is in it."""
    if any(segment in ("", ".", "..") for segment in segments):
        raise InputError("A name or id must not be empty, `.` or `..`.")
    return "".join(f"/{quote(segment, safe=':*')}" for segment in segments)


def local_part(link: str) -> str:
    """The path and query of a link that the server sent. Its host is ignored: credentials go only to ours."""
    parts = urlsplit(link)
    return f"/{parts.path.lstrip('/')}{'?' if parts.query else ''}{parts.query}"


def raise_for_status(response: "Response") -> None:
    request, status = response.request, response.status_code
    if status < 300:
        return
    if status < 400:
        where = response.headers.get("Location", "").partition("?")[0]
        raise ApiError(f"The server redirects to {where}; set `url` to Rancher's own address.", status=status)
    body = _error_body(response)
    code = str(body.get("code") if isinstance(body.get("code"), str) else body.get("reason") or "")
    text = f"{_request_line(response)} answered {status}: {_message(response, body, code)}"
    if status == 500 and _WEBHOOK_ANSWER.search(text):
        # The rest quotes the start of the object, which may hold secrets, and stops short of the reason.
        raise WebhookError(_WEBHOOK_ANSWER.sub(r"\1", text), status=status)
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
        raise (NameTaken if code == "AlreadyExists" else LookAgain)(f"a conflict to clear ({text})")
    if status == 403 and "system:unauthenticated" in text:  # How the proxy to another cluster refuses a dead token.
        raise Unauthorized(text, status=401, code=code, body=body)
    raise {401: Unauthorized, 404: NotFound}.get(status, ApiError)(text, status=status, code=code, body=body)


def json_of(response: "Response", *, of_the_api: bool = True) -> Json:
    """The reply's body. One that the API cannot have sent proves nothing, so it counts as no answer."""
    try:
        body = response.json() if response.content else {}
    except ValueError:
        raise InputError(f"{response.url} did not answer with JSON; check that `url` is Rancher's.") from None
    if not isinstance(body, dict) or (of_the_api and not any(shape <= body.keys() for shape in _SHAPES)):
        raise not_from_the_api(response)
    return body


def not_from_the_api(response: "Response") -> Exception:
    reason = f"Rancher ({_request_line(response)} answered {response.status_code}, but not as its API does)"
    return LookAgain(reason) if response.request.method == "POST" else Unavailable(reason, status=response.status_code)


def _request_line(response: "Response") -> str:
    return f"{response.request.method} {unquote(urlsplit(response.url).path)}"


def _error_body(response: "Response") -> Json:
    """The API's own error object; empty for a page from a proxy. The content type is no guide."""
    try:
        body = response.json()
    except ValueError:
        return {}
    is_ours = isinstance(body, dict) and (body.get("type") == "error" or body.get("kind") == "Status" or "Code" in body)
    return body if is_ours else {}


def _message(response: "Response", body: Json, code: str) -> str:
    if not body:
        return response.reason if response.text.lstrip().startswith("<") else response.text.strip()
    parts = (code, body.get("fieldName"), body.get("message") or body.get("Message"), body.get("detail"))
    return ": ".join(str(part) for part in parts if part)
