"""The stages of a start. `/ping` answers early, and whatever is made too soon is hollow, with no error."""

from ..client.sessions import Api
from ..errors import NotFound, NotYet
from .scope import rows


def require_catalog(server: Api) -> None:
    if not server.list("/v1-catalog/templates"):
        raise NotYet("the catalog to load (Rancher clones the repositories in its setting `catalog.url`)")


def require_environment_templates(server: Api) -> None:
    if not rows(server, "projecttemplates", name="Cattle"):
        raise NotYet("Rancher to load its environment templates")


def require_executor(server: Api) -> None:
    def check() -> None:
        try:
            if not rows(server, "externalhandlers", name="rancher-compose-executor", state="active"):
                raise NotYet("Rancher's compose executor to start")
        except NotFound:
            pass  # Only an admin may look.

    server.remember("executor", check)
