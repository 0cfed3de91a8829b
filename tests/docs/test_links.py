"""Links and file names in the manual lead somewhere, and so do the manual's paths in the source."""

import os
import re
import subprocess

import pytest

from tests.docs.pages import FENCE, PAGES
from tests.support.pulumi_cli import ROOT

PROSE = {page: FENCE.sub("", text) for page, text in PAGES.items()}


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", PROSE[page])
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each relative link, as a path from the root and an anchor."""
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PROSE[page]):
        yield os.path.relpath((ROOT / page).parent / target, ROOT) if target else page, anchor


def leads_somewhere(path, anchor):
    return (ROOT / path).exists() and (not anchor or anchor in anchors(path))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    assert [link for link in links(page) if not leads_somewhere(*link)] == []


def test_the_readme_links_to_every_page():
    assert PAGES.keys() - {path for path, _ in links("README.md")} <= {"README.md"}


@pytest.mark.parametrize("page", [page for page in PAGES if "internals/" in page or page == "CONTRIBUTING.md"])
def test_the_source_files_that_a_page_names_exist(page):
    named = re.findall(r"`(\w[\w/]*/(?:\w+\.py)?)`", PROSE[page])
    homes = [ROOT, ROOT / "rancher_components", ROOT / "providers" / "rancher_providers"]
    assert [path for path in named if not any((home / path).exists() for home in homes)] == []


def test_the_pages_that_the_source_names_exist():
    search = ["git", "grep", "--untracked", "-Iho", "-E", r"\bdocs/[a-z0-9./-]+\.md(#[a-z0-9-]+)?", "--", ":!*.md"]
    named = set(subprocess.check_output(search, cwd=ROOT, text=True).split())
    assert "docs/configuration.md" in named
    assert [name for name in named if not leads_somewhere(*name.partition("#")[::2])] == []
