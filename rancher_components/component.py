"""The base of every component. Pulumi applies few of a component's options to its children, so this hands them down."""

import copy
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import pulumi
from pulumi.runtime.resource import inherited_child_alias

from rancher_providers.errors import InputError, listing
from rancher_providers.sdk import help

from .option_paths import Routes, argument_of, translate

Adopt: TypeAlias = pulumi.Input[bool | Literal["own"]]


class Component(pulumi.ComponentResource):
    """Give every child the options from `child` or `unretained_child`.

    `routes` says, for each role that a child may have, where the component's arguments land in such a child. Only the
    roles in `replaceable` follow `replace_on_changes`.
    """

    def __init_subclass__(cls) -> None:
        help.document(cls)

    def __init__(
        self,
        token: str,
        resource_name: str,
        opts: pulumi.ResourceOptions | None,
        *,
        routes: Mapping[str, Routes],
        replaceable: Collection[str],
    ) -> None:
        self._given = opts = pulumi.ResourceOptions() if opts is None else opts
        subject = f'{token.rpartition(":")[2]} "{resource_name}"'
        if opts.import_ is not None:
            can_adopt = any("adopt" in each for each in routes.values())
            remedy = 'pass `adopt="own"` instead' if can_adopt else "leave it out"
            raise InputError(f"{subject}: `import_` takes over one object, and this is several; {remedy}.")
        self._ignored = _by_role(subject, "ignore_changes", opts.ignore_changes, routes)
        self._replacing = _by_role(
            subject, "replace_on_changes", opts.replace_on_changes, {role: routes[role] for role in replaceable}
        )
        # Newer engines warn that these have no effect on a component.
        own = copy.copy(opts)
        own.ignore_changes = own.replace_on_changes = own.custom_timeouts = own.delete_before_replace = None
        if _with_inherited_aliases not in (opts.parent._transformations if opts.parent else ()):
            own.transformations = [*(opts.transformations or ()), _with_inherited_aliases]
        super().__init__(token, resource_name, None, own)

    def child(self, *roles: str, **own: Any) -> pulumi.ResourceOptions:
        """The options of an object on a server, or of an inner component. Its `own` win, and lists are joined."""
        deletion = pulumi.ResourceOptions(
            retain_on_delete=self._given.retain_on_delete,
            delete_before_replace=self._given.delete_before_replace,
            deleted_with=self._given.deleted_with,
        )
        return pulumi.ResourceOptions.merge(deletion, self._options(roles, own))

    def unretained_child(self, *roles: str, **own: Any) -> pulumi.ResourceOptions:
        """The options of a credential, a provider, a lookup or a value that lives only in the state.

        A retained credential would stay valid with nobody to revoke it. Newer engines let a child inherit
        `retain_on_delete`, so it is switched off in so many words.
        """
        return self._options(roles, {"retain_on_delete": False, **own})

    def in_force(self, argument: str, declared: Any, kept: pulumi.Output[Any]) -> Any:
        """`declared`; but while `ignore_changes` names the argument, the value that a child has `kept`."""
        return kept if argument in map(argument_of, self._given.ignore_changes or ()) else declared

    def _options(self, roles: Sequence[str], own: Mapping[str, Any]) -> pulumi.ResourceOptions:
        handed_down = pulumi.ResourceOptions(
            parent=self,  # The SDK hands down `protect`, providers and aliases by this.
            custom_timeouts=self._given.custom_timeouts,
            ignore_changes=[path for role in roles for path in self._ignored[role]],
            replace_on_changes=[path for role in roles for path in self._replacing.get(role, ())],
        )
        return pulumi.ResourceOptions.merge(handed_down, pulumi.ResourceOptions(**own))


def _with_inherited_aliases(args: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult | None:
    """The engine hands aliases down only in the run that renames the parent.

    If that run stops before it reaches the children, the next would take them for new ones and delete the old.
    """
    if (parent := args.opts.parent) is None or not parent._aliases:
        return None
    inherited = [inherited_child_alias(args.name, parent._name, alias, args.type_) for alias in parent._aliases]
    opts = pulumi.ResourceOptions.merge(args.opts, pulumi.ResourceOptions(aliases=inherited))
    return pulumi.ResourceTransformationResult(args.props, opts)


def _by_role(
    subject: str, option: str, paths: Sequence[str] | None, routes: Mapping[str, Routes]
) -> dict[str, list[str]]:
    """The children's paths for one option. A path that leads to no child is refused, since it would do nothing."""
    paths = [] if paths is None else paths
    if not isinstance(paths, list | tuple) or not all(isinstance(path, str) for path in paths):
        raise InputError(f"{subject}: `{option}` must be a plain list of argument names.")
    for path in paths:
        if not any(translate(path, each) for each in routes.values()):
            known = listing(sorted({source for each in routes.values() for source in each}), 40)
            raise InputError(
                f"{subject}: `{option}` cannot be applied to `{path}`; take it out, or choose from: {known}."
            )
    return {role: [found for path in paths for found in translate(path, each)] for role, each in routes.items()}
