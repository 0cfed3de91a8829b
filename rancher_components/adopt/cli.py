"""The two things the command does: write the project, and fill in its secrets."""

import argparse
import os
import shlex
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rancher_providers.client.sessions import Settings
from rancher_providers.errors import InputError, RancherError, listing
from rancher_providers.lifecycle.redaction import Redactor
from rancher_providers.sdk.resource import Lookup

from . import cattle, options, project, rancher2, source
from .server import Server
from .survey import RANCHERS_OWN, Survey


def main(arguments: Sequence[str] | None = None) -> int:
    given = options.parser().parse_args(arguments)
    redact = Redactor()
    try:
        settings = options.settings(given, os.environ)
        redact.add([settings.token, settings.token.partition(":")[2]])
        for line in (_set_secrets if given.set_secrets else _write_project)(given, settings):
            print(source.printable(redact(line)), flush=True)
    except (RancherError, OSError) as error:
        print(f"error: {source.printable(' '.join(redact(str(error)).split()))}", file=sys.stderr)
        return 1
    return 0


def _survey(given: argparse.Namespace, settings: Settings) -> Survey:
    name = project.name_of(given.dir)
    survey = Survey(Server(settings, options.timeout(given)), name)
    if survey.server.family == "rancher":
        rancher2.read(survey)
    else:
        cattle.read(survey)
    return survey


def _write_project(given: argparse.Namespace, settings: Settings) -> Iterator[str]:
    if given.stack:
        raise InputError("--stack goes with --set-secrets.")
    files = {source.CA_FILE: settings.ca_certs} if settings.ca_certs else {}
    if not given.force:
        project.require_room(given.dir, [project.MANIFEST, project.PROGRAM, *files])
    survey = _survey(given, settings)
    if not (given.dir / project.MANIFEST).exists():  # One that is there may hold its owner's runtime options.
        files[project.MANIFEST] = project.manifest_text(project.name_of(given.dir), settings.url)
    files[project.PROGRAM] = source.render(survey.program, survey.server.family, settings)
    project.write(given.dir, files, force=given.force)

    resources = [each.resource for each in survey.program.declarations if not issubclass(each.resource, Lookup)]
    counts = [f"{count} {kind.__name__}{'s' * (count > 1)}" for kind, count in Counter(resources).items()]
    yield f"Wrote {given.dir / project.PROGRAM}. It takes over: {listing(counts)}."
    yield from _left_out(survey)
    yield from _next_steps(given, settings, survey)


def _left_out(survey: Survey) -> Iterator[str]:
    routine = defaultdict(list)
    for each in survey.skipped:
        if each.why == RANCHERS_OWN:
            kind, _, name = each.what.partition(" ")
            routine[kind].append(name)
    if routine:
        yield from ("", f"Left out, as {RANCHERS_OWN}:")
        yield from (f"  {kind}s: {', '.join(names)}" for kind, names in routine.items())
    if others := [each for each in survey.skipped if each.why != RANCHERS_OWN]:
        yield from ("", "Left out:")
        yield from (f"  {each.what}: {each.why}." for each in others)


def _next_steps(given: argparse.Namespace, settings: Settings, survey: Survey) -> Iterator[str]:
    yield from ("", f"Next, in {given.dir}:", "  pulumi stack init")
    if settings.token:
        yield f"  pulumi config set --secret {survey.server.family}:token  # or use the RANCHER_* variables"
    if secrets := survey.program.secrets:
        trust = ["--ca-file", source.CA_FILE] * bool(settings.ca_certs) + ["--insecure"] * settings.insecure
        yield f"  {options.COMMAND} {shlex.join(['--url', settings.url, *trust, '--set-secrets'])}"
    yield "  pulumi up"
    if secrets:
        yield from (
            "",
            "--set-secrets pipes each secret from Rancher to one of these; or run them and type the values:",
        )
        yield from (f"  pulumi config set --secret {each.key}{'  # as JSON' * each.is_json}" for each in secrets)


def _set_secrets(given: argparse.Namespace, settings: Settings) -> Iterator[str]:
    keys = project.keys_in_program(given.dir)
    survey = _survey(given, settings)
    found = {each.key: each for each in survey.program.secrets}
    for key in project.set_secrets(given.dir, [found[key] for key in keys if key in found], given.stack):
        yield f"Set {key}"
    if missing := [key for key in keys if key not in found]:
        yield from _left_out(survey)
        raise RancherError(f"Rancher gave no value for {listing(missing)}; set each with `pulumi config set --secret`.")
    if not keys:
        yield "The program needs no secrets."
