"""The data folder fills up, under the embedded server and under a lab server."""

import shutil
import subprocess

import pytest

from tests.support.jobs import LONG, QUICK, everything_in, first_fit_of
from tests.support.lab import running_lab
from tests.support.server import running_server


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("only root can mount a small disk to fill")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture(params=["embedded", "lab"])
def server(request, tmp_path, small_disk):
    config = {"data_dir": small_disk, "min_free_disk": "1MiB"}
    if request.param == "embedded":
        with running_server(tmp_path, **config) as running:
            yield running
    else:
        with running_lab(tmp_path, n_workers=1, **config) as lab:
            yield lab.server


def test_a_disk_that_fills_during_a_job_fails_it_with_the_reason(server, small_disk, files):
    dataset_id = server.upload(*files)
    before = everything_in(server, kept := server.submit(dataset_id, **QUICK))
    analysis_id = server.submit(dataset_id, **LONG | {"clusters": "2-50"})
    first_fit_of(server, analysis_id)
    with pytest.raises(OSError, match="No space"):
        (small_disk / "filler").write_bytes(bytes(2**24))

    failed = server.wait(f"/analyses/{analysis_id}")
    assert (failed["status"], failed["bic"]) == ("failed", [])
    assert "disk is full" in failed["error"]
    with pytest.raises(OSError, match="No space"):
        (small_disk / "more filler").write_bytes(bytes(2**24))
    assert not server.client.get("/health").json()["disk"]
    refusal = server.client.post("/datasets", files={"counts": files[0].read_bytes()})
    assert (refusal.status_code, refusal.json()["code"]) == (507, "disk_full")
    assert everything_in(server, kept) == before

    (small_disk / "filler").unlink()
    assert everything_in(server, server.submit(dataset_id, **QUICK)) == before
    assert not list(small_disk.rglob("*.partial"))
