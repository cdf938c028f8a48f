"""A lab server on loopback: the commands of docker-compose.yml, run as plain processes."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import yaml

from tests.support.server import TEMPOMIX, Server, free_port, stop, wait_for

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def program(name):
    """The path of a program that a test cannot do without."""
    # Debian keeps PostgreSQL's programs and nginx off a user's PATH.
    folders = [os.environ["PATH"], "/usr/sbin", *Path("/usr/lib/postgresql").glob("*/bin")]
    path = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return path or pytest.skip(f"{name} is not installed")


class Lab:
    def __init__(self, folder, **config):
        # PostgreSQL will not run as root, and nobody else may enter pytest's folders.
        self.private = Path(tempfile.mkdtemp(prefix="tempomix-lab-"))
        self.private.chmod(0o755)
        self.as_postgres = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
        self.ports = {"6379": free_port(), "5432": free_port(), "8000": free_port()}
        self.server = Server(folder, port=self.ports["8000"], **config)
        for name, value in SERVICES["api"]["environment"].items():
            self.server.environment.setdefault(name, self.here(value))
        self.server.environment["PATH"] = f"{TEMPOMIX.parent}{os.pathsep}{os.environ['PATH']}"

    def here(self, text):
        """A string of the compose file, with this lab's hosts, ports and folder."""
        text = re.sub(r"\$\{\w+:-(.*?)\}", r"\1", text)
        text = re.sub(r"\b(redis|postgres|localhost):(?=\d)", "127.0.0.1:", text)
        text = re.sub(r"\b(6379|5432|8000)\b", lambda port: str(self.ports[port[0]]), text)
        return text.replace("/secrets", str(self.private))

    def run(self, *command, **options):
        command = [self.here(word) for word in command]
        return subprocess.run(command, env=self.server.environment, capture_output=True, **options)

    def is_healthy(self, service):
        _, *command = SERVICES[service]["healthcheck"]["test"]
        return self.run(*command).returncode == 0

    def start_redis(self):
        name, *arguments = map(self.here, SERVICES["redis"]["command"])
        command = [program(name), *arguments, "--bind", "127.0.0.1"]
        self.redis = subprocess.Popen(command, cwd=self.private, stdout=subprocess.DEVNULL)
        wait_for(lambda: self.is_healthy("redis"))

    def redis_cli(self, *arguments):
        return self.run("redis-cli", "-p", "6379", *arguments, check=True).stdout

    def create_database(self):
        """What the postgres image does at its first start."""
        self.run(*SERVICES["password"]["command"], check=True, umask=0o022)
        settings = SERVICES["postgres"]["environment"]
        user, database = settings["POSTGRES_USER"], self.private / "database"
        database.mkdir()
        if self.as_postgres:
            shutil.chown(database, "nobody")
        password = f"--pwfile={settings['POSTGRES_PASSWORD_FILE']}"
        options = [f"--username={user}", password, "--auth=scram-sha-256", "--no-sync", "-EUTF8"]
        self.run(program("initdb"), *options, "/secrets/database", check=True, **self.as_postgres)
        self.pg_ctl("start")
        self.run(program("createdb"), "-h127.0.0.1", "-p", "5432", "-U", user, user, check=True)

    def pg_ctl(self, action):
        options = ["-w", "-m", "immediate", "-o", "-p 5432 -h 127.0.0.1 -k ''"]
        files = ["-D", "/secrets/database", "-l", "/secrets/database/log"]
        return self.run(program("pg_ctl"), action, *options, *files, **self.as_postgres)

    def start_worker(self):
        return self.server.spawn(*SERVICES["worker"]["command"][1:])


@contextmanager
def running_lab(folder, n_workers, **config):
    assert SERVICES["api"]["command"] == ["tempomix", "serve"]  # which is what a Server runs
    lab = Lab(folder, **config)
    with ExitStack() as on_exit:
        on_exit.callback(shutil.rmtree, lab.private)
        lab.start_redis()
        on_exit.callback(lambda: stop(lab.redis))
        program("pg_ctl")
        on_exit.callback(lab.pg_ctl, "stop")
        lab.create_database()
        on_exit.callback(lab.server.stop)
        # All start together on an empty database, as under compose, and race to migrate it.
        lab.workers = [lab.start_worker() for _ in range(n_workers)]
        lab.server.start()
        lab.server.wait_for_workers(n_workers)
        yield lab
