"""The program's side of a kind: a Pulumi resource whose constructor comes from its field declarations."""

import asyncio
import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, dataclass_transform

import pulumi
from pulumi import dynamic

from ..entry import Entry
from ..errors import InputError, suggestion
from ..lifecycle.ownership import OWN
from ..schema.fields import RESOURCE_NAME, UNKNOWN, Field, Schema
from ..schema.formats import FLAG, SECONDS, TEXT, Format, Invalid, Text
from ..schema.trees import Json, holds_unknown
from . import help, inputs, options, secrecy
from .fields import Arg, Int, Str, arg, out, shown

_ID = Text(r"\S(.*\S)?", "an object's id, with no space at either end")


def _plain(*, default: Any = ..., kw_only: bool = True) -> Any:
    """Describes to type checkers a constructor parameter that is no field."""


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(arg, out, shown, _plain))
class _Declarative:
    pass


class Resource(dynamic.Resource, Schema, _Declarative):
    """Subclass with `token="module:Name"`, which is stored in state, and declare fields with `arg` and `out`."""

    if TYPE_CHECKING:
        resource_name: str = _plain(kw_only=False)
        opts: pulumi.ResourceOptions | None = _plain(default=None)

    default_options: ClassVar[pulumi.ResourceOptions] = pulumi.ResourceOptions()

    timeout: Int = arg(SECONDS, "Seconds that one create, update or delete may take.", default=300)

    def __init_subclass__(cls, token: str | None = None) -> None:
        cls.type_token = token or getattr(cls, "type_token", ":")
        module, name = cls.type_token.split(":")
        super().__init_subclass__(module=module, name=name)
        cls.collect_fields()
        cls.__annotations__ = {}  # The SDK would check outputs against these, and knows nothing of `Arg`.
        help.document(cls)

    def __init__(self, resource_name: str, *, opts: pulumi.ResourceOptions | None = None, **given: Any) -> None:
        """The keyword arguments are listed in the class's help."""
        opts = pulumi.ResourceOptions.merge(self.default_options, opts)
        options.check_paths(self.subject(resource_name), opts)
        self._only_reads = opts.id is not None
        if self._only_reads:
            self._get(resource_name, opts, given)
            return
        props = self.inputs_from(resource_name, given | self._importing(resource_name, given, opts))
        props = self.inputs_under(opts, props)
        props = {name: secrecy.hiding_credentials(self.arguments[name], value) for name, value in props.items()}
        secret = [name for name, field in self.fields.items() if field.is_wholly_secret]
        opts = self._provided(resource_name, opts).merge(pulumi.ResourceOptions(additional_secret_outputs=secret))
        defaulted = [name for name, field in self.arguments.items() if field.default is RESOURCE_NAME]
        meta = {
            **self._introduction(resource_name, opts),
            "secret": inputs.secret_names(props),
            "defaulted": next((name for name in defaulted if given.get(name) is None), None),
            **options.for_provider(opts),
        }
        props = {name: secrecy.for_engine(self.fields[name], value, given.get(name)) for name, value in props.items()}
        all_props = {**dict.fromkeys(self.computed), **props, options.META: meta}
        super().__init__(Entry(), resource_name, all_props, options.for_engine(type(self), opts))
        self._preview_with_id(opts.import_)
        self.add_children(resource_name)

    @classmethod
    def get(
        cls,
        resource_name: str,
        id: pulumi.Input[str],
        opts: pulumi.ResourceOptions | None = None,
        **beside_id: pulumi.Input[str],
    ) -> Self:
        """Read an existing object in every run, and never change or delete it.

        Each field is the server's. One that the server never shows, such as a password, is None.
        """
        subject = cls.subject(resource_name)
        id = inputs.never_secret(subject, "id", inputs.parse_input(subject, "id", _ID, "" if id is None else id))
        construct: Any = cls
        opts = pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(id=id))
        found: Self = construct(resource_name, opts=opts, **beside_id)
        return found

    def _get(self, resource_name: str, opts: pulumi.ResourceOptions, given: Json) -> None:
        subject, given = self.subject(resource_name), {name: each for name, each in given.items() if each is not None}
        if "adopt" not in self.arguments:
            raise InputError(f"{subject}: it is no object that could be read by id; declare it instead.")
        if extra := sorted(given.keys() - set(self.beside_id)):
            raise InputError(f"{subject}: `get` only reads, so leave out `{extra[0]}`; or manage it with `import_`.")
        for name in self.beside_id:
            if self.arguments[name].required and name not in given:
                raise InputError(f"{subject}: `get` needs `{name}=` too, which the id does not tell.")
        props = {name: inputs.parse_input(subject, name, self.arguments[name].format, given[name]) for name in given}
        meta = {**self._introduction(resource_name, opts), "secret": [], "get": True}
        all_props = {**dict.fromkeys([*self.fields, options.STATE]), **props, options.META: meta}
        super().__init__(Entry(), resource_name, all_props, self._provided(resource_name, opts))
        self._preview_with_id(opts.id)
        for name in self.fields:  # A preview would call unknown what the server never shows.
            known = inputs.known_or(vars(self)[name], None, once_known=vars(self)[options.STATE])
            vars(self)[name] = pulumi.Output.from_input(known)
        self.add_children(resource_name)

    def _preview_with_id(self, id_: pulumi.Input[str] | None) -> None:
        """The id of an object that exists may be unknown to Pulumi, and all that uses it would preview as changed."""
        if id_ and pulumi.runtime.is_dry_run():
            vars(self)["id"] = pulumi.Output.all(self.urn, id_).apply(lambda both: both[1])

    @classmethod
    def _provided(cls, resource_name: str, opts: pulumi.ResourceOptions) -> pulumi.ResourceOptions:
        provider = None if options.provider_in(opts) else cls.default_provider(resource_name)
        return opts.merge(pulumi.ResourceOptions(provider=provider))

    @classmethod
    def _introduction(cls, resource_name: str, opts: pulumi.ResourceOptions) -> Json:
        urn = pulumi.create_urn(resource_name, f"{options.PACKAGE}:{cls._resource_type_name}", opts.parent)
        # As an Output the URN would depend on the parent, and so on every sibling, even those that wait for us.
        return {"kind": cls.type_token, "urn": asyncio.ensure_future(urn.future())}

    @classmethod
    def _importing(cls, resource_name: str, given: Json, opts: pulumi.ResourceOptions) -> Json:
        if not opts.import_:
            return {}
        if "adopt" not in cls.arguments:
            raise InputError(f"{cls.subject(resource_name)}: it cannot be taken over; leave out `import_`.")
        if given.get("adopt") is True:
            raise InputError(f"{cls.subject(resource_name)}: `import_` owns and `adopt=True` borrows; give one.")
        return {"adopt": OWN}

    @classmethod
    def inputs_from(cls, resource_name: str, given: Mapping[str, Any]) -> Json:
        """The checked arguments as Pulumi stores them, defaults filled in."""
        subject = cls.subject(resource_name)
        for name in given:
            if name not in cls.arguments:
                raise InputError(f"{subject}: there is no argument `{name}`; {suggestion(name, cls.arguments)}")
        parsers = {name: functools.partial(cls._parse, resource_name, field) for name, field in cls.arguments.items()}
        parsed = {name: parser(inputs.known_part(given.get(name))) for name, parser in parsers.items()}
        cls.check(resource_name, {name: _for_validation(value) for name, value in parsed.items() if value is not None})
        for name in [name for name, value in given.items() if inputs.is_deferred(value)]:
            parsed[name] = inputs.once_resolved(given[name], parsers[name])
        return {name: _to_state(cls.arguments[name], value) for name, value in parsed.items() if value is not None}

    @classmethod
    def _parse(cls, resource_name: str, field: Field, value: Any) -> Any:
        subject = cls.subject(resource_name)
        if value is None and field.default is RESOURCE_NAME:
            return inputs.parse(f"{subject} (pass `{field.name}=`)", field.name, field.format, resource_name)
        if value is None and not field.required:
            value = field.default
        return inputs.parse(subject, field.name, field.format, value)

    @classmethod
    def inputs_under(cls, opts: pulumi.ResourceOptions, props: Json) -> Json:
        """For inputs that derive from one that the options may ignore."""
        return props

    @classmethod
    def default_provider(cls, resource_name: str) -> pulumi.ProviderResource | None:
        """The provider of a resource that was given none."""
        return None

    def add_children(self, resource_name: str) -> None:
        """Register the children that keep some outputs known in an update. After `get`, only when used."""


def _for_validation(value: Any) -> Any:
    """A mapping keeps its keys. Any other value that is unknown in part is unknown as a whole."""
    if isinstance(value, dict):
        return {key: UNKNOWN if holds_unknown(item) else item for key, item in value.items()}
    return UNKNOWN if holds_unknown(value) else value


def _to_state(field: Field, value: Any) -> Any:
    if isinstance(value, pulumi.Output):
        return value.apply(lambda known: _to_state(field, known))
    return None if value is None else field.format.to_state(value)


class _Adopt(Format):
    empty = False

    def parse(self, value: Any) -> bool | str:
        try:
            return OWN if str(value).strip().lower() == OWN else FLAG.parse(value)
        except Invalid:
            raise Invalid(f'must be true, false or "{OWN}".') from None


class Adoptable(Resource):
    adopt: Arg[bool | Literal["own"], bool | str] = arg(
        _Adopt(),
        'For an object that exists: true borrows it, so a delete releases it; `"own"` takes it over.',
        default=False,
        diff=False,
    )


class Lookup(Resource):
    """It only reads, since a dynamic provider has no functions to invoke. Give every argument `replaces=True`."""

    timeout: Int = arg(SECONDS, "Seconds to wait for the server.", default=300, diff=False)


class StateOnly(Resource):
    timeout: Int = arg(SECONDS, "Unused.", default=300, diff=False)


class SelfConnecting(Resource):
    """It leaves owner marks, but has no provider instance whose id could tell its stack from a namesake."""

    lineage: Str = arg(TEXT, "Random text that lasts as long as the stack.", default=None, diff=False)
