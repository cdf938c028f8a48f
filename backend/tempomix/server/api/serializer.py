"""Requests take turns, because threads that share one interpreter only slow each other down."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

TURN_SECONDS = 0.05
"""A request that needs longer, such as an upload, goes on beside the rest."""


class RequestSerializer:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._lock = app, asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._lock.acquire()
        turn = asyncio.create_task(asyncio.sleep(TURN_SECONDS))
        turn.add_done_callback(lambda _: self._lock.release())

        async def end_turn_and_send(message: Message) -> None:
            turn.cancel()  # nobody waits for a slow client
            await send(message)

        try:
            await self._app(scope, receive, end_turn_and_send)
        finally:
            turn.cancel()
