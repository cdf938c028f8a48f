"""The scripts of docs/rest.md, as they stand there."""

import os
import re
import subprocess
import sys

import pandas as pd
import pytest

import tempomix
from tests.support.lab import ROOT, program
from tests.support.server import running_server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("manual"), require_token=True) as server:
        yield server


@pytest.mark.parametrize("language", ["sh", "python"])
def test_the_example_saves_the_genes_that_python_finds(server, files, tmp_path, language):
    manual = (ROOT / "docs" / "rest.md").read_text()
    script = re.search(f"```{language}\n(.*?)```", manual, re.DOTALL)[1]
    if language == "sh":
        program("curl"), program("jq")
    for path in files:
        (tmp_path / path.name).symlink_to(path)
    token = server.command("token").stdout.strip()
    subprocess.run(
        ["sh", "-ec", script] if language == "sh" else [sys.executable, "-c", script],
        env=os.environ | {"TEMPOMIX_URL": server.url, "TEMPOMIX_TOKEN": token},
        cwd=tmp_path,
        check=True,
    )
    saved, expected = pd.read_table(tmp_path / "genes.tsv"), tempomix.fit(*files, clusters="2-6")
    columns = ["gene", "cluster", "posterior", "status"]
    pd.testing.assert_frame_equal(
        saved[columns], expected.genes[columns].astype(saved[columns].dtypes), atol=1e-4
    )
