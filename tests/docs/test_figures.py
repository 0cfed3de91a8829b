"""The JSON in docs/performance.md has the benchmark's keys, and the README's headline figures come from it."""

import json

from tests.docs.pages import PAGES, blocks
from tests.unit.test_benchmarks import compared

(FIGURES,) = map(json.loads, blocks("docs/performance.md", "json"))


def test_the_figures_are_those_that_the_benchmark_prints():
    assert FIGURES.keys() == compared()[1].keys()


def test_the_readme_repeats_the_current_ones():
    up, destroy = FIGURES["up_vs_terraform"], FIGURES["destroy_vs_terraform"]
    headline = f"go up in {up:.2f} of the Terraform provider's time and come down in {destroy:.2f}"
    assert headline in " ".join(PAGES["README.md"].split())
