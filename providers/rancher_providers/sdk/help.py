"""What `help()` and notebooks show of a resource."""

import inspect
from collections.abc import Mapping

from ..schema.fields import Field


def signature(arguments: Mapping[str, Field]) -> inspect.Signature:
    """In place of `**given`."""
    parameter = inspect.Parameter
    keywords = [
        parameter(name, parameter.KEYWORD_ONLY, default=parameter.empty if field.required else None)
        for name, field in arguments.items()
        if not name.startswith("_")
    ]
    first = parameter("resource_name", parameter.POSITIONAL_OR_KEYWORD)
    return inspect.Signature([first, *keywords, parameter("opts", parameter.KEYWORD_ONLY, default=None)])
