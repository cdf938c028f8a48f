"""Each model and algorithm from the shell and over REST. count_models.py times them in Python."""

from functools import partial

from benchmarks.harness import Outcome, Timing, case, timed, timed_tempomix
from benchmarks.inputs import VARIANTS, Input
from tests.support.server import running_server


def from_the_shell(data: Input, *options: object, clusters: str = "2-6") -> Outcome:
    counts, samples = data.files
    files = counts, "--samples", samples, "--out", data.scratch / "out"
    return Outcome(timed_tempomix("fit", *files, "--clusters", clusters, *options, repeats=1))


def with_flags(data: Input, settings: dict[str, str]) -> Outcome:
    return from_the_shell(data, *(f"--{name}={value}" for name, value in settings.items()))


def over_rest(data: Input, settings: dict[str, str]) -> Outcome:
    """From the request to its end, with the data already uploaded."""
    with running_server(data.scratch / "server") as server:
        server.wait_for_workers()
        analyse = partial(server.analyse, server.upload(*data.files), clusters="2-6", **settings)
        return Outcome(Timing(timed(analyse, repeats=1).seconds))


for feature, settings in VARIANTS.items():
    case(feature, "command line")(partial(with_flags, settings=settings))
    case(feature, "REST")(partial(over_rest, settings=settings))


@case("stability, after a fit", "command line")
def stability(data: Input) -> Outcome:
    return from_the_shell(data, "--stability", clusters="6")


@case("enrichment, 1,000 sets, after a fit", "command line")
def enrichment(data: Input) -> Outcome:
    return from_the_shell(data, "--gene-sets", data.gene_sets, clusters="6")
