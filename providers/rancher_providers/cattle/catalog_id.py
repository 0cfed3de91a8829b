"""The ways to name a template, or one version of it."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from ..schema.addresses import Trimmed
from ..schema.formats import Invalid
from ..schema.versions import is_older

INFRA = "infra"

_PART = r"[^\s:/*]+"
# The prefix is the one of a stack's `externalId`; Terraform wrote the longer form.
_ID = re.compile(rf"(?:(?:system-)?catalog://)?({_PART})(?::(?:({_PART})\*)?|(/))({_PART})(?::({_PART}))?")


@dataclass(frozen=True)
class CatalogId:
    catalog: str
    base: str | None
    """`infra`, or empty for a user template. None in the CLI's `library/nfs` form, which does not say."""
    folder: str
    version: str = ""
    """A revision if it is all digits, else a version string. Empty leaves the choice open."""

    @classmethod
    def parse(cls, text: str | None) -> Self | None:
        if not (match := _ID.fullmatch(text or "")):
            return None
        catalog, base, slash, folder, version = match.groups()
        return cls(catalog, None if slash else base or "", folder, version or "")

    @property
    def template(self) -> Self:
        return replace(self, version="")

    def may_be_like(self, other: Self) -> bool:
        """Whether both can name the same template, though perhaps in different catalogs."""
        return self.folder == other.folder and (self.base == other.base or None in (self.base, other.base))

    def admits(self, installed: Self, version: str) -> bool:
        """Whether this id is content with that revision, whose version string is `version`."""
        is_same_template = self.catalog == installed.catalog and self.may_be_like(installed)
        return is_same_template and self.version in ("", installed.version, version)

    def __str__(self) -> str:
        separator = "/" if self.base is None else f":{self.base}*" if self.base else ":"
        return f"{self.catalog}{separator}{self.folder}{':' if self.version else ''}{self.version}"


class _CatalogIdFormat(Trimmed):
    def parse(self, value: Any) -> str:
        if parsed := CatalogId.parse(super().parse(value)):
            return str(parsed)
        raise Invalid("must look like `library:infra*nfs`, `library:infra*nfs:5` or `library/nfs:0.5.0`.")

    def is_less(self, new: Any, old: Any) -> bool:
        left, right = CatalogId.parse(new), CatalogId.parse(old)
        return bool(left and right and is_older(left.version, right.version))


CATALOG_ID = _CatalogIdFormat()
