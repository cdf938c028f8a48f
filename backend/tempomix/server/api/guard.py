"""What every request passes through first, before any of its body is read."""

import logging
import time

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tempomix.io.tables.limits import limits
from tempomix.server.api.access import admit, vouched_user
from tempomix.server.api.errors import problem
from tempomix.server.store.config import ServerConfig

MOST_JSON_BYTES = 16 * 2**20
RESPONSE_HEADERS = {
    # No request leaves the page. Plotly, the report and the API's docs need inline code.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline'; "
    "frame-ancestors 'self'; form-action 'self'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}

logger = logging.getLogger(__name__)


class Guard:
    def __init__(self, app: ASGIApp, config: ServerConfig) -> None:
        self._app, self._config = app, config

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        # A proxy may or may not take the prefix off. Past this point there is none.
        prefix, answer = self._config.path_prefix, self._app
        if scope["path"] == prefix:
            answer = RedirectResponse(f"{prefix}/")
        elif scope["path"].startswith(f"{prefix}/"):
            scope["path"] = scope["path"].removeprefix(prefix)

        request = Request(scope)
        request.state.user = vouched_user(request, self._config)
        try:
            admit(request, self._config)
            receive = _limiting_body(request, receive)
        except HTTPException as refusal:
            answer = problem(refusal.status_code, refusal.detail, headers=refusal.headers)
        return await answer(scope, receive, _finishing(request, send))


def _limiting_body(request: Request, receive: Receive) -> Receive:
    is_upload = request.headers.get("content-type", "").startswith("multipart/")
    most = limits().max_upload_bytes if is_upload else MOST_JSON_BYTES
    setting = " (TEMPOMIX_MAX_UPLOAD_BYTES)" if is_upload else ""
    too_large = HTTPException(413, f"This server takes {most:,} bytes at most{setting}.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    n_received = 0

    async def receive_and_count() -> Message:
        nonlocal n_received
        message = await receive()
        n_received += len(message.get("body", b""))
        if n_received > most:
            raise too_large
        return message

    return receive_and_count


def _finishing(request: Request, send: Send) -> Send:
    started = time.monotonic()

    async def add_headers_and_log(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in RESPONSE_HEADERS.items():
                headers.setdefault(name, value)
            if request.scope["path"].startswith("/assets/") and message["status"] == 200:
                headers["Cache-Control"] = "max-age=31536000, immutable"  # named by their content
            is_routine = request.method == "GET" and message["status"] < 400
            details = {
                "method": request.method,
                "path": request.scope["path"],
                "status": message["status"],
                "user": request.state.user,
                "seconds": round(time.monotonic() - started, 3),
            }
            logger.log(logging.DEBUG if is_routine else logging.INFO, "request", extra=details)
        await send(message)

    return add_headers_and_log
