"""Stacks, from a catalog or from compose text."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pulumi

from ..errors import ApiError, Failed, InputError, NotYet, listing
from ..lifecycle import ownership, planning
from ..lifecycle.caching import cached
from ..lifecycle.edits import Edit
from ..lifecycle.operation import Operation
from ..schema.comparing import our_part
from ..schema.fields import RESOURCE_NAME, UNKNOWN
from ..schema.formats import FLAG, SECONDS, Invalid, Text
from ..schema.trees import Json, dig
from ..sdk import inputs
from ..sdk.fields import Arg, Bool, Int, Out, Str, arg, out
from . import drivers, nfs_sharing, stack_health, stack_removal, stack_upgrade, startup
from .answers import ANSWERS, FILE_NAME, read_answers
from .blockers import way_out
from .catalog_id import CATALOG_ID, INFRA, CatalogId
from .objects import DescribedKind, InEnvironment, progress
from .scope import url
from .stack_source import Release, Source, installed_id

STACK_NAME = Text(r"(?!-)[A-Za-z0-9-]{1,63}(?<!-)", "1 to 63 letters, digits and dashes, with no dash at either end")
COMPOSE_FILES = {"docker_compose": "dockerCompose", "rancher_compose": "rancherCompose"}
_SOURCE = ("catalog_id", "answers", *COMPOSE_FILES)
"""Every upgrade sends all of these."""
_FAILED = ("erroring", "error")


def _normalised(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


class ComposeText(Text):
    def parse(self, value: Any) -> str:
        text = _normalised(super().parse(value))
        if text and ":" not in text:
            raise Invalid("must be the text of a compose file, not its name.")
        return text


def _is_another_template(stored: Json, declared: Json) -> bool:
    if declared.get("catalog_id") is UNKNOWN:
        return True
    old, new = CatalogId.parse(stored.get("catalog_id")), CatalogId.parse(declared.get("catalog_id"))
    return not (old and new and old.may_be_like(new))


def _is_another_scope(stored: Json, declared: Json) -> bool:
    system = declared.get("system")
    if system is None:
        installed = CatalogId.parse(stored.get("installed_id"))
        system = installed is not None and installed.base == INFRA
    return system is UNKNOWN or stored["scope"] != scope_name(system)


def scope_name(system: object) -> str:
    return "system" if system else "user"


class Stack(InEnvironment, token="cattle:Stack"):
    """A stack from a catalog or from compose text. An infrastructure template becomes a system stack.

    It is ready when its services are healthy; a storage stack, when its one driver is active and its containers
    run. An upgrade that does not get there within `timeout` is rolled back.
    """

    name: Str = arg(STACK_NAME, "Unique in the environment.", default=RESOURCE_NAME, wire="name")
    catalog_id: Str = arg(
        CATALOG_ID,
        "`library:infra*nfs:5`, `library:infra*nfs:0.5.0` or `library/nfs:0.5.0`. With no version, the best one for "
        "this server, which then stays. Another version upgrades the stack; another template replaces it.",
        default=None,
        replaces=_is_another_template,
        delete_first=True,
    )
    docker_compose: Str = arg(
        ComposeText(), "The text of docker-compose.yml, instead of `catalog_id`.", default=None, goes_with=_SOURCE
    )
    rancher_compose: Str = arg(
        ComposeText(), "The text of rancher-compose.yml to go with it.", default=None, goes_with=_SOURCE
    )
    answers: Arg[Mapping[str, pulumi.Input[str | float | bool]], dict[str, str]] = arg(
        ANSWERS,
        "Answers to the template's questions, or variables for the compose text. `ON_REMOVE` defaults to `retain`. "
        "Once you mark some as secret, a preview shows the others, unless they look secret too.",
        default=None,
        secret=True,
        readable=True,
    )
    answers_file: Arg[str | os.PathLike[str], str] = arg(
        FILE_NAME, "A .yml, .json or KEY=VALUE file of answers; `answers` overrides it.", default=None, diff=False
    )
    system: Bool = arg(
        FLAG,
        "Whether it is an infrastructure stack; left out, its template says.",
        default=None,
        replaces=_is_another_scope,
        delete_first=True,
    )
    ignore_version_range: Bool = arg(
        FLAG, "Allow a version that is not meant for this server, or to follow the installed one.", default=False
    )
    start: Bool = arg(FLAG, "Start its services when it is created.", default=True, diff=False)
    wait: Bool = arg(FLAG, "Wait for its containers; false waits only for Rancher to accept the files.", default=True)
    timeout: Int = arg(SECONDS, "Seconds that one create, upgrade or delete may take.", default=600)
    installed_id: Out[str] = out("The revision it runs, such as `library:infra*nfs:5`; empty for compose text.")
    version: Out[str] = out("That revision's version, such as `0.5.0`.")
    scope: Out[str] = out("`system` or `user`.")
    state: Out[str] = out("Rancher's word for it; `activating` while it waits for a first host.", wire="state")

    @classmethod
    def inputs_from(cls, resource_name: str, given: Mapping[str, Any]) -> Json:
        """The program reads `answers_file`, so that an edit of the file is a change of `answers`."""
        subject = cls.subject(resource_name)

        def merged(file_name: Any, answers: Any) -> Any:
            if file_name is None:
                return answers
            file_name = inputs.parse(subject, "answers_file", FILE_NAME, file_name)
            try:
                return read_answers(file_name) | (inputs.parse(subject, "answers", ANSWERS, answers) or {})
            except Invalid as error:
                raise InputError(f"{subject}: `answers_file` {file_name} {error}") from None

        both = (given.get("answers_file"), given.get("answers"))
        if both[0] is not None and inputs.is_deferred(both):
            file_name = None if inputs.is_deferred(both[0]) else both[0]
            merged(file_name, None)  # A bad file or answer shows in the preview even while another is unknown.
            answers = inputs.parse_input(subject, "answers", ANSWERS, both[1])
            answers = pulumi.Output.all(both[0], answers).apply(lambda known: merged(*known))
        else:
            answers = merged(*both)
        return super().inputs_from(resource_name, {**given, "answers": answers})

    @classmethod
    def validate(cls, args: Json) -> None:
        if ("catalog_id" in args) == ("docker_compose" in args):
            raise InputError("give either `catalog_id` or `docker_compose`.")
        if "catalog_id" in args and "rancher_compose" in args:
            raise InputError("`rancher_compose` goes with `docker_compose`; a template brings its own.")


class _Stack(DescribedKind, resource=Stack):
    collection = "stacks"
    _is_made_now = False
    _is_resuming = False

    @classmethod
    def is_spent(cls, op: Operation) -> bool:
        """One that failed can only be removed, and one that never became active cannot be upgraded."""
        state = op.stored.get("state")
        # An upgrade to compose text would keep a template's services running.
        drops_template = op.stored.get("installed_id") and "catalog_id" not in op.declared and not op.declared["adopt"]
        if op.is_new and state and (drops_template or _is_another_scope(op.stored, op.declared)):
            return True
        edited = planning.plan(Stack, op.stored, op.declared, op.state.unsure).names.intersection(_SOURCE)
        return state in _FAILED or (op.is_new and state == "activating" and bool(edited))

    @cached
    def source(self) -> Source:
        return Source(self.api, self.server, self.declared, self.stored)

    @cached
    def first_release(self) -> Release:
        return self.source.release()

    def find(self) -> list[Json]:
        namesakes = super().find()
        if not (self.stored or self.declared["adopt"] or self.op.predecessor or self._is_made_now):
            self._is_resuming = any(map(self.is_ours, namesakes))
        for existing in namesakes if self.declared["adopt"] and not self.stored else ():
            if self.op.recognises(self.mark_of(existing)) or self.removing(existing):
                continue
            if existing["state"] in _FAILED:
                raise InputError(f"The stack {existing['id']} has failed, and can only be removed; do that in Rancher.")
            if bool(existing.get("system")) != self._should_be_system(installed_id(existing)):
                raise InputError(
                    f"The stack {existing['id']} is a {scope_name(existing.get('system'))} stack, which cannot change; "
                    f"remove it in Rancher, or pass `system={bool(existing.get('system'))}` to keep it so."
                )
        return namesakes

    def prove(self) -> None:
        if self._is_to_be_system():
            self._require_owner()
        elif self.first_release.driver_names:
            self._object_to_user_scope(self.first_release)

    def create(self) -> Json:
        self.prove()
        startup.require_executor(self.server)
        scope = {"system": self._is_to_be_system(), "startOnCreate": self.declared["start"]}
        self._is_made_now = True
        return self.post({**self.body(), **self.first_release.body(), **scope})

    def make_way(self) -> None:
        for name in sorted(self.first_release.driver_names) if self.declared.get("system") is not False else ():
            drivers.require_free(self.api, name)
            drivers.warn_of_orphans(self.api, name)
            if name == nfs_sharing.DRIVER:
                answers = self.first_release.answers
                nfs_sharing.refuse_to_join_a_purged_export(self.server, self.declared["environment_id"], answers)

    def update(self, live: Json, edit: Edit) -> Json:
        if live["state"] == "error":
            raise Failed(f"It failed ({progress(live)}); the next `pulumi up` replaces it.")
        # An upgrade sends every answer and the template, so those that were not edited are taken as they are live.
        wanted = {"answers": our_part(ANSWERS, edit.after.get("answers", {}), self.declared.get("answers", {}))}
        is_at_rest = live["state"] not in stack_upgrade.UNFINISHED
        wanted |= {"catalog_id": edit.after["catalog_id"]} if "catalog_id" in self.declared else {}
        # Every answer of an earlier attempt was ours, so those that the program has since dropped must go.
        stored = {"answers": live.get("environment") or {}} if self._is_resuming else self.stored
        self.source = Source(self.api, self.server, self.declared | (wanted if is_at_rest else {}), stored)
        # Until it has been active, the stored text is still the one it runs.
        is_as_made = live["state"] == "activating" and self.source.release(live).made(live)
        is_new_text = bool(edit.names & COMPOSE_FILES.keys()) and not is_as_made
        if not is_at_rest and (edit.repair or edit.names.intersection(_SOURCE)):
            self.op.waiter.warn(f"Found it in the middle of an upgrade ({progress(live)}); settling that first.")
            live, release = stack_upgrade.recover(self.api, live, self.source.release, self._upgrade_awaited)
            # There is no telling which text an unfinished upgrade left running.
            if not release.revision or not release.is_running_in(live):
                live = self._upgrade(live, release)
        elif is_new_text or self._is_resuming or edit.names & {"catalog_id", "answers"}:
            release = self.source.release(live)
            if is_new_text or not release.is_running_in(live):
                live = self._upgrade(live, release)
        self._is_resuming = False
        return super().update(live, edit)

    def delete(self, live: Json) -> None:
        self.note_identity(live)  # For `clean_up`.
        volumes = self._volumes_served_by(live)
        served = {(self.declared["environment_id"], volume.get("driver")) for volume in volumes}
        ownership.refuse_while_needed(self.op, lambda args: (args.get("environment_id"), args.get("driver")) in served)
        if leaving := [volume for volume in volumes if volume["state"] == "removing"]:
            wait = f"its driver's volumes to be removed: {drivers.named(leaving)}"
            raise NotYet(self.explained(wait, lambda: way_out(self.api)))
        try:
            super().delete(live)
        except ApiError as error:
            if error.code != "DRIVER_IN_USE":
                raise
            raise stack_removal.driver_in_use(error, volumes) from None
        if orphans := [volume for volume in volumes if volume.get("stackId") != live["id"]]:
            self.op.waiter.warn(f"These volumes lose their driver and will never mount: {drivers.named(orphans)}.")

    def blockers(self, live: Json) -> str:
        left = stack_removal.remains(self.api, live["id"], live["uuid"])
        return f"it still has {drivers.named(left)}; {way_out(self.api)}" if left else way_out(self.api)

    def clean_up(self) -> None:
        """The stack goes before its services and drivers do."""
        identity = self.op.memo.get("identity")
        if identity and (left := stack_removal.remains(self.api, *identity)):
            raise NotYet(self.explained(f"what it ran to go: {drivers.named(left)}", lambda: way_out(self.api)))

    def observe(self, live: Json) -> Json:
        installed, wanted = installed_id(live), CatalogId.parse(self.declared.get("catalog_id"))
        version = self._version_of(live)
        is_as_wanted = wanted and installed and wanted.admits(installed, version)
        # In the declared style, by revision or by version, so that the two can be compared.
        is_by_version = wanted and installed and version and wanted.version and not wanted.version.isdecimal()
        found = replace(installed, version=version) if installed and is_by_version else installed
        answers = {key: str(answer) for key, answer in (live.get("environment") or {}).items() if answer is not None}
        return super().observe(live) | {
            **self._text_taken_over(live),
            "catalog_id": str(wanted if is_as_wanted else found or ""),
            "installed_id": str(installed or ""),
            "version": version,
            "answers": answers,
            "system": bool(live.get("system")),
            "scope": scope_name(live.get("system")),
        }

    def fault(self, live: Json) -> str | None:
        if self._is_resuming:
            return "an earlier run made it"
        return "it is in the middle of an upgrade" if live["state"] in stack_upgrade.UNFINISHED else None

    def pending(self, live: Json) -> str | None:
        if live["state"] == "error":
            raise Failed(f"Rancher could not create it: {live.get('transitioningMessage')}")
        if self._is_made_now and bool(live.get("system")) != self._is_to_be_system():
            raise Failed("Rancher made it a user stack; use an owner's account API key.")
        if live["state"] not in ("activating", "active"):
            return f"it to be active ({progress(live)})"
        if not live.get("serviceIds"):
            if live["state"] == "activating":
                return "Rancher to read its files"
            if self._is_made_now or self.op.state.unfinished == "create":
                raise Failed("Rancher made no services from its files; check that they declare some.")
        if not self.declared["wait"]:
            return None
        host_ids = stack_health.active_host_ids(self.api)
        reason = stack_health.awaited(self.api, live, host_ids, started=self.declared["start"])
        if not reason and not host_ids:
            self.op.waiter.warn("The environment has no active host yet; its containers will start when one joins.")
        return reason

    def _text_taken_over(self, live: Json) -> Json:
        """Rancher keeps only the text a stack was made with. Adopting it with that text must not undo upgrades."""
        stored = {name: _normalised(live.get(key) or "") for name, key in COMPOSE_FILES.items()}
        is_as_declared = all(text == self.declared.get(name, "") for name, text in stored.items())
        is_adoption = is_as_declared and not self.stored and not self.is_ours(live)
        return stored if is_adoption or self.op.only_reads else {}

    def _is_to_be_system(self) -> bool:
        revision = self.first_release.revision
        return self._should_be_system(revision.id if revision else None)

    def _should_be_system(self, revision_id: CatalogId | None) -> bool:
        return bool(self.declared.get("system", revision_id is not None and revision_id.base == INFRA))

    def _require_owner(self) -> None:
        """Rancher would drop `system` without a word."""
        if not dig(self.api.json("GET", url("schemas", "stack")), "resourceFields", "system", "create"):
            raise InputError(
                "This API key may not make system stacks; use the account key of an admin or of an owner of the "
                "environment, not an environment key."
            )

    def _object_to_user_scope(self, release: Release) -> None:
        problem = f"The storage driver {listing(sorted(release.driver_names))} works only in a system stack"
        if "system" not in self.declared:
            raise InputError(f"{problem}; pass `system=True`.")
        self.op.waiter.warn(f"{problem}, so with `system=False` its containers will not start.")

    def _upgrade(self, live: Json, release: Release) -> Json:
        if not live.get("dockerCompose"):
            raise InputError("Rancher ignores upgrades of a stack that was made with no compose file; remove it.")
        drops_template = self._is_resuming and installed_id(live) and not release.revision
        if drops_template or (self._is_resuming and live["state"] == "activating"):
            raise Failed("An earlier run made it from other files and it cannot be upgraded; `up` now replaces it.")
        if live["state"] == "activating" and not stack_health.active_host_ids(self.api):
            raise InputError("Rancher cannot upgrade a stack that still waits for its first host; add one first.")
        if ignored := sorted(planning.ignored_names(Stack, self.op) & COMPOSE_FILES.keys()):
            raise InputError(
                f"Rancher takes new `answers` only with the compose text, and does not show the text that runs; "
                f"declare that text and take `{ignored[0]}` out of `ignore_changes`."
            )
        old = live.get("environment") or {}
        moves = any(old.get(key) != release.answers.get(key) for key in ("NFS_SERVER", "MOUNT_DIR"))
        if moves and (volumes := self._volumes_served_by(live)):
            self.op.waiter.warn(f"The data of these volumes stays on the old export: {drivers.named(volumes)}.")
        return stack_upgrade.upgrade(self.api, live, release.body(), self._upgrade_awaited)

    def _upgrade_awaited(self, stack: Json) -> str | None:
        if not self.declared["wait"]:
            return None
        return stack_health.awaited(self.api, stack, stack_health.active_host_ids(self.api), started=False)

    def _volumes_served_by(self, live: Json) -> list[Json]:
        service_ids = live.get("serviceIds") if live.get("system") else None
        return drivers.volumes_of(self.api, drivers.of_services(self.api, service_ids or []))

    def _version_of(self, live: Json) -> str:
        """The stored one while the revision is the same, so that a refresh does not depend on the catalog."""
        if self.stored.get("version") and self.stored.get("installed_id") == str(installed_id(live)):
            return str(self.stored["version"])
        revision = self.source.installed(live)
        return revision.version if revision else ""
