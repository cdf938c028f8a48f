"""How a row of the table is declared and measured. Memory figures need Linux."""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile, TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

from httpx import HTTPError
from playwright.sync_api import Error as BrowserError

from benchmarks.inputs import LARGE, SMALL, Input
from tempomix.errors import InputError

PEER_SECONDS = 90
_SECONDS_THAT_NEED_NO_REPEAT = 2.5
_FAILURES = OSError, RuntimeError, subprocess.TimeoutExpired, InputError, HTTPError, BrowserError


class Timing(NamedTuple):
    seconds: float
    megabytes: float | None = None
    value: Any = None


class Outcome(NamedTuple):
    ours: Timing
    quality: str = ""
    """A likelihood or ARI: speed bought with a worse fit does not count."""
    peer_name: str = ""
    peer: Timing | None = None
    peer_quality: str = ""
    is_as_good: bool = True
    """Whether what the target asks besides time holds, such as the likelihood or the memory."""


class Case(NamedTuple):
    feature: str
    interface: str
    input_name: str
    measure: Callable[[Input], Outcome]
    target: float | None
    """The least ratio of the peer's time to ours."""

    @property
    def name(self) -> str:
        return f"{self.feature} / {self.interface} / {self.input_name}"


CASES: list[Case] = []


def case(
    feature: str,
    interface: str,
    inputs: Iterable[str] = (SMALL, LARGE),
    target: float | None = None,
) -> Callable[[Callable[[Input], Outcome]], Callable[[Input], Outcome]]:
    def register(measure: Callable[[Input], Outcome]) -> Callable[[Input], Outcome]:
        CASES.extend(Case(feature, interface, name, measure, target) for name in inputs)
        return measure

    return register


COLUMNS = [
    "Feature", "Interface", "Input", "Seconds", "Peak MB", "Fit",
    "Peer", "Peer seconds", "Peer fit", "Ratio", "Target",
]  # fmt: skip


def cells_of(case: Case, seed: int) -> list[str]:
    cells = [case.feature, case.interface, case.input_name]
    try:
        with TemporaryDirectory() as scratch:
            ours, quality, peer_name, peer, peer_quality, is_as_good = case.measure(
                Input(case.input_name, seed, Path(scratch))
            )
    except _FAILURES as error:
        return [*cells, f"not measured: {' '.join(str(error).split())}"]
    cells += [f"{ours.seconds:.3g}", f"{ours.megabytes:.0f}" if ours.megabytes else "", quality]
    if not peer:
        return cells + [""] * 5
    ratio = peer.seconds / ours.seconds
    is_met = is_as_good and ratio >= (case.target or 0)
    verdict = f"{case.target:g}× {'met' if is_met else 'MISSED'}" if case.target else ""
    return [*cells, peer_name, f"{peer.seconds:.3g}", peer_quality, f"{ratio:.2f}×", verdict]


def timed(work: Callable[[], Any], repeats: int = 3) -> Timing:
    """The median of a few calls after one to warm up, and this process's peak memory meanwhile."""
    Path("/proc/self/clear_refs").write_text("5")
    seconds: list[float] = []
    while len(seconds) <= repeats and min(seconds, default=0) < _SECONDS_THAT_NEED_NO_REPEAT:
        value = None  # so that the last call's result does not count towards the peak
        started = perf_counter()
        value = work()
        seconds.append(perf_counter() - started)
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return Timing(median(seconds[1:] or seconds), int(peak) / 1024, value)


def timed_command(*command: object, repeats: int = 3) -> Timing:
    """A whole process. Its value is what it printed."""
    with NamedTemporaryFile("r") as usage:
        line = ["/usr/bin/time", "-f", "%M", "-o", usage.name, *map(str, command)]
        timing = timed(lambda: _output_of(line), repeats)
        return timing._replace(megabytes=int(usage.read()) / 1024)


def timed_tempomix(*arguments: object, repeats: int = 3) -> Timing:
    return timed_command(Path(sys.executable).with_name("tempomix"), *arguments, repeats=repeats)


def timed_r(script: str, *arguments: object) -> Timing:
    """A script in benchmarks/peers that times its own work and prints JSON with `seconds`."""
    path = Path(__file__).parent / "peers" / script
    report = json.loads(_output_of(["Rscript", str(path), *map(str, arguments)]))
    return Timing(report["seconds"], None, report)


def _output_of(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=PEER_SECONDS)
    if done.returncode:
        raise RuntimeError(done.stderr[-500:])
    return done.stdout
