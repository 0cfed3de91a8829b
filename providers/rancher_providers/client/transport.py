"""Sends a request. It is imported on first use: `requests` is slow to load, and most previews send nothing."""

import contextlib
import functools
import re
import ssl
import warnings
from http.cookiejar import DefaultCookiePolicy
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from urllib3.exceptions import SSLError

from ..errors import ApiError, InputError, LookAgain, Unavailable
from ..lifecycle.waiting import Waiter
from .http import PlaceholderCertificate

_POOL_SIZE = 32
_CONNECT_SECONDS = 10.0
_REPLY_SECONDS = 45.0  # Rancher holds some calls for up to 40 s.
_SELF_SIGNED = 18  # OpenSSL's code for what an ingress serves until Rancher's certificate is issued.
_LOGIN_REFUSED = re.compile("Tunnel connection failed: 407|SOCKS5 authentication")  # The libraries give only text.


class Client:
    """The connections to one server. It follows no redirect, and sends no credentials but those that it is given."""

    def __init__(self, url: str, ca_certs: str, insecure: bool) -> None:
        self.url = url
        self._session = requests.Session()
        self._session.headers.update({"Accept": "application/json", "User-Agent": "rancher-components"})
        self._session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
        adapter = HTTPAdapter(pool_maxsize=_POOL_SIZE) if insecure else _Trusting(ca_certs)
        self._session.mount(url, adapter)
        # The environment's proxy is looked up once. Trusting the rest would let `.netrc` replace our credentials.
        proxy = _proxy_for(url, adapter)
        self._session.proxies = {"all": proxy} if proxy else {}
        self._session.trust_env, self._session.verify = False, not insecure
        self._proxy = urlsplit(proxy).netloc.rpartition("@")[2]
        if insecure:
            warnings.simplefilter("ignore", urllib3.exceptions.InsecureRequestWarning)

    def send(self, method: str, target: str, waiter: Waiter, **request: Any) -> requests.Response:
        patience = max(waiter.remaining, 2)
        timeout = (min(_CONNECT_SECONDS, patience), min(_REPLY_SECONDS, patience))
        request |= {"timeout": timeout, "allow_redirects": False}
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
        root = next((each for each in reversed(causes) if isinstance(each, OSError | SSLError)), error)
        if _LOGIN_REFUSED.search(str(root)):  # Trying again could lock the user's account.
            problem = f"The proxy {self._proxy} refused the login; give the right one in {_variables(self.url)}"
            return ApiError(f"{problem}, or list Rancher in NO_PROXY.", status=407)
        was_not_sent = any(isinstance(cause, urllib3.exceptions.ConnectTimeoutError) for cause in causes)
        way = f" through the proxy {self._proxy}" if self._proxy else ""
        return (Unavailable if was_not_sent or method != "POST" else LookAgain)(f"{self.url} to answer{way} ({root})")


def _proxy_for(url: str, adapter: HTTPAdapter) -> str:
    """The environment's proxy, if any. It is checked here because the libraries' complaints quote its password."""
    if not (given := requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))):
        return ""
    with contextlib.suppress(ValueError):
        proxy: str = requests.utils.prepend_scheme_if_needed(given, "http")
        adapter.proxy_manager_for(proxy)
        parts = urlsplit(proxy)
        if parts.hostname and "@" not in parts.path + parts.query + parts.fragment:  # As after a `/` in the password.
            return proxy
    raise InputError(
        f"The proxy in {_variables(url)} is not usable; start it with http://, https://, socks5:// or socks5h://, "
        "and percent-encode the punctuation in its login."
    )


def _variables(url: str) -> str:
    return f"{url.partition(':')[0].upper()}_PROXY or ALL_PROXY"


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
    # As in Go, which Rancher's other clients use: a trusted CA need not be a root, nor be strictly well formed.
    context.verify_flags = (context.verify_flags | ssl.VERIFY_X509_PARTIAL_CHAIN) & ~ssl.VERIFY_X509_STRICT
    return context
