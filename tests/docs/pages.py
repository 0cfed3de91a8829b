"""Reads the manual's pages and their fenced blocks."""

import re
import textwrap
from dataclasses import dataclass

from tests.support.pulumi_cli import ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text() for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
}
MANUAL = [page for page in PAGES if not re.match("CHANGELOG|docs/(reference|performance)", page)]
FENCE = re.compile(r"^ *(```+|~~~+)(.*)\n((?s:.*?))^ *\1$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    """The number of its first line of code."""
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


BLOCKS = [
    Block(page, text.count("\n", 0, found.start(3)) + 1, found[2], textwrap.dedent(found[3]))
    for page, text in PAGES.items()
    for found in FENCE.finditer(text)
]


def blocks(page, language):
    return [block.text for block in BLOCKS if (block.page, block.language) == (page, language)]


def program(page):
    """A page's Python blocks as one file, in which each line has the number that it has on the page."""
    text = ""
    for block in BLOCKS:
        if (block.page, block.language) == (page, "python"):
            text += "\n" * (block.line - 1 - text.count("\n")) + block.text
    return text


PYTHON_PAGES = [page for page in PAGES if blocks(page, "python")]
