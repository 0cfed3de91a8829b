"""Terraform states written out by the tests, for what the real provider cannot be made to do."""

import json


def block(address, *instances, alias=""):
    """`address` has no key. Each instance is its attributes, or a pair of its key and those."""
    *module, type_, name = address.rsplit(".", 2)
    keyed = [each if isinstance(each, tuple) else (None, each) for each in instances]
    return {
        **({"module": module[0]} if module else {}),
        "mode": "managed",
        "type": type_,
        "name": name,
        "provider": f'provider["registry.terraform.io/rancher/{type_.partition("_")[0]}"]{alias}',
        "instances": [{**({} if key is None else {"index_key": key}), "attributes": each} for key, each in keyed],
    }


def state(*blocks):
    return json.dumps({"version": 4, "serial": 1, "outputs": {}, "resources": blocks}).encode()
