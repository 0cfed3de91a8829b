import pytest
from hypothesis import settings

from rancher_sim.fixtures import cattle_sim, rancher_sim  # noqa: F401
from tests.support.pulumi_cli import Stack

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture
def new_stack(tmp_path):
    """`new_stack(program, **params)` gives a `Stack` in a folder of its own."""
    return lambda program, name="test", **options: Stack(tmp_path / name, program, name=name, **options)
