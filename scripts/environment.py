"""Sets up .venv in the checkout, from the pinned requirements. It needs nothing but Python."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BUILT_FROM = ("pyproject.toml", "requirements/*", "frontend/*.*", "frontend/src/**/*.*")


def install(requirements: str) -> None:
    """Does nothing if what the installation was made from has not changed."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything else can check)
        sys.exit("Tempomix needs Python 3.11 or later.")
    sources = sorted(path for pattern in BUILT_FROM for path in ROOT.glob(pattern))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources if path.is_file()))
    stamp = VENV / f"installed-{requirements}"
    if stamp.exists() and stamp.read_text() == digest.hexdigest():
        return
    print(f"Installing Tempomix in {VENV}. This takes a few minutes, once.", flush=True)
    if not (VENV / "bin" / "pip").exists():
        venv.create(VENV, symlinks=True, with_pip=True)
    pins = ROOT / "requirements" / f"{requirements}.txt"
    for what in (["--require-hashes", "-r", pins], ["--no-deps", "--editable", ROOT]):
        if status := subprocess.call([VENV / "bin" / "pip", "install", "--quiet", *what]):
            sys.exit(status)
    stamp.write_text(digest.hexdigest())


def become(program: str, *arguments: str) -> None:
    """Replace this process with a program of .venv."""
    path = os.pathsep.join([str(VENV / "bin"), os.environ.get("PATH", "")])
    os.execve(VENV / "bin" / program, [program, *arguments], os.environ | {"PATH": path})
