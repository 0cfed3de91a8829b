"""No code in the manual is left unchecked."""

import re

import pytest

from tests.docs.pages import BLOCKS, FENCE, PAGES

OUTPUT = [("README.md", "diff"), ("docs/previews.md", "diff"), ("docs/performance.md", "json")]
"""test_previews.py and test_figures.py take these."""


def is_checked(block):
    """The other tests take every block of these languages, on whatever page."""
    return block.language in ("python", "sh", "console", "yaml") or (block.page, block.language) in OUTPUT


def test_every_block_is_of_a_sort_that_a_test_takes():
    assert [str(block) for block in BLOCKS if not is_checked(block)] == []


@pytest.mark.parametrize("page", PAGES)
def test_no_code_is_outside_a_closed_fence(page):
    assert re.findall(r"```|~~~|<pre|\n\n {4,}\S.*", FENCE.sub("fence", PAGES[page])) == []
