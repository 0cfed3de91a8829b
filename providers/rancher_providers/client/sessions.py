"""A provider instance's connection: shared by its operations, and signed in by password when a token fails."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from ..errors import ApiError, InputError, NotFound, RancherError, TimedOut, Unauthorized, Unavailable, WouldWrite
from ..lifecycle.caching import cached
from ..lifecycle.shared_polls import Poll, SharedList
from ..lifecycle.waiting import Grace, Waiter
from ..schema.trees import Json
from . import environment, http
from .recent import RecentReadings

if TYPE_CHECKING:
    from requests import Response

    from .transport import Client

T = TypeVar("T")

WEBHOOK_SECONDS = 15
"""How long the webhook may answer with an error before that counts as a refusal."""
IN_ENVIRONMENT = "environment"
"""What a provider stores as `credentials`, in place of a token that each run brings."""
_LOGOUT_SECONDS = 10
_LONGEST_POLLED_LIST = 200


@dataclass(frozen=True)
class Settings:
    url: str
    ca_certs: str = ""
    insecure: bool = False
    token: str = field(default="", repr=False)
    username: str = ""
    passwords: tuple[str, ...] = field(default=(), repr=False)
    """Tried in order."""
    may_be_new: bool = False
    """Whether one of them is a first boot's."""
    token_in_environment: bool = False

    @classmethod
    def from_config(cls, config: Callable[[str], Any]) -> "Settings":
        keys = ("url", "ca_certs", "insecure", "token", "username", "password", "initial_password", "credentials")
        return cls.from_args({key: config(f"rancher:{key}") for key in keys})

    @classmethod
    def from_args(cls, args: Json, *more_passwords: str | None) -> "Settings":
        passwords = (args.get("password"), *more_passwords, args.get("initial_password"))
        return cls(
            url=args["url"],
            ca_certs=args.get("ca_certs") or "",
            insecure=args.get("insecure") in (True, "true"),
            token=args.get("token") or "",
            username=args.get("username") or "",
            passwords=tuple(dict.fromkeys(password for password in passwords if password)),
            may_be_new=bool(args.get("initial_password")),
            token_in_environment=args.get("credentials") == IN_ENVIRONMENT,
        )


class Session:
    """Each generation of Rancher subclasses this with its way of signing in."""

    install_id_at: ClassVar[tuple[str, str]]
    """The path of an object, and its key that tells this installation from any other."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.url = settings.url
        self.cache: dict[object, Any] = {}
        """What kinds have learned that other resources in this run can reuse."""
        self.recent = RecentReadings()
        self.password_in_force: str | None = None
        self._token_works = bool(settings.token or settings.token_in_environment)
        self._login: str | None = None
        self._borrowers = 0
        self._fetching: dict[object, threading.Lock] = {}
        self._lock = threading.RLock()

    @cached
    def token(self) -> str:
        return environment.token_for(self.url) if self.settings.token_in_environment else self.settings.token

    def token_header(self, token: str) -> str:
        raise NotImplementedError

    def log_in(self, waiter: Waiter, password: str) -> str | None:
        """The Authorization header of a new login, or None if the password is refused."""
        raise NotImplementedError

    def log_out(self, waiter: Waiter, authorization: str) -> None:
        raise NotImplementedError

    def await_first_boot(self, waiter: Waiter) -> None:
        """After every password was refused: raise `NotYet` if that may be because the server is still starting."""

    def check_generation(self, response: "Response") -> None:
        """Raise `InputError` if the other generation of Rancher answered."""
        raise NotImplementedError

    def client(self, waiter: Waiter) -> "Client":
        from .transport import Client

        return self.remember(waiter, "client", lambda: Client(self.url, self.settings.ca_certs, self.settings.insecure))

    def install_id(self, waiter: Waiter) -> str:
        """Empty if these credentials may not read it."""
        target, key = self.install_id_at

        def fetch() -> str:
            try:
                return str(Api(self, waiter).json("GET", target).get(key) or "")
            except ApiError as error:
                if error.status not in (401, 403, 404):
                    raise
                return ""

        return self.remember(waiter, "install id", fetch)

    def remember(self, waiter: Waiter, key: object, fetch: Callable[[], T]) -> T:
        """Fetch once a run, however many operations ask at the same moment."""
        with self._fetching.setdefault(key, threading.Lock()):
            if key not in self.cache:
                waiter.sleep(0)  # After Ctrl-C, those in line must not each take a turn at a server that hangs.
                self.cache[key] = fetch()
            value: T = self.cache[key]
            return value

    @contextlib.contextmanager
    def borrowed(self, waiter: Waiter) -> Iterator[None]:
        """A provider is never told that the run is over, so the last operation in flight ends the login."""
        waiter.redact.add([self.token, self.token.partition(":")[2], self.settings.passwords])
        with self._lock:
            self._borrowers += 1
        try:
            yield
        finally:
            with self._lock:
                self._borrowers -= 1
                if self._borrowers == 0 and self._login:
                    login, self._login = self._login, None
                    brief = waiter.fresh(_LOGOUT_SECONDS)
                    with contextlib.suppress(RancherError):  # A login expires by itself.
                        brief.until(lambda: self.log_out(brief, login))

    def authorization(self, waiter: Waiter) -> str:
        if self._token_works:
            return self.token_header(self.token)
        with self._lock:
            self._login = self._login or waiter.until(lambda: self._try_passwords(waiter))
            waiter.redact.add(self._login.partition(" ")[2])
            return self._login

    def refused(self, waiter: Waiter, authorization: str) -> None:
        """Stop using credentials that got a 401, if there are others to try."""
        with self._lock:
            if authorization == self._login:
                self._login = None
            elif self._token_works and self.settings.passwords:
                self._token_works = False
                waiter.warn(
                    "The API token has expired or was revoked; using the password. "
                    "Give the provider a new token; a Bootstrap gets one from `pulumi up --refresh`."
                )

    def _try_passwords(self, waiter: Waiter) -> str:
        if not self.settings.passwords:
            raise Unauthorized(
                "The provider's credentials turned out empty; give it a token or a password.", status=401
            )
        for password in self.settings.passwords:
            waiter.sleep(0)  # As in `remember`.
            if login := waiter.until(functools.partial(self.log_in, waiter, password)):
                self.password_in_force = password
                return login
        self.await_first_boot(waiter)
        problem = f'{self.settings.url} refused the password of "{self.settings.username}"'
        raise Unauthorized(f"{problem}. {_NEW_CREDENTIALS}", status=401)


_NEW_CREDENTIALS = (
    "Give the provider (or its Bootstrap) credentials that work and run `pulumi up`: "
    "refresh and destroy use the ones that the last `up` stored."
)
_NEW_VARIABLES = f"It came from the environment; {environment.REMEDY}, to one that works."


class Api:
    """A session as one operation sees it: requests that retry within that operation's deadline."""

    def __init__(self, session: Session, waiter: Waiter, headers: Mapping[str, str] | None = None) -> None:
        self.session = session
        self.waiter = waiter
        self._headers = headers or {}
        self._webhook = Grace(waiter, WEBHOOK_SECONDS)

    def request(self, method: str, target: str, body: Any = None, **options: Any) -> "Response":
        """Retries whatever is safe to send again. A POST that may have been applied raises `LookAgain`."""
        return self.waiter.until(lambda: self.once(method, target, body, **options), again_on=Unavailable)

    def once(
        self,
        method: str,
        target: str,
        body: Any = None,
        *,
        params: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        authorization: str | None = None,
    ) -> "Response":
        """One attempt. `authorization` replaces the session's credentials; "" sends none."""

        def send(credentials: str) -> "Response":
            sent = {**self._headers, **(headers or {}), **({"Authorization": credentials} if credentials else {})}
            client = self.session.client(self.waiter)
            try:
                response = client.send(method, target, self.waiter, json=body, params=params, headers=sent)
            finally:
                if method in ("PUT", "PATCH", "DELETE"):
                    self.session.recent.note_write(target)
            self.session.check_generation(response)
            try:
                http.raise_for_status(response)
            except http.WebhookError as error:
                if not self._webhook.over():
                    raise
                raise ApiError(
                    f"{error}. Check the values; rancher-webhook's log has the reason.", status=500
                ) from None
            return response

        if authorization is not None:
            return send(authorization)
        if method != "GET" and not self.waiter.may_write:
            raise WouldWrite(f"it would send {method} {target.partition('?')[0]}")
        first = self.session.authorization(self.waiter)
        try:
            return send(first)
        except Unauthorized as error:
            self.session.refused(self.waiter, first)
            second = self.session.authorization(self.waiter)
            if second == first:
                remedy = _NEW_VARIABLES if self.session.settings.token_in_environment else _NEW_CREDENTIALS
                problem = f"The token is wrong, expired or revoked ({error}). {remedy}"
                raise Unauthorized(problem, status=401, body=error.body) from None
        return send(second)

    def json(self, method: str, target: str, body: Any = None, **options: Any) -> Json:
        return self.waiter.until(lambda: http.json_of(self.once(method, target, body, **options)), again_on=Unavailable)

    def remember(self, key: object, fetch: Callable[[], T]) -> T:
        return self.session.remember(self.waiter, key, fetch)

    def get(self, target: str, **options: Any) -> Json | None:
        """None when the API itself says that there is no such object."""
        try:
            return self.json("GET", target, **options)
        except NotFound:
            return None

    def get_recent(self, target: str) -> Json | None:
        """`get`, or what another operation got within the last second. Not for an object that we own or wait for."""
        return self.session.recent.get(target, lambda: self.get(target))

    def delete(self, target: str, **options: Any) -> Json:
        """The reply, which is empty if there was no such object or it is not a JSON object."""
        try:
            reply = self.request("DELETE", target, **options)
        except NotFound:
            return {}
        with contextlib.suppress(InputError, Unavailable):
            return http.json_of(reply)
        return {}

    def list(self, target: str, filters: Mapping[str, str] | None = None, **options: Any) -> list[Json]:
        """Every page of a collection. Servers ignore filters they do not know, so check the results."""
        page = self._page(target, params=filters or None, **options)
        items = list(page.get("data") or [])
        while link := (page.get("pagination") or {}).get("next"):
            self.waiter.sleep(0)
            if self.waiter.remaining == 0:  # A proxy that drops the query serves the first page for ever.
                raise TimedOut(f"Gave up after {self.waiter.seconds:g} s waiting for the last page of {target}.")
            page = self._page(http.local_part(link), **options)
            items.extend(page.get("data") or [])
        return items

    def poll(self, target: str, id_: str, filters: Mapping[str, str] | None = None) -> Poll:
        """A wait for one object of a collection. The waits that overlap share their requests."""
        params = {**(filters or {}), "limit": str(_LONGEST_POLLED_LIST)}

        def listed() -> dict[str, Json] | None:
            page = self._page_once(target, params=params)
            is_whole = not (page.get("pagination") or {}).get("next")
            return {each["id"]: each for each in page.get("data") or []} if is_whole else None

        return Poll(self.waiter, self.remember(("shared list", target, *params.items()), SharedList), listed, id_)

    def _page(self, target: str, **options: Any) -> Json:
        return self.waiter.until(lambda: self._page_once(target, **options), again_on=Unavailable)

    def _page_once(self, target: str, **options: Any) -> Json:
        response = self.once("GET", target, **options)
        page = http.json_of(response, of_the_api=False)
        if not isinstance(page.get("data"), list) and page.get("type") != "collection":
            raise http.not_from_the_api(response)
        return page
