"""Install what the tests need, as far as can be, and run them. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys

from environment import ROOT, VENV, become, install

# The Debian package of each program that some test drives.
PACKAGES = {
    "chromium": "chromium",
    "curl": "curl",
    "docker-compose": "docker-compose",
    "git": "git",
    "jq": "jq",
    "nginx": "nginx-light",
    "openssl": "openssl",
    "pg_ctlcluster": "postgresql",
    "redis-server": "redis-server",
}


def missing_programs() -> list[str]:
    return [program for program in PACKAGES if not shutil.which(program)]


def install_programs() -> None:
    if missing_programs() and shutil.which("apt-get") and os.geteuid() == 0:
        options = {"env": os.environ | {"DEBIAN_FRONTEND": "noninteractive"}}
        subprocess.call(["apt-get", "update", "-qq"], **options)
        for program in missing_programs():
            apt_install = ["apt-get", "install", "-qq", "--no-install-recommends"]
            subprocess.call([*apt_install, PACKAGES[program]], **options)
    if "chromium" in missing_programs():
        subprocess.call([VENV / "bin" / "playwright", "install", "chromium"])
    if packages := " ".join(PACKAGES[program] for program in missing_programs()):
        print(
            f"Some tests may be skipped. To run them all: sudo apt install {packages}", flush=True
        )


if __name__ == "__main__":
    install("development")
    install_programs()
    os.chdir(ROOT)
    become("pytest", "--numprocesses=2", "--dist=loadfile", *sys.argv[1:])
