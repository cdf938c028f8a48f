"""The process that computes: a Celery worker, started and watched by a `Supervisor`.

Its standard input brings the configuration, then a byte whenever there is work. When that pipe
closes the supervisor is gone, however it went, and this process ends too.
"""

import gc
import os
import sys
import warnings
from threading import Event, Thread

from tempomix.server.jobs.logs import set_up_logging
from tempomix.server.store.config import ServerConfig


def listen_to_supervisor(notified: Event) -> None:
    while os.read(sys.stdin.fileno(), 4096):
        notified.set()
    os._exit(0)


def main(worker_id: str) -> None:
    config = ServerConfig.model_validate_json(sys.stdin.buffer.readline())
    set_up_logging(config.log_level)
    notified = Event()
    Thread(target=listen_to_supervisor, args=[notified], daemon=True).start()

    # Imported only now, so that a supervisor's end is noticed while the kernels load.
    from celery.exceptions import SecurityWarning
    from celery.signals import setup_logging, worker_ready

    from tempomix.results.sweep import warm_up
    from tempomix.server.jobs.broker import TASK, Broker
    from tempomix.server.jobs.execution import run_queued_jobs
    from tempomix.server.store.store import Store

    warm_up()
    gc.freeze()  # Otherwise each full garbage collection scans the libraries, pausing a fit.
    store, broker = Store(config), Broker(config.broker_url)

    @broker.celery.task(name=TASK)
    def answer() -> None:
        run_queued_jobs(store, worker_id)

    def pass_notices_on() -> None:
        while notified.wait():
            notified.clear()
            broker.notify()

    Thread(target=pass_notices_on, daemon=True).start()
    # Celery warns against running as root, but our messages carry no code.
    warnings.simplefilter("ignore", SecurityWarning)
    setup_logging.connect(lambda **_: None, weak=False)  # This keeps our log format.
    worker_ready.connect(lambda **_: answer(), weak=False)
    broker.celery.Worker(
        pool="solo",
        concurrency=1,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


if __name__ == "__main__":
    main(sys.argv[1])
