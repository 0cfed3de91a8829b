"""One error, and the several shapes in which Rancher's APIs report it."""

from __future__ import annotations

import json

from rancher_sim.web import Json, Request, Response

_QUOTED_BYTES = 2048


class ApiError(Exception):
    def __init__(self, status: int, code: str, message: str = "", field: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.message, self.field = status, code, message, field
        self.details: Json = {}

    def as_norman(self) -> Response:
        field = {"fieldName": self.field} if self.field else {}
        return Response.json({"baseType": "error", **self._summary(), **field}, self.status)

    def as_steve(self) -> Response:
        return Response.json({"links": {}, **self._summary()}, self.status)

    def as_kubernetes(self) -> Response:
        failure = {"status": "Failure", "message": self.message, "reason": self.code, "code": self.status}
        failure |= {"details": self.details} if self.details else {}
        return Response.json({"kind": "Status", "apiVersion": "v1", "metadata": {}, **failure}, self.status)

    def as_proxy(self) -> Response:
        """The cluster proxy prints its Go struct as it is, and calls that plain text."""
        code = {"Code": self.code, "Status": self.status}
        response = Response.json({"Code": code, "Message": self.message, "Cause": None, "FieldName": ""}, self.status)
        response.headers["Content-Type"] = "text/plain; charset=utf-8"
        return response

    def _summary(self) -> Json:
        return {"type": "error", "status": self.status, "code": self.code, "message": self.message}


def not_found(resource: str, name: str) -> ApiError:
    error = ApiError(404, "NotFound", f'{resource} "{name}" not found')
    error.details = {"name": name, "kind": resource.partition(".")[0]}
    return error


def invalid(kind: str, name: str, problem: str) -> ApiError:
    """A refusal by Kubernetes' own validation. `problem` starts with the field."""
    error = ApiError(422, "Invalid", f'{kind} "{name}" is invalid: {problem}')
    field, _, message = problem.partition(": ")
    cause = {"reason": "FieldValueInvalid", "message": message, "field": field}
    error.details = {"name": name, "kind": kind.partition(".")[0], "group": kind.partition(".")[2], "causes": [cause]}
    return error


def denied(problem: str, status: int = 400, code: str = "BadRequest") -> ApiError:
    """A refusal by Rancher's admission webhook."""
    return ApiError(status, code, f'admission webhook "rancher.cattle.io" denied the request: {problem}')


def webhook_crash(obj: Json) -> ApiError:
    """The webhook answers 500 to some mistakes. Kubernetes then quotes the start of that answer, not the reason."""
    review = json.dumps({"kind": "AdmissionReview", "request": {"object": obj}}, separators=(",", ":"))
    message = (
        'failed calling webhook "rancher.cattle.io": failed to call webhook: '
        f"an error on the server ({json.dumps(review[:_QUOTED_BYTES])}) has prevented the request from succeeding"
    )
    error = ApiError(500, "InternalError", f"Internal error occurred: {message}")
    error.details = {"causes": [{"message": message}]}
    return error


def missing(field: str) -> ApiError:
    return ApiError(422, "MissingRequired", field=field)


def bad_body(message: str, field: str | None = None) -> ApiError:
    return ApiError(422, "InvalidBodyContent", message, field)


def not_allowed(message: str) -> ApiError:
    return ApiError(405, "MethodNotAllow", message)  # Rancher's own spelling


def server_error(message: str) -> ApiError:
    return ApiError(500, "ServerError", message)


def parse_body(request: Request) -> Json:
    try:
        return request.json()
    except ValueError as error:
        raise bad_body(f"Failed to parse body: {error}") from None
