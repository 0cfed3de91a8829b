"""Formats for reaching a server: its URL, its CA and the credentials that go in a header."""

import re
import ssl
from typing import Any
from urllib.parse import urlsplit

from .formats import Invalid, Text

_DEFAULT_PORTS = {"http": 80, "https": 443}


class Trimmed(Text):
    """Text that is pasted or read from a file, where white space around it is never meant."""

    def parse(self, value: Any) -> str:
        return super().parse(value.strip("\ufeff \t\r\n") if isinstance(value, str) else value)


class ServerUrl(Trimmed):
    """`scheme://host[:port]`. People paste `/v3` and `/dashboard/...` addresses, so a path is dropped."""

    def parse(self, value: Any) -> str:
        text = super().parse(value)
        problem = Invalid("must be an address such as https://rancher.example.com.")
        try:
            url = urlsplit(text if "://" in text else f"https://{text}")
            host, port = (url.hostname or "").encode("idna").decode(), url.port
        except ValueError:
            raise problem from None
        if url.scheme not in _DEFAULT_PORTS or not re.fullmatch(r"[\w.:-]+", host):
            raise problem
        if "@" in url.netloc:
            raise Invalid("must not hold credentials; pass them as their own arguments.")
        host = f"[{host}]" if ":" in host else host
        return f"{url.scheme}://{host}" + ("" if port in (None, _DEFAULT_PORTS[url.scheme]) else f":{port}")


class Pem(Trimmed):
    """Line breaks may be written as `\\n`, as they are in JSON and in a CI system's variables."""

    def parse(self, value: Any) -> str:
        return re.sub(r"\r\n|(\\r)?\\n", "\n", super().parse(value))


class Certificates(Pem):
    def parse(self, value: Any) -> str:
        text = super().parse(value)
        if not text:
            return ""
        if "PRIVATE KEY-----" in text:
            raise Invalid("holds a private key; give only the certificates.")
        # Bundles carry comments in any alphabet, which the TLS library refuses.
        blocks = re.findall(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----", text)
        if blocks and len(blocks) < max(text.count(f"-{edge} CERTIFICATE-") for edge in ("BEGIN", "END")):
            raise Invalid("holds a certificate that is cut off; copy each one whole.")
        try:
            pem = "".join(ssl.DER_cert_to_PEM_cert(ssl.PEM_cert_to_DER_cert(block)) for block in blocks)
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
        except (ssl.SSLError, ValueError, TypeError):
            raise Invalid("must be PEM text from -----BEGIN CERTIFICATE----- on (the text, not a file name).") from None
        return pem


SERVER_URL = ServerUrl()
CERTIFICATES = Certificates()
CREDENTIAL = Trimmed(r"[!-~]+", "one word of plain ASCII, as Rancher showed it")
TOKEN = Trimmed(r"[!-~]+:[!-~]+", "the whole bearer token, such as `token-abcde:secret`")
