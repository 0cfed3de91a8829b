import contextlib

import pytest

from rancher_providers.lifecycle.waiting import Console
from tests.support.hosts import hosts


@pytest.fixture
def new_hosts():
    with contextlib.ExitStack() as stack:
        yield lambda count, **options: stack.enter_context(hosts(count, **options))


@pytest.fixture
def warnings(monkeypatch):
    """What the provider would print as warnings."""
    seen = []
    monkeypatch.setattr(Console, "warn", lambda _, _urn, text: seen.append(text))
    return seen
