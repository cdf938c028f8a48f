"""Print one table of timings. Each row runs in a process of its own."""

import argparse
import compileall
import os
import re
import secrets
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from pkgutil import iter_modules

import tempomix
from benchmarks import cases
from benchmarks.harness import CASES, COLUMNS, cells_of
from tempomix.results.sweep import warm_up


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the rows that this regex finds")
    parser.add_argument("--list", action="store_true", help="only name the rows")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    for module in iter_modules(cases.__path__):
        import_module(f"{cases.__name__}.{module.name}")
    chosen = [case for case in CASES if re.search(options.pattern, case.name, re.I)]
    if options.list:
        print(*(case.name for case in chosen), sep="\n")
        return

    compileall.compile_dir(Path(tempomix.__file__).parent, quiet=1)
    warm_up()
    print(f"Seed {options.seed}, {os.cpu_count()} cores.\n")
    print(_line(COLUMNS), _line(["---"] * len(COLUMNS)), sep="\n")
    for case in chosen:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(_line(process.submit(cells_of, case, options.seed).result()), flush=True)


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
