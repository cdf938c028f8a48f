"""Driving the page in a real browser, for tests and benchmarks."""

import shutil
from pathlib import Path

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"

_SETTLE = """async () => {
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const isBusy = () => !document.querySelector("main, form")
        || [...document.querySelectorAll("[aria-busy=true], [aria-label=Loading]")]
            .filter((element) => element.checkVisibility())
            .map((element) => element.getBoundingClientRect())
            .some((box) => box.top < innerHeight && box.bottom > 0);
    const deadline = performance.now() + 60000;
    for (let calmFrames = 0; calmFrames < 2; calmFrames = isBusy() ? 0 : calmFrames + 1) {
        if (performance.now() > deadline) throw new Error("The page is still loading.");
        await frame();
    }
}"""


def launch(playwright):
    """The chromium on PATH or, failing that, Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"))


def settle(page):
    """Wait until all that is in view has been fetched and drawn, and is on the screen."""
    page.evaluate(_SETTLE)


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
