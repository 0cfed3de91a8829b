"""The command line, and the connection that it and the RANCHER_* variables describe."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from rancher_providers.client.environment import CREDENTIALS, parsed, token_from
from rancher_providers.client.sessions import Settings
from rancher_providers.errors import InputError
from rancher_providers.schema.addresses import CERTIFICATES, SERVER_URL
from rancher_providers.schema.formats import SECONDS

COMMAND = "python -m rancher_components.adopt"

_FLAGS = ("--token", "--access-key", "--secret-key")


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=COMMAND,
        description="Read a running Rancher (2 or 1.6) and write a Pulumi project that takes over what is on it. "
        "Nothing on the server changes.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--url", help="Rancher's address (default: RANCHER_URL)")
    for flag, variable in zip(_FLAGS, CREDENTIALS, strict=True):
        add(flag, help=f"better given as {variable}, which stays out of the shell's history")
    add("--ca-file", type=Path, help="the server's private CA, as PEM (default: the text in RANCHER_CA_CERTS)")
    add("--insecure", action="store_true", help="do not verify the server's certificate")
    add("--timeout", default="30", metavar="SECONDS", help="how long to keep trying one reading (default: 30)")
    add("--dir", type=Path, default=Path(), help="the project's folder (default: this one)")
    add(
        "--terraform-state",
        metavar="FILE",
        help="take only what this state manages, as `terraform state pull` prints it; - for standard input",
    )
    add(
        "--terraform-provider",
        metavar="NAME",
        action="append",
        default=[],
        help="a provider in the state that is for this Rancher, such as rancher2.prod; may be repeated",
    )
    add("--borrow", action="store_true", help="write adopt=True, so that a delete leaves the object in Rancher")
    add("--force", action="store_true", help="overwrite the program that is there")
    add("--set-secrets", action="store_true", help="write no program; copy its secrets to stack config")
    add("--stack", help="with --set-secrets, the stack to fill (default: the selected one)")
    return parser


def timeout(options: argparse.Namespace) -> int:
    return int(parsed("--timeout", SECONDS, options.timeout))


def settings(options: argparse.Namespace, environment: Mapping[str, str]) -> Settings:
    if not options.url and not environment.get("RANCHER_URL"):
        raise InputError("Pass Rancher's address as --url, or set RANCHER_URL.")
    ambient_url = environment.get("RANCHER_URL") and parsed("RANCHER_URL", SERVER_URL, environment["RANCHER_URL"])
    url = parsed("--url", SERVER_URL, options.url or str(ambient_url))
    flags = dict(zip(_FLAGS, (options.token, options.access_key, options.secret_key), strict=True))
    variables = {name: environment.get(name) for name in CREDENTIALS}
    if ambient_url and ambient_url != url:
        if any(variables.values()) and not any(flags.values()):
            raise InputError(f"The key in the RANCHER_* variables is for {ambient_url}; unset or change RANCHER_URL.")
        environment = {}
    token = token_from(flags if any(flags.values()) else variables)
    if options.ca_file:
        ca_certs = parsed("--ca-file", CERTIFICATES, options.ca_file.read_text(encoding="utf-8", errors="replace"))
    else:
        ca_certs = parsed("RANCHER_CA_CERTS", CERTIFICATES, environment.get("RANCHER_CA_CERTS", ""))
    return Settings(url, ca_certs, options.insecure, token)
