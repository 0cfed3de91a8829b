"""Errors as `/v2-beta` words them."""

import uuid
from http import HTTPStatus

from rancher_sim.web import Response


class ApiError(Exception):
    def __init__(
        self, status: int, code: str = "", message: str | None = None, *, detail: str | None = None, field: str = ""
    ) -> None:
        if not code:
            code = message = "Method not allowed" if status == 405 else HTTPStatus(status).phrase
        super().__init__(code)
        self.status, self.code, self.message, self.detail, self.field = status, code, message, detail, field

    def response(self) -> Response:
        body = {
            "id": str(uuid.uuid4()),
            "type": "error",
            "links": {},
            "actions": {},
            "status": self.status,
            "code": self.code,
            "message": self.message,
            "detail": self.detail,
        }
        response = Response.json({**body, "fieldName": self.field} if self.field else body, self.status)
        if self.status == 401:
            response.headers["WWW-Authenticate"] = 'Basic realm="Enter API access key and secret key"'
        return response


def invalid(code: str, field: str, message: str | None = None) -> ApiError:
    """A validation error. Most have no message."""
    return ApiError(422, code, message, field=field)
