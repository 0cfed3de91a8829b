"""The `config.yaml` of RKE2 and K3s. Each key is a flag, and each value reaches it as text."""

import re
from typing import Any

from .documents import Document
from .formats import Format, Invalid, parse_part
from .go_yaml import FlagLoader
from .trees import Json

_MODE_KEY = "write-kubeconfig-mode"
_CREDENTIAL_KEY = re.compile(r"cloud-provider-config|vpn-auth|(.*-)?(token|secret-key)")
_CREDENTIAL_ITEM = re.compile(r"([\w-]*[-_])?(token|secret|password|secret[-_](access[-_])?key)=.", re.IGNORECASE)
"""The start of an item of `kube-apiserver-arg`, `etcd-extra-env` and the like."""


class _FileMode(Format):
    """The flag reads its digits as octal, so the number 416, which `0o640` is, would mean the mode 0416."""

    def parse(self, value: Any) -> Any:
        if isinstance(value, str):
            value = re.sub(r"^0o", "0", value.strip())
        if re.fullmatch(r"0?[0-7]{3,4}|" if isinstance(value, str) else r"[67][0-7]{2}", str(value)):
            return value  # A number from 600 up is beyond 0o777, so it was typed as the mode's own digits.
        raise Invalid('must be a file mode in quotes, such as "0640"; as a number it would mean another mode.')


class NodeConfig(Document):
    loader = FlagLoader

    def parse(self, value: Any) -> Json:
        config = super().parse(value)
        for key, item in config.items():
            if any(isinstance(part, dict | list) for part in (item if isinstance(item, list) else [item])):
                raise Invalid(f'must give `{key}` as one value or a list, such as ["name=value"].')
        if config.get(_MODE_KEY) is not None:
            config[_MODE_KEY] = parse_part(_FileMode(), config[_MODE_KEY], _MODE_KEY)
        return config

    def holds_credential(self, value: Any) -> bool:
        return any(_is_credential(key, item) for key, item in value.items())

    def same(self, left: Any, right: Any) -> bool:
        """A number that is on the server is not rewritten as text, which would reconfigure the nodes."""
        is_respelt = {type(left), type(right)} in ({int, str}, {float, str})
        return str(left) == str(right) if is_respelt else super().same(left, right)


def _is_credential(key: str, value: Any) -> bool:
    """`secret://` names a Secret in which Rancher holds the value."""
    if _CREDENTIAL_KEY.fullmatch(key):
        return bool(value) and not str(value).startswith("secret://")
    items = value if isinstance(value, list) else [value]
    return key.endswith(("-arg", "-extra-env")) and any(_CREDENTIAL_ITEM.match(str(item)) for item in items)
