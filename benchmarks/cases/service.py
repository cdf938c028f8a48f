"""What the server adds to an analysis. benchmarks/load.py measures it under load."""

from functools import partial

import tempomix
from benchmarks.harness import Outcome, Timing, case, timed
from benchmarks.inputs import LARGE, SMALL, Input
from tests.support.server import running_server

ALLOWED_FACTOR, ALLOWED_SECONDS = 1.25, 0.3


def upload_to_finished(data: Input, clusters: str) -> Outcome:
    python = timed(lambda: tempomix.fit(*data.files, clusters=clusters))
    with running_server(data.scratch / "server") as server:
        server.wait_for_workers()
        rest = timed(lambda: server.analyse(server.upload(*data.files), clusters=clusters))
    return Outcome(
        Timing(rest.seconds),
        f"BIC {max(row['bic'] for row in rest.value['bic']):.0f}",
        f"{ALLOWED_FACTOR} × the Python call ({python.seconds:.3g} s) + {ALLOWED_SECONDS} s",
        Timing(ALLOWED_FACTOR * python.seconds + ALLOWED_SECONDS),
        f"BIC {python.value.bic['bic'].max():.0f}",
    )


for clusters in ("2-6", "auto"):
    register = case(
        f"upload to finished, clusters {clusters}", "REST", (SMALL, LARGE, "fission_stress"), 1
    )
    register(partial(upload_to_finished, clusters=clusters))
