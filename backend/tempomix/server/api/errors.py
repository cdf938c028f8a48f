"""Every error leaves the server in one shape."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from sqlalchemy.exc import IntegrityError, OperationalError
from starlette.exceptions import HTTPException

from tempomix.errors import InputError
from tempomix.experiment.experiment import Question
from tempomix.experiment.settings.analysis import Settings
from tempomix.experiment.settings.options import in_words
from tempomix.server.store.errors import (
    DISK_FULL,
    Conflict,
    DiskFull,
    NotFound,
    QueueFull,
    Unreadable,
)

STATUS_OF = {NotFound: 404, Conflict: 409, QueueFull: 429, Unreadable: 500, DiskFull: 507}
CODES = {413: "too_large", 422: "bad_input", 429: "queue_full", 507: "disk_full"}

logger = logging.getLogger(__name__)


class Problem(BaseModel):
    code: str = Field(description="A short name to branch on, such as not_found.")
    message: str = Field(description="The cause and what to do, for a person.")
    questions: list[Question] = Field(description="What must be answered before a fit.")


def problem(
    status: int,
    message: str,
    questions: Sequence[Question] = (),
    headers: Mapping[str, str] | None = None,
) -> Response:
    code = CODES.get(status, HTTPStatus(status).name.lower())
    printable = message.encode(errors="replace").decode()
    body = Problem(code=code, message=printable, questions=list(questions))
    return Response(body.model_dump_json(), status, headers, media_type="application/json")


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    def bad_input(_: Request, error: InputError) -> Response:
        return problem(STATUS_OF.get(type(error), 422), str(error), getattr(error, "questions", ()))

    @app.exception_handler(RequestValidationError)
    def bad_request(_: Request, error: RequestValidationError) -> Response:
        return problem(422, _in_words(error.errors()))

    @app.exception_handler(HTTPException)
    def refused(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, headers=error.headers)

    @app.exception_handler(IntegrityError)
    def deleted_meanwhile(_: Request, error: IntegrityError) -> Response:
        return problem(409, "Something that this request needs was deleted a moment ago.")

    @app.exception_handler(OperationalError)
    def database_away(request: Request, error: OperationalError) -> Response:
        logger.warning("the database does not answer", extra={"reason": str(error.orig)})
        if not request.app.state.jobs.store.has_room():
            return problem(507, DISK_FULL)
        return problem(503, "The database does not answer. Try again in a moment.")

    @app.exception_handler(Exception)
    def unexpected(request: Request, _: Exception) -> Response:
        if not request.app.state.jobs.store.has_room():
            return problem(507, DISK_FULL)
        return problem(500, "Tempomix met an unexpected error. The server's log has the details.")


def _in_words(errors: Sequence[dict[str, Any]]) -> str:
    first = errors[0]
    if first["type"] == "json_invalid" or isinstance(first.get("input"), bytes):
        return "Send the body as JSON, with the header Content-Type: application/json."
    if "Expected UploadFile" in first["msg"]:
        name = first["loc"][1]
        return f"{name}: send a file, not its name. With curl, that is -F {name}=@FILE."
    return in_words([error | {"loc": error["loc"][1:]} for error in errors], Settings.model_fields)
