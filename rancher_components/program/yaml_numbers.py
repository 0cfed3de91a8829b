"""Which numbers reach a program spelt as they were typed. `12.10` arrives as 12.1, and `0755` as 493."""

import re
from decimal import Decimal

# What Pulumi's YAML parser takes for a number, once it has dropped every underscore.
_NUMBER = r"[-+]?(0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?)"
_WHOLE = r"0|-?[1-9][0-9]{0,18}"
# The second form is how `pulumi config set` writes a very small or large fraction back to the file.
_FRACTION = r"-?(0|[1-9][0-9]*)\.[0-9]*[1-9]|-?[1-9](\.[0-9]*[1-9])?e[-+][0-9]+"


def is_respelt(text: str) -> bool:
    """Whether `text`, without quotes, is a number that would arrive with other digits."""
    if text.startswith("_") or not re.fullmatch(_NUMBER, text.replace("_", "")):
        return False
    if re.fullmatch(_WHOLE, text):
        return not -(2**63) <= int(text) < 2**63
    if re.fullmatch(_FRACTION, text):
        number = float(text)
        return number.is_integer() or Decimal(repr(number)) != Decimal(text)
    return True
