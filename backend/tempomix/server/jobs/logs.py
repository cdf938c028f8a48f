"""Logs on standard error: a line of JSON for each event, or plain words in a terminal."""

import json
import logging
import sys
from datetime import UTC, datetime

STANDARD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", "color_message"}


class EventFormatter(logging.Formatter):
    """Whatever a record was given as `extra` becomes a field."""

    def format(self, record: logging.LogRecord) -> str:
        time, event = datetime.fromtimestamp(record.created, UTC), record.getMessage()
        details = {
            key: item for key, item in vars(record).items() if key not in STANDARD_ATTRIBUTES
        }
        trace = {"traceback": self.formatException(record.exc_info)} if record.exc_info else {}
        if sys.stderr.isatty():
            pairs = [f"{key}={item!r}" for key, item in details.items()]
            return " ".join([f"{time.astimezone():%H:%M:%S}", event, *pairs, *trace.values()])
        header = {"time": time.isoformat(), "level": record.levelname, "pid": record.process}
        return json.dumps(header | {"event": event} | details | trace, default=str)


def set_up_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(EventFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("tempomix").setLevel(level)
