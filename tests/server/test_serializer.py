import asyncio
from concurrent.futures import ThreadPoolExecutor

from tempomix.server.api import serializer


def events_of(*requests):
    """Each request is a name and a coroutine function that stands for its work."""
    events = []

    async def app(scope, receive, send):
        events.append(f"{scope['name']} begins")
        await scope["work"]()
        events.append(f"{scope['name']} ends")

    async def call_all():
        middleware = serializer.RequestSerializer(app)
        calls = (middleware({"name": name, "work": work}, None, None) for name, work in requests)
        await asyncio.wait_for(asyncio.gather(*calls, return_exceptions=True), 20)

    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop running on this one
        thread.submit(asyncio.run, call_all()).result()
    return events


async def quick():
    await asyncio.sleep(0)


async def failing():
    raise RuntimeError


def test_requests_go_one_by_one_even_after_a_failure(monkeypatch):
    monkeypatch.setattr(serializer, "TURN_SECONDS", 3600)
    events = events_of(("a", quick), ("b", failing), ("c", quick))
    assert events == ["a begins", "a ends", "b begins", "c begins", "c ends"]


def test_a_long_request_holds_nobody_up():
    other_is_done = asyncio.Event()

    async def finishing():
        other_is_done.set()

    events = events_of(("long", other_is_done.wait), ("short", finishing))
    assert events == ["long begins", "short begins", "short ends", "long ends"]
