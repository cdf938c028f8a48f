"""Running the web server, with a worker of its own unless there is a broker."""

import gc
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import anyio
import uvicorn

from tempomix.errors import InputError
from tempomix.server.api.token import current_token
from tempomix.server.jobs.client import Jobs, WorkerNotifier
from tempomix.server.jobs.supervisor import Supervisor
from tempomix.server.store.config import ServerConfig
from tempomix.server.store.store import Store

REQUEST_THREADS = 8


def serve(config: ServerConfig) -> None:
    listener = _listen(config)
    config = config.model_copy(update={"port": listener.getsockname()[1]})
    store = Store.open(config)
    with _notifier(store) as notifier:
        from tempomix.server.api.app import create_app  # loads while the worker does

        app = create_app(Jobs(store, notifier))
        print(f"Tempomix is at {sign_in_link(config)}", flush=True)
        print(f"Its data is in {config.data_dir}. Stop it with Ctrl-C.", file=sys.stderr)
        options = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            proxy_headers=False,  # a sign-on proxy is known by its true address
            timeout_graceful_shutdown=5,
            timeout_keep_alive=75,  # longer than a proxy's, which then never meets a closed socket
        )
        anyio.run(_answer_requests, uvicorn.Server(options), listener)


async def _answer_requests(server: uvicorn.Server, listener: socket.socket) -> None:
    gc.freeze()  # Otherwise each full garbage collection scans the libraries, pausing requests.
    # More threads would only queue for the interpreter, each hoarding memory that it has freed.
    anyio.to_thread.current_default_thread_limiter().total_tokens = REQUEST_THREADS
    await server.serve([listener])


def sign_in_link(config: ServerConfig) -> str:
    host = f"[{config.host}]" if ":" in config.host else config.host
    if host in ("0.0.0.0", "[::]"):
        host = socket.gethostname()
    address = str(config.public_url or f"http://{host}:{config.port}").rstrip("/") + "/"
    # Browsers never send a URL's fragment, so the token stays out of any proxy's log.
    token = f"#/?token={current_token(config.data_dir)}" if config.is_protected else ""
    return address + token


def _listen(config: ServerConfig) -> socket.socket:
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        listener = socket.create_server((config.host, config.port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen: {error.strerror}. Try another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _notifier(store: Store) -> Iterator[WorkerNotifier]:
    if store.config.broker_url:
        from tempomix.server.jobs.broker import Broker

        yield Broker(store.config.broker_url)
        return
    supervisor = Supervisor(store)
    thread = Thread(target=supervisor.run)
    thread.start()
    try:
        yield supervisor
    finally:
        supervisor.stop()
        thread.join()
