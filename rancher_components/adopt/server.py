"""A connection that can only read, to whichever generation of Rancher answers."""

from urllib.parse import urljoin

from rancher_providers.cattle.session import CattleSession
from rancher_providers.client.environment import REMEDY
from rancher_providers.client.sessions import Api, Session, Settings
from rancher_providers.client.transport import Client
from rancher_providers.errors import InputError, Unauthorized, Unavailable
from rancher_providers.lifecycle.waiting import Waiter
from rancher_providers.rancher2.api.session import Rancher2Session


class Server:
    def __init__(self, settings: Settings, timeout: float) -> None:
        self.timeout = timeout
        self.family = _family(settings, timeout)
        self.session: Session = (Rancher2Session if self.family == "rancher" else CattleSession)(settings)
        self._check_credentials()

    def api(self) -> Api:
        """With a deadline of its own, so that one slow cluster does not use up the time of the next."""
        waiter = Waiter(self.timeout)
        waiter.may_write = False
        return Api(self.session, waiter)

    def _check_credentials(self) -> None:
        settings = self.session.settings
        missing = InputError(f"{settings.url} needs an API key; {REMEDY}.")
        if self.family == "rancher" and not settings.token:
            raise missing
        try:
            self.api().request("GET", "/v3/" if self.family == "rancher" else "/v2-beta")
        except Unauthorized:
            refused = InputError(f"{settings.url} refused the API key: it is wrong, expired or revoked; {REMEDY}.")
            raise (refused if settings.token else missing) from None


def _family(settings: Settings, timeout: float) -> str:
    """Each generation gives itself away in a header, even to a stranger; so no key is sent to anything else."""
    client = Client(settings.url, settings.ca_certs, settings.insecure)
    for root in ("/v3/", "/v2-beta"):
        try:
            response = client.send("GET", root, Waiter(timeout))
        except Unavailable as error:
            raise InputError(f"Could not get {error}; check --url.") from None
        except InputError as error:
            problem = str(error).rpartition("; ")[0]
            raise InputError(f"{problem}; pass its CA with --ca-file, or --insecure to skip the check.") from None
        if "X-API-Cattle-Auth" in response.headers:
            return "rancher"
        if response.headers.get("X-Rancher-Version", "").startswith("v1."):
            return "cattle"
        if response.is_redirect:
            where = urljoin(response.url, response.headers["Location"]).partition("?")[0]
            raise InputError(f"{settings.url} redirects to {where}; pass Rancher's own address as --url.")
    raise InputError(f"{settings.url} answers {response.status_code}, but not as Rancher 2 or 1.6 does; check --url.")
