"""A real `tempomix serve`, as its own process, for tests and benchmarks."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

TEMPOMIX = Path(sys.executable).with_name("tempomix")
PATIENCE = 300  # a first start compiles the kernels, perhaps on a busy machine


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=PATIENCE):
    """Return the first true value of `condition`, which may find the server away meanwhile."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if value := condition():
                return value
        time.sleep(0.03)
    raise TimeoutError(f"{condition} was still false after {seconds} s")


def stop(process):
    process.terminate()
    process.wait(60)


class Server:
    """Each keyword is a TEMPOMIX_ variable. `client` calls the API, with the token if any."""

    def __init__(self, folder, program=TEMPOMIX, **config):
        self.folder, self.program = Path(folder), program
        self.folder.mkdir(parents=True, exist_ok=True)
        config = {"data_dir": self.folder / "data", "port": free_port()} | config
        self.data_dir, self.log = Path(config["data_dir"]), self.folder / "server.log"
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("TEMPOMIX_")}
        self.environment |= {f"TEMPOMIX_{k.upper()}": str(v) for k, v in config.items()}
        self.url = f"http://127.0.0.1:{config['port']}"
        self.client = httpx.Client(base_url=f"{self.url}/api/v1", timeout=60, trust_env=False)
        self.processes = []

    def spawn(self, *arguments):
        with self.log.open("a") as log:
            command = [self.program, *arguments]
            options = {"env": self.environment, "cwd": self.folder, "stdout": log, "stderr": log}
            self.processes.append(subprocess.Popen(command, **options))
        return self.processes[-1]

    def command(self, *arguments):
        """Run another `tempomix` command on the same store."""
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def start(self):
        self.process = self.spawn("serve")

        def answers():
            assert self.process.poll() is None, self.log.read_text()
            return self.client.get("/health")

        wait_for(answers)
        if (token := self.data_dir / "token").exists():
            self.client.headers["Authorization"] = f"Bearer {token.read_text()}"

    def stop(self):
        for process in self.processes:
            stop(process)
        self.client.close()

    def events(self, event, **fields):
        """The lines of the log that tell of this event, and have these fields."""
        lines = self.log.read_text().split("\n")[:-1]
        logged = [json.loads(line) for line in lines if line.startswith("{")]
        return [line for line in logged if (fields | {"event": event}).items() <= line.items()]

    def wait_for_workers(self, n_workers=1):
        wait_for(lambda: self.client.get("/health").json()["n_workers"] >= n_workers)

    def upload(self, counts, samples=None):
        """Each file is a path or a (name, content) pair. Returns the dataset's id."""
        files = {
            field: file if isinstance(file, tuple) else (Path(file).name, Path(file).read_bytes())
            for field, file in {"counts": counts, "samples": samples}.items()
            if file is not None
        }
        response = self.client.post("/datasets", files=files)
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def submit(self, dataset_id, **settings):
        response = self.client.post("/analyses", json={"dataset_id": dataset_id, **settings})
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def wait(self, path, until=("done", "failed", "cancelled")):
        """Poll an analysis or a study until it has one of these statuses, and return it."""

        def reached():
            state = self.client.get(path).json()
            return state if state.get("status") in until else None

        return wait_for(reached)

    def analyse(self, dataset_id, **settings):
        analysis = self.wait(f"/analyses/{self.submit(dataset_id, **settings)}")
        assert analysis["status"] == "done", f"{analysis['error']}\n{self.log.read_text()[-3000:]}"
        return analysis


@contextmanager
def running_server(folder, **config):
    server = Server(folder, **config)
    try:
        server.start()
        yield server
    finally:
        server.stop()
