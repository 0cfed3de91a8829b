"""The program's side of a kind: a Pulumi resource whose constructor comes from its field declarations."""

import asyncio
import inspect
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, dataclass_transform

import pulumi
from pulumi import dynamic

from ..entry import Entry
from ..errors import InputError, suggestion
from ..schema.documents import Document
from ..schema.formats import FLAG, SECONDS
from ..schema.trees import Json, is_empty
from . import inputs
from .fields import RESOURCE_NAME, UNKNOWN, Arg, Bool, Int, Out, arg, out

META = "__rancher"
"""The input that tells the provider the kind and URN. Pulumi hides keys that start with two underscores."""

PACKAGE = "pulumi-python"


def _plain(*, default: Any = ..., kw_only: bool = True) -> Any:
    """Describes to type checkers a constructor parameter that is no field."""


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(arg, out, _plain))
class _Declarative:
    pass


class Resource(dynamic.Resource, _Declarative):
    """Subclass with `token="module:Name"`, which is stored in state, and declare fields with `arg` and `out`."""

    if TYPE_CHECKING:
        resource_name: str = _plain(kw_only=False)
        opts: pulumi.ResourceOptions | None = _plain(default=None)

    type_token: ClassVar[str]
    fields: ClassVar[dict[str, Out[Any]]] = {}
    arguments: ClassVar[dict[str, Arg[Any, Any]]] = {}
    computed: ClassVar[list[str]] = []
    """The fields whose value may come from the server alone."""
    default_options: ClassVar[pulumi.ResourceOptions] = pulumi.ResourceOptions()

    timeout: Int = arg(SECONDS, "Seconds that one create, update or delete may take.", default=300)

    def __init_subclass__(cls, token: str | None = None) -> None:
        cls.type_token = token or getattr(cls, "type_token", ":")
        module, name = cls.type_token.split(":")
        super().__init_subclass__(module=module, name=name)
        # A class's own fields come first, as the reference lists them.
        names = [name for base in cls.__mro__ for name, value in vars(base).items() if isinstance(value, Out)]
        cls.fields = {name: field for name in names if isinstance(field := getattr(cls, name), Out)}
        cls.arguments = {name: field for name, field in cls.fields.items() if isinstance(field, Arg)}
        cls.computed = [name for name, field in cls.fields.items() if not isinstance(field, Arg) or field.sticky]
        cls.__annotations__ = {}  # The SDK would check outputs against these, and knows nothing of `Arg`.
        cls.__signature__ = _signature(cls.arguments)  # type: ignore[attr-defined]

    def __init__(self, resource_name: str, *, opts: pulumi.ResourceOptions | None = None, **given: Any) -> None:
        props = self.inputs_from(resource_name, given)
        opts = pulumi.ResourceOptions.merge(self.default_options, opts)
        self._check_ignore_changes(resource_name, opts)
        urn = pulumi.create_urn(resource_name, f"{PACKAGE}:{self._resource_type_name}", opts.parent)
        # As an Output the URN would depend on the parent, and so on every sibling, even those that wait for us.
        meta = {
            "kind": self.type_token,
            "urn": asyncio.ensure_future(urn.future()),
            "secret": inputs.secret_names(props),
        }
        secret = [name for name, field in self.fields.items() if field.secret]
        props.update({name: pulumi.Output.secret(props[name]) for name in secret if name in props})
        ours = pulumi.ResourceOptions(
            additional_secret_outputs=secret,
            provider=None if _has_provider(opts) else self.default_provider(resource_name),
        )
        all_props = {**dict.fromkeys(self.computed), **props, META: meta}
        super().__init__(Entry(), resource_name, all_props, pulumi.ResourceOptions.merge(opts, ours))
        self.add_children(resource_name)

    @classmethod
    def inputs_from(cls, resource_name: str, given: Mapping[str, Any]) -> Json:
        """The checked arguments as Pulumi stores them, defaults filled in."""
        subject = cls.subject(resource_name)
        for name in given:
            if name not in cls.arguments:
                raise InputError(f"{subject}: there is no argument `{name}`; {suggestion(name, cls.arguments)}")
        values = {name: given.get(name) for name in cls.arguments}
        parsed = {name: cls._parse(resource_name, cls.arguments[name], value) for name, value in values.items()}
        known = {name: UNKNOWN if isinstance(value, pulumi.Output) else value for name, value in parsed.items()}
        cls.check(resource_name, {name: value for name, value in known.items() if value is not None})
        return {name: _to_state(cls.arguments[name], value) for name, value in parsed.items() if value is not None}

    @classmethod
    def _parse(cls, resource_name: str, field: Arg[Any, Any], value: Any) -> Any:
        subject = cls.subject(resource_name)
        if inputs.is_deferred(value):
            return pulumi.Output.from_input(value).apply(lambda known: cls._parse(resource_name, field, known))
        if value is None and field.default is RESOURCE_NAME:
            return inputs.parse(f"{subject} (pass `{field.name}=`)", field.name, field.format, resource_name)
        if value is None and not field.required:
            value = field.default
        return inputs.parse(subject, field.name, field.format, value)

    @classmethod
    def check(cls, resource_name: str, args: Json) -> None:
        """Runs in the constructor, and again in the provider once Outputs have resolved."""
        try:
            for name, field in cls.arguments.items():
                if field.required and name not in args:
                    raise InputError(f"`{name}` is required: {field.doc[0].lower()}{field.doc[1:]}")
            cls.validate({name: value for name, value in args.items() if not is_empty(value)})
        except InputError as error:
            raise InputError(f"{cls.subject(resource_name)}: {error}") from None

    def _check_ignore_changes(self, resource_name: str, opts: pulumi.ResourceOptions) -> None:
        """A document is stored as one text, so Pulumi would silently ignore a path into it."""
        for path in opts.ignore_changes or []:
            name = re.split(r"[.\[]", path)[0]
            if name != path and name in self.arguments and isinstance(self.arguments[name].format, Document):
                problem = f"`ignore_changes` cannot reach inside `{name}`; ignore all of it, or leave that key out."
                raise InputError(f"{self.subject(resource_name)}: {problem}")

    @classmethod
    def subject(cls, resource_name: str) -> str:
        return f'{cls.type_token.partition(":")[2]} "{resource_name}"'

    # What a kind's resource class may override.

    @classmethod
    def validate(cls, args: Json) -> None:
        """Raise `InputError` for arguments that do not fit together. Empty ones are absent; any may be `UNKNOWN`."""

    @classmethod
    def default_provider(cls, resource_name: str) -> pulumi.ProviderResource | None:
        """The provider of a resource that was given none."""
        return None

    def add_children(self, resource_name: str) -> None:
        """Register the child resources that keep some outputs known while this one updates."""


def _to_state(field: Arg[Any, Any], value: Any) -> Any:
    if isinstance(value, pulumi.Output):
        return value.apply(lambda known: _to_state(field, known))
    return None if value is None else field.format.to_state(value)


def _has_provider(opts: pulumi.ResourceOptions) -> bool:
    listed = opts.providers.values() if isinstance(opts.providers, Mapping) else opts.providers or ()
    inherited = opts.parent.get_provider(f"{PACKAGE}:dynamic:Resource") if opts.parent else None
    return any(provider and provider.package == PACKAGE for provider in (opts.provider, inherited, *listed))


def _signature(arguments: Mapping[str, Arg[Any, Any]]) -> inspect.Signature:
    """What `help()` and notebooks show in place of `**given`."""
    parameter = inspect.Parameter
    keywords = [
        parameter(name, parameter.KEYWORD_ONLY, default=parameter.empty if field.required else None)
        for name, field in arguments.items()
    ]
    first = parameter("resource_name", parameter.POSITIONAL_OR_KEYWORD)
    return inspect.Signature([first, *keywords, parameter("opts", parameter.KEYWORD_ONLY, default=None)])


class Adoptable(Resource):
    adopt: Bool = arg(
        FLAG,
        "Take over an object that already exists. Destroy then releases it instead of deleting it.",
        default=False,
        diff=False,
    )
