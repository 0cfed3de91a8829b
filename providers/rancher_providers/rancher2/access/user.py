"""Local users."""

from ...errors import ApiError, InputError
from ...lifecycle import ownership
from ...lifecycle.edits import Edit
from ...schema.addresses import Trimmed
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG, TEXTS, Text
from ...schema.trees import Json
from ...sdk.fields import Bool, Out, Str, arg, out
from ..api.formats import NORMAN_TEXT
from ..api.norman import NormanKind, NormanObject

_USERNAME = Trimmed(r".+", "a username that is not blank")
# Rancher trims a password when it makes a user, and not when that user signs in.
_PASSWORD = Text(r"\S(.*\S)?", "one line with no white space at either end (a file's last newline counts)")
_NO_PASSWORD = "`password` is required, unless `adopt` takes over a user who exists."


class User(NormanObject, token="rancher:User"):
    """A local user, with no permissions until a RoleBinding gives some. Destroy also deletes their tokens."""

    name: Str = arg(_USERNAME, "The username.", default=RESOURCE_NAME, wire="username", replaces=True)
    password: Str = arg(_PASSWORD, "Set at first and when edited; the user may change it.", default=None, secret=True)
    display_name: Str = arg(Trimmed(), "The name that the UI shows.", default=None, wire="name")
    description: Str = arg(NORMAN_TEXT, "Free text.", default=None, wire="description")
    enabled: Bool = arg(
        FLAG, "False blocks logins and tokens. Left out, a block by hand stands.", default=None, wire="enabled"
    )
    must_change_password: Bool = arg(
        FLAG, "Have the UI ask for a new password each time `password` is set.", default=None, wire="mustChangePassword"
    )
    principal_ids: Out[list[str]] = out("`local://<id>`, and any external identities.", TEXTS, wire="principalIds")

    @classmethod
    def validate(cls, args: Json) -> None:
        if "password" not in args and not args.get("adopt"):
            raise InputError(_NO_PASSWORD)


class _User(NormanKind, resource=User):
    collection = "users"
    identity = ("username",)

    def body(self) -> Json:
        return super().body() | {"password": self.declared.get("password")}

    def create(self) -> Json:
        if not self.declared.get("password"):
            raise InputError(_NO_PASSWORD)
        try:
            return super().create()
        except ApiError as error:
            # Rancher stores the password after the user, so a retried request can meet our own half-made one.
            namesakes = self.find() if error.code == "NotUnique" else []
            if not namesakes or self.mark_of(namesakes[0]) != self.op.mark:
                raise
            return self.put(namesakes[0], self._set_password(namesakes[0]))

    def update(self, live: Json, edit: Edit) -> Json:
        patch = edit.patch()
        if "enabled" in patch:  # Dropping `enabled=False` lifts the block.
            patch["enabled"] = patch["enabled"] is not False
        if "password" in edit.names and edit.after.get("password"):
            patch |= self._set_password(live)
        return self.put(live, patch) if patch else live

    def delete(self, live: Json) -> None:
        ids = (live["id"], f"local://{live['id']}")
        ownership.refuse_while_needed(self.op, lambda args: args.get("user_id") in ids)
        super().delete(live)

    def _set_password(self, live: Json) -> Json:
        """A PUT would ignore it. The action clears `mustChangePassword`, so this gives the patch that puts it back."""
        self.api.request(
            "POST", f"{self.url(live['id'])}?action=setpassword", {"newPassword": self.declared["password"]}
        )
        return {"mustChangePassword": True} if self.declared.get("must_change_password") else {}

    def observe(self, live: Json) -> Json:
        observed = super().observe(live)
        del observed["must_change_password"]  # It clears when the user complies, which is no drift.
        own = f"local://{live['id']}"  # A controller adds it a moment after the user is made.
        return observed | {"principal_ids": list(dict.fromkeys([*(live.get("principalIds") or []), own]))}
