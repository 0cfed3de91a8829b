import pytest

from tests.program.mocks import Program


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RANCHER_URL", raising=False)
    return Program(tmp_path, monkeypatch)
