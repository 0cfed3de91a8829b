"""What the command says once it has written the project."""

import argparse
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from rancher_providers.client.sessions import Settings
from rancher_providers.errors import listing
from rancher_providers.sdk.resource import Lookup

from . import options, source
from .rancher2.contents import OF_SOFTWARE
from .survey import NOT_PERMITTED, RANCHERS_OWN, Survey
from .terraform import letting_go
from .terraform.estate import OTHER_PROVIDERS

_ROUTINE = (RANCHERS_OWN, OF_SOFTWARE, NOT_PERMITTED)
"""Reasons that many objects share, so the names are only summed up."""
_MOST_SECRETS = 40


def taken(survey: Survey) -> str:
    resources = [each.resource for each in survey.program.declarations if not issubclass(each.resource, Lookup)]
    counts = [f"{count} {_counted(kind.__name__, count)}" for kind, count in Counter(resources).items()]
    return f"It {'borrows' if survey.borrows else 'takes over'}: {listing(counts, len(counts))}."


def left_out(survey: Survey) -> Iterator[str]:
    for why in _ROUTINE:
        names = defaultdict(list)
        for each in survey.skipped:
            if each.why == why:
                names[each.noun].append(each.name)
        yield from ("", f"Left out, as {why}:") if names else ()
        yield from (f"  {_counted(noun, 2)}: {listing(names[noun])}" for noun in names)
    if others := [each for each in survey.skipped if each.why not in _ROUTINE]:
        yield from ("", "Left out:")
        yield from (f"  {each.noun} {each.name}: {each.why}." for each in others)
    instances = survey.estate.instances if survey.estate else []
    if left := [each for each in instances if each.why_left and each.why_left != OTHER_PROVIDERS]:
        yield from ("", "Left in Terraform:")
        yield from (f"  {each.address}: {each.why_left}." for each in left)
    if foreign := dict.fromkeys(each.block for each in instances if each.why_left == OTHER_PROVIDERS):
        yield from ("", f"Left in Terraform, as {OTHER_PROVIDERS}:", *(f"  {block}" for block in foreign))


def room_in_config(undeclared: int, excess: int) -> Iterator[str]:
    if undeclared:
        yield ""
        yield (
            f"Stack config holds at most 128 KiB, so {undeclared} of the secrets, config maps and apps come without "
            "their values, which stay as they are in Rancher. A comment marks each."
        )
    if excess:
        yield ""
        yield f"The secrets need {excess} bytes more than stack config holds; move some resources to a second project."


def next_steps(given: argparse.Namespace, settings: Settings, survey: Survey) -> Iterator[str]:
    yield from (
        "",
        f"Next, in {given.dir}:",
        "  pulumi stack init  # after `pulumi login`, and with this Python's virtualenv active",
    )
    if settings.token:
        yield f"  pulumi config set --secret {survey.server.family}:token  # or use the RANCHER_* variables"
    if secrets := survey.program.secrets:
        yield f"  {options.COMMAND} {shlex.join(_flags_again(given, settings))}"
    yield "  pulumi up"
    if survey.estate:
        yield f"Only then have Terraform let go, as the top of {letting_go.FILE} says."
        if letting_go.is_partial(survey.estate.instances):
            yield "Some blocks were taken only in part; that file has the `terraform state rm` commands for those."
    if 0 < len(secrets) <= _MOST_SECRETS:
        yield from ("", "--set-secrets pipes each secret to one of these; or run them and type the values:")
        yield from (f"  pulumi config set --secret {each.key}{'  # as JSON' * each.is_json}" for each in secrets)


def _flags_again(given: argparse.Namespace, settings: Settings) -> list[str]:
    trust = ["--ca-file", source.CA_FILE] * bool(settings.ca_certs) + ["--insecure"] * settings.insecure
    state = given.terraform_state
    again = (
        []
        if state is None
        else ["--terraform-state", state if state == "-" else str(Path(state).expanduser().absolute())]
    )
    again += [word for name in given.terraform_provider for word in ("--terraform-provider", name)]
    return ["--url", settings.url, *trust, *again, "--set-secrets"]


def _counted(noun: str, count: int) -> str:
    if count == 1:
        return noun
    return f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}es" if noun.endswith("s") else f"{noun}s"
