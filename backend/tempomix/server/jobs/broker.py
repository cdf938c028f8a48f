"""Celery messages say only that there is work, so losing one loses no job."""

import logging

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

TASK = "tempomix.run_queued_jobs"
BROKER_ERRORS = (KombuError, RedisError, OSError)

logger = logging.getLogger(__name__)


class Broker:
    """Without a URL, the messages stay in this process's memory."""

    def __init__(self, url: str | None) -> None:
        timeouts = {"socket_timeout": 3, "socket_connect_timeout": 1, "max_retries": 0}
        self.celery = Celery("tempomix", broker=url or "memory://", set_as_current=False)
        self.celery.conf.update(
            accept_content=["json"],
            task_default_queue="tempomix",
            task_ignore_result=True,
            task_publish_retry=False,
            broker_transport_options=timeouts if url else {"polling_interval": 0.02},
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            worker_cancel_long_running_tasks_on_connection_loss=True,  # applies to no task of ours
            worker_enable_remote_control=False,
            worker_prefetch_multiplier=1,
        )

    def notify(self) -> None:
        try:
            self.celery.send_task(TASK)
        except BROKER_ERRORS as error:
            logger.warning("the broker does not answer", extra={"reason": str(error)})

    def answers(self) -> bool:
        try:
            with self.celery.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except BROKER_ERRORS:
            return False
        return True
