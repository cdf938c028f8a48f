"""Tempomix as users install it, away from the checkout."""

import re
import shutil
import site
import subprocess
import sys
import venv

import pytest

from tests.support.jobs import QUICK
from tests.support.lab import ROOT, program
from tests.support.server import running_server

PIP = [sys.executable, "-m", "pip", "--quiet"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, with nothing in it that was built."""
    git, folder = program("git"), tmp_path_factory.mktemp("repository")
    ignore = shutil.ignore_patterns(
        ".git", ".venv", "node_modules", "static", "__pycache__", ".*_cache"
    )
    shutil.copytree(ROOT, folder, ignore=ignore, dirs_exist_ok=True)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Copy"]):
        run(git, *arguments, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_serves_the_page_and_fits(repository, tmp_path, files, source):
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        (requirement,) = tmp_path.glob("*.whl")
    venv.create(home := tmp_path / "venv", symlinks=True)
    python = home / "bin" / "python"
    run(*PIP, "--python", python, "install", "--no-deps", requirement)
    # Only the dependencies are borrowed: the checkout's own link in there is not followed.
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(site.getsitepackages()[0])
    where = run(python, "-c", "import tempomix; print(tempomix.__file__)", cwd=tmp_path)
    assert where.startswith(str(home))

    with running_server(tmp_path, program=home / "bin" / "tempomix") as server:
        page = server.client.get(server.url).text
        script = re.search(r'src="\./(assets/.*?\.js)"', page)[1]
        assert "/api/v1/" in server.client.get(f"{server.url}/{script}").text
        assert len(server.analyse(server.upload(*files), **QUICK)["bic"]) == 2
