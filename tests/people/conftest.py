from tests.rancher2.conftest import admin, provider, sim, warnings  # noqa: F401
