"""One request to one server, and what its answer means."""

import functools
import ssl
import warnings
from http.cookiejar import DefaultCookiePolicy
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from ..errors import ApiError, InputError, LookAgain, NotFound, Unauthorized, Unavailable
from ..lifecycle.waiting import Waiter
from ..schema.trees import Json

_POOL_SIZE = 32
_CONNECT_SECONDS = 10.0
_REPLY_SECONDS = 45.0  # Rancher holds some calls for up to 40 s.
_SELF_SIGNED = 18  # OpenSSL's code for what an ingress serves until Rancher's certificate is issued.

# Rancher also answers 500 to mistakes, so a write is tried again only on these.
_PASSING_500 = ("failed calling webhook", "lost connection to cluster", "cluster agent disconnected", "etcdserver:")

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


def path(*segments: str) -> str:
    """A path in which each segment stays one segment, whatever is in it."""
    if any(segment in ("", ".", "..") for segment in segments):
        raise InputError("A name or id must not be empty, `.` or `..`.")
    return "".join(f"/{quote(segment, safe=':*')}" for segment in segments)


def local_part(link: str) -> str:
    """The path and query of a link that the server sent. Its host is ignored: credentials go only to ours."""
    parts = urlsplit(link)
    return f"/{parts.path.lstrip('/')}{'?' if parts.query else ''}{parts.query}"


class Client:
    """The connections to one server. It follows no redirect, and sends no credentials but those that it is given."""

    def __init__(self, url: str, ca_certs: str, insecure: bool) -> None:
        self.url = url
        self._verify = not insecure
        self._session = requests.Session()
        self._session.headers.update({"Accept": "application/json", "User-Agent": "rancher-components"})
        self._session.auth = lambda request: request  # Or a `.netrc` entry would replace the Authorization header.
        self._session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
        self._session.mount(url, HTTPAdapter(pool_maxsize=_POOL_SIZE) if insecure else _Trusting(ca_certs))
        if insecure:
            warnings.simplefilter("ignore", urllib3.exceptions.InsecureRequestWarning)

    def send(self, method: str, target: str, waiter: Waiter, **request: Any) -> requests.Response:
        patience = max(waiter.remaining, 2)
        timeout = (min(_CONNECT_SECONDS, patience), min(_REPLY_SECONDS, patience))
        request |= {"timeout": timeout, "verify": self._verify, "allow_redirects": False}
        try:
            response = waiter.interruptibly(lambda: self._session.request(method, self.url + target, **request))
        except requests.RequestException as error:
            raise self._failure(method, error) from None
        response.encoding = "utf-8"
        return response

    def _failure(self, method: str, error: BaseException) -> Exception:
        causes = [error]
        while cause := causes[-1].__cause__ or causes[-1].__context__:
            causes.append(cause)
        for cause in causes:
            if isinstance(cause, ssl.SSLCertVerificationError):
                return (PlaceholderCertificate if cause.verify_code == _SELF_SIGNED else InputError)(
                    f"The certificate of {self.url} is not trusted ({cause.verify_message}); "
                    "pass its CA as `ca_certs`, or `insecure=True` to skip the check."
                )
        root = next((cause for cause in reversed(causes) if isinstance(cause, OSError)), error)
        was_not_sent = any(isinstance(cause, urllib3.exceptions.ConnectTimeoutError) for cause in causes)
        return (Unavailable if was_not_sent or method != "POST" else LookAgain)(f"{self.url} to answer ({root})")


class _Trusting(HTTPAdapter):
    """Trusts the system's CAs and the given ones, where `requests` would use a bundle of its own."""

    def __init__(self, ca_certs: str) -> None:
        super().__init__(pool_maxsize=_POOL_SIZE)
        self._ca_certs = ca_certs

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {**pool, "ssl_context": _trusting(self._ca_certs)} if host["scheme"] == "https" else pool

    def cert_verify(self, conn: Any, url: Any, verify: Any, cert: Any) -> None:
        """The context verifies. The default would load that bundle into it for every connection."""


@functools.cache
def _trusting(ca_certs: str) -> ssl.SSLContext:
    """The system's CAs, which are slow to load, and the given ones."""
    context = ssl.create_default_context()
    if ca_certs:
        context.load_verify_locations(cadata=ca_certs)
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Go, which Rancher's other clients use, is not strict either.
    return context


def raise_for_status(response: requests.Response) -> None:
    request, status = response.request, response.status_code
    if status < 300:
        return
    if status < 400:
        where = response.headers.get("Location", "").partition("?")[0]
        raise ApiError(f"The server redirects to {where}; set `url` to Rancher's own address.", status=status)
    body = _error_body(response)
    code = str(body.get("code") if isinstance(body.get("code"), str) else body.get("reason") or "")
    text = f"{_request_line(response)} answered {status}: {_message(response, body, code)}"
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


def json_of(response: requests.Response, *, of_the_api: bool = True) -> Json:
    """The reply's body. One that the API cannot have sent proves nothing, so it counts as no answer."""
    try:
        body = response.json() if response.content else {}
    except ValueError:
        raise InputError(f"{response.url} did not answer with JSON; check that `url` is Rancher's.") from None
    if not isinstance(body, dict) or (of_the_api and not any(shape <= body.keys() for shape in _SHAPES)):
        raise not_from_the_api(response)
    return body


def not_from_the_api(response: requests.Response) -> Exception:
    reason = f"Rancher ({_request_line(response)} answered {response.status_code}, but not as its API does)"
    return LookAgain(reason) if response.request.method == "POST" else Unavailable(reason, status=response.status_code)


def _request_line(response: requests.Response) -> str:
    return f"{response.request.method} {unquote(urlsplit(response.url).path)}"


def _error_body(response: requests.Response) -> Json:
    """The API's own error object; empty for a page from a proxy. The content type is no guide."""
    try:
        body = response.json()
    except ValueError:
        return {}
    is_ours = isinstance(body, dict) and (body.get("type") == "error" or body.get("kind") == "Status" or "Code" in body)
    return body if is_ours else {}


def _message(response: requests.Response, body: Json, code: str) -> str:
    if not body:
        return response.reason if response.text.lstrip().startswith("<") else response.text.strip()
    parts = (code, body.get("fieldName"), body.get("message") or body.get("Message"), body.get("detail"))
    return ": ".join(str(part) for part in parts if part)
