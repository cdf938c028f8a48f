"""Driving the page in a real browser, for tests and benchmarks."""

import shutil
from pathlib import Path

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"


def launch(playwright):
    """The chromium on PATH or, failing that, Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"))


def settle(page):
    """Wait until all that is in view has been fetched and drawn."""
    page.wait_for_function(
        """() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))).then(
            () => [...document.querySelectorAll("[aria-busy=true], [aria-label=Loading]")]
                .filter((element) => element.checkVisibility())
                .map((element) => element.getBoundingClientRect())
                .every((box) => box.top > innerHeight || box.bottom < 0))"""
    )


def accessibility_faults(page):
    """What axe-core finds serious or critical on the page as it stands."""
    settle(page)
    page.evaluate(AXE.read_text() + ";null")
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then((r) => r.violations)")
    return [
        f"{violation['id']}: {node['html'][:200]} {node['failureSummary']}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
