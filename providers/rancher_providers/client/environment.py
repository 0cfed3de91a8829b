"""The RANCHER_* variables, which the Terraform providers read too."""

import os
from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..schema.addresses import CREDENTIAL, SERVER_URL, TOKEN
from ..schema.formats import Format, Invalid

URL = "RANCHER_URL"
SETTINGS = {"url": URL, "ca_certs": "RANCHER_CA_CERTS", "insecure": "RANCHER_INSECURE"}
"""By the provider's argument. They are stored with the provider, as the credentials are not."""
CREDENTIALS = ("RANCHER_TOKEN_KEY", "RANCHER_ACCESS_KEY", "RANCHER_SECRET_KEY")
REMEDY = "set RANCHER_TOKEN_KEY, or RANCHER_ACCESS_KEY and RANCHER_SECRET_KEY"


def token() -> str:
    """Empty if none is set."""
    return token_from({name: os.environ.get(name) for name in CREDENTIALS})


def token_for(url: str) -> str:
    """For a provider that was stored without its credentials. Those of another server are never sent to it."""
    if (given := os.environ.get(URL)) and (meant := parsed(URL, SERVER_URL, given)) != url:
        raise InputError(f"This stack's server is {url}, but the RANCHER_* variables are for {meant}; change them.")
    if not (found := token()):
        raise InputError(f"This stack takes its token from the environment that `pulumi` starts in; {REMEDY}.")
    return found


def token_from(given: Mapping[str, str | None]) -> str:
    """From the names and values of a token, an access key and a secret key."""
    (token_name, whole), *halves = given.items()
    if sum(bool(value) for _, value in halves) == 1 and not whole:
        raise InputError(f"{' and '.join(name for name, _ in halves)} go together; give both.")
    joined = ":".join(parsed(name, CREDENTIAL, value) for name, value in halves if value)
    if not whole:
        return joined
    whole = str(parsed(token_name, TOKEN, whole))
    if joined not in ("", whole):
        raise InputError(f"{token_name} and {halves[0][0]} are two forms of one credential; give one.")
    return whole


def parsed(name: str, format_: Format, value: str) -> Any:
    try:
        return format_.parse(value)
    except Invalid as error:
        raise InputError(f"{name} {error}") from None
