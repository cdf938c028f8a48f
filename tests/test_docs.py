"""The manual is complete, its links lead somewhere, and the tutorial runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from scripts import document_settings
from tests.support.server import TEMPOMIX

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_setting_is_documented():
    assert document_settings.PAGE.read_text() == document_settings.page(), (
        "run scripts/document_settings.py"
    )


def test_every_command_is_documented():
    sources = "".join(
        path.read_text() for path in (ROOT / "backend/tempomix/cli/commands").glob("*.py")
    )
    commands = re.findall(r"@app.command\(.*?def (\w+)", sources, re.DOTALL)
    assert {"fit", "serve"} <= set(commands)
    assert [c for c in commands if f"`tempomix {c}`" not in document_settings.INTRODUCTION] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs


def test_the_tutorial_gives_the_same_genes_in_the_shell_and_in_python(tmp_path):
    tutorial, found = (ROOT / "docs" / "tutorial.md").read_text(), []
    path = {"PATH": f"{TEMPOMIX.parent}{os.pathsep}{os.environ['PATH']}"}
    for language, runner in {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}.items():
        script = re.search(f"```{language}\n(.*?)```", tutorial, re.DOTALL)[1]
        (folder := tmp_path / language).mkdir()
        subprocess.run([*runner, script], cwd=folder, env=os.environ | path, check=True)
        found.append(pd.read_table(folder / "results" / "genes.tsv"))
    assert found[0]["cluster"].nunique() == 6
    pd.testing.assert_frame_equal(*found)
