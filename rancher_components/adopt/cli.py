"""The two things the command does: write the project, and fill in its secrets."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence

from rancher_providers.client.sessions import Settings
from rancher_providers.errors import InputError, RancherError, listing
from rancher_providers.lifecycle.redaction import Redactor

from . import cattle, config_size, options, overwriting, project, rancher2, report, source
from .expressions import printable
from .server import Server
from .survey import Survey
from .terraform import letting_go, state_file
from .terraform.estate import Estate


def main(arguments: Sequence[str] | None = None) -> int:
    given = options.parser().parse_args(arguments)
    redact = Redactor()
    try:
        settings = options.settings(given, os.environ)
        redact.add([settings.token, settings.token.partition(":")[2]])
        for line in (_set_secrets if given.set_secrets else _write_project)(given, settings):
            print(printable(redact(line)), flush=True)
    except (RancherError, OSError) as error:
        print(f"error: {printable(' '.join(redact(str(error)).split()))}", file=sys.stderr)
        return 1
    return 0


def _survey(given: argparse.Namespace, settings: Settings) -> Survey:
    name = project.name_of(given.dir)
    if given.terraform_provider and given.terraform_state is None:
        raise InputError("--terraform-provider goes with --terraform-state.")
    instances = None if given.terraform_state is None else state_file.read(given.terraform_state)
    server = Server(settings, options.timeout(given))
    estate = None if instances is None else Estate(instances, server, given.terraform_provider)
    survey = Survey(server, name, estate, given.borrow, lambda line: print(printable(line), file=sys.stderr))
    (rancher2 if server.family == "rancher" else cattle).read(survey)
    return survey


def _write_project(given: argparse.Namespace, settings: Settings) -> Iterator[str]:
    if given.stack:
        raise InputError("--stack goes with --set-secrets.")
    files = {source.CA_FILE: settings.ca_certs} if settings.ca_certs else {}
    if not given.force:
        project.require_room(given.dir, [project.MANIFEST, source.MAIN, *files])
    survey = _survey(given, settings)
    if not (given.dir / project.MANIFEST).exists():  # One that is there may hold its owner's runtime options.
        files[project.MANIFEST] = project.manifest_text(project.name_of(given.dir), settings.url)
    undeclared, excess = config_size.fit(survey.program, survey.project_name)
    files |= source.render(survey.program, survey.server.family, settings, borrows=given.borrow)
    if survey.estate:
        files[letting_go.FILE] = letting_go.text(survey.estate.instances)
    if not given.force:
        project.require_room(given.dir, list(files))
    elif survey.has_met_own_mark or project.has_stack(given.dir):
        overwriting.refuse_to_drop(
            project.program_texts(given.dir), [files[name] for name in files if name.endswith(".py")]
        )
    project.write(given.dir, files, force=given.force)

    yield f"Wrote {given.dir / source.MAIN}. {report.taken(survey)}"
    yield from report.left_out(survey)
    yield from report.room_in_config(undeclared, excess)
    yield from report.next_steps(given, settings, survey)


def _set_secrets(given: argparse.Namespace, settings: Settings) -> Iterator[str]:
    keys = project.keys_in_program(given.dir)
    survey = _survey(given, settings)
    found = {each.key: each for each in survey.program.secrets}
    secrets = [found[key] for key in keys if key in found]
    for number, key in enumerate(project.set_secrets(given.dir, secrets, given.stack), 1):
        yield f"Set {key} ({number} of {len(secrets)})"
    if missing := [key for key in keys if key not in found]:
        yield from report.left_out(survey)
        again = "" if survey.estate else "pass the --terraform-state that the program came from, if any, or "
        raise RancherError(
            f"There is no value for {listing(missing)}; {again}set each with `pulumi config set --secret`."
        )
    if not keys:
        yield "The program needs no secrets."
