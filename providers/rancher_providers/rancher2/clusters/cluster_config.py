"""The documents that a `Cluster` hands to its nodes: `config.yaml`, and the values of the built-in charts."""

from typing import Annotated, Any, TypedDict

from ...schema.documents import PartialDocument
from ...schema.formats import Format, Invalid, Key, ListOf
from ...schema.node_config import NodeConfig
from ...schema.trees import Json, holds_unknown
from ...schema.typed_dicts import record_of
from ...sdk.fields import (
    Maybe,
    MaybeDoc,
)
from ..api.selectors import LabelSelector

API_SERVER_ARGUMENTS = "kube-apiserver-arg"


class _Config(NodeConfig, PartialDocument):
    def parse(self, value: Any) -> Json:
        """Rancher leaves a number out of the nodes' file without a word, so it goes as text."""
        config = super().parse(value)
        return {key: str(item) if type(item) in (int, float) else item for key, item in config.items()}


class _ApiServerArguments(ListOf):
    """The webhook adds one for the pod security template, and may reorder the others."""

    def is_foreign(self, key: Key) -> bool:
        return str(key).endswith("/rancher-psact.yaml")

    def is_shared(self, value: Any) -> bool:
        return True


class _GlobalConfig(_Config):
    def parse(self, value: Any) -> Json:
        config = super().parse(value)
        if "cni" in config:
            raise Invalid("must not hold `cni`; pass that as `cni=`, so that a change of it is caught in the preview.")
        if isinstance(config.get(API_SERVER_ARGUMENTS), str):  # The webhook would make it a list.
            config[API_SERVER_ARGUMENTS] = [config[API_SERVER_ARGUMENTS]]
        return config

    def to_wire(self, value: Any) -> Json:
        return {key: item for key, item in value.items() if item is not None}

    def member(self, key: Key) -> Format:
        return _ApiServerArguments(Format(), ordered=False) if key == API_SERVER_ARGUMENTS else super().member(key)


_CONFIG = _Config()


class SelectorConfig(TypedDict, total=False):
    """Keys of `config.yaml` for some of a cluster's nodes."""

    machine_label_selector: Maybe[LabelSelector]
    """Which machines; all if left out."""
    config: Annotated[MaybeDoc, _CONFIG]
    """The keys."""


SELECTOR_ENTRY = record_of(SelectorConfig)


class _SelectorEntry(PartialDocument):
    """Stored in Rancher's spelling. Rancher would drop any other key, and so apply the config to every node or none."""

    loader = _Config.loader
    record = SELECTOR_ENTRY

    def parse(self, value: Any) -> Json:
        checked = SELECTOR_ENTRY.parse(super().parse(value))
        return checked if holds_unknown(checked) else SELECTOR_ENTRY.to_wire(checked)

    def holds_credential(self, value: Any) -> bool:
        return isinstance(config := value.get("config"), dict) and _CONFIG.holds_credential(config)


class _ChartValues(PartialDocument):
    def is_write_only(self, declared: Any) -> bool:
        return False  # To Helm a null is a value, which removes one of the chart's defaults.


GLOBAL_CONFIG = _GlobalConfig()
SELECTOR_CONFIG = ListOf(_SelectorEntry())
CHART_VALUES = _ChartValues()
