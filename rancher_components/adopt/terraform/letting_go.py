"""The file that makes Terraform forget what was taken, and destroy none of it."""

import shlex
from collections import defaultdict

from ..expressions import printable
from .state_file import Managed

FILE = "removed.tf"

_HEAD = """\
# After the first `pulumi up`: move this file to Terraform's root module, delete the
# `resource` blocks that it names, and apply. The plan must show nothing to destroy.
# It needs Terraform 1.7 or OpenTofu 1.10.
"""
_PARTLY = """
# Only part of {block} was taken, and a `removed` block cannot name
# one instance. Take these out of its `count` or `for_each`, and before any apply, run:
"""


def text(instances: list[Managed]) -> str:
    blocks = defaultdict(list)
    for each in instances:
        blocks[each.block].append(each)
    parts = [_HEAD]
    for block, members in blocks.items():
        taken = [each for each in members if not each.why_left]
        if len(taken) == len(members):
            parts.append(f"\nremoved {{\n  from = {block}\n  lifecycle {{\n    destroy = false\n  }}\n}}\n")
        elif taken:
            parts.append(_PARTLY.format(block=block))
            parts += [f"#   terraform state rm {printable(shlex.quote(each.address))}\n" for each in taken]
    return "".join(parts)


def is_partial(instances: list[Managed]) -> bool:
    """Whether some block was taken only in part."""
    taken = {each.block for each in instances if not each.why_left}
    return any(each.block in taken for each in instances if each.why_left)
