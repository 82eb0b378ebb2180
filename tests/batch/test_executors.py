import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from segment.batch.executors import LocalWorkers
from segment.errors import SegmentError
from tests.cases import command, contents, load, refusal, report, save_case, summary

COUNT = 24


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for seed in range(COUNT):
        save_case(folder, f"p{seed}", seed)
    return folder


def wait_until(condition):
    for _ in range(12_000):
        if condition():
            return
        time.sleep(0.005)
    pytest.fail("It never happened.")


def start(stack, *arguments, **options):
    """A Python module in a process that ends with `stack`."""
    words = [sys.executable, "-m", *map(str, arguments)]
    process = stack.enter_context(subprocess.Popen(words, stderr=subprocess.PIPE, **options))
    stack.callback(process.kill)
    return process


def test_a_dead_worker_costs_its_own_task_alone():
    with LocalWorkers(2) as workers:
        bystander = workers.submit(time.sleep, 0.3)
        fatal = workers.submit(os._exit, 9)
        later = [workers.submit(abs, -number) for number in range(4)]
        with pytest.raises(SegmentError, match="killed"):
            fatal.result()
        assert bystander.result() is None
        assert [future.result() for future in later] == [0, 1, 2, 3]


@pytest.mark.skipif(os.name != "posix", reason="Sends POSIX signals.")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_an_interrupted_batch_leaves_whole_files_no_workers_and_resumes(photos, tmp_path, ending):
    with ExitStack() as stack:
        arguments = ["segment", "batch", photos, "-o", tmp_path, "-j", 1]
        # A shell starts background jobs, perhaps these tests, with Ctrl-C ignored.
        batch = start(
            stack, *arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        )
        wait_until(lambda: any(tmp_path.glob("*.report.json")))
        children = psutil.Process(batch.pid).children()
        for process in [*children, batch] if ending == "SIGINT" else [batch]:
            process.send_signal(getattr(signal, ending))
        # The pipe closes only once the workers have ended too.
        assert b"Traceback" not in batch.communicate(timeout=60)[1]
        assert batch.returncode != 0
    for path in tmp_path.glob("*.png"):
        load(path)
    finished = len(list(tmp_path.glob("*.report.json")))
    command("batch", photos, "-o", tmp_path, "-j", 1)
    statuses = [row["status"] for row in summary(tmp_path).values()]
    assert statuses.count("up to date") == finished
    assert statuses.count("done") == COUNT - finished > 0


def test_a_cluster_that_loses_a_worker_gives_the_local_labels(photos, tmp_path):
    distributed = pytest.importorskip("distributed")
    remote, local = tmp_path / "remote", tmp_path / "local"
    address_file = tmp_path / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shared += ["--scheduler-file", address_file]
    with ExitStack() as stack:
        start(stack, "dask", "scheduler", *shared, "--port", 0, cwd=tmp_path)
        worker = ["dask", "worker", *shared, "--nthreads", 1, "--no-nanny"]
        workers = [start(stack, *worker, cwd=tmp_path) for _ in range(2)]
        with distributed.Client(scheduler_file=str(address_file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        batch = start(stack, "segment", "batch", photos, "-o", remote, "--scheduler", address)
        wait_until(lambda: any(remote.glob("*.report.json")))
        workers[0].kill()
        assert len(list(remote.glob("*.report.json"))) < COUNT
        errors = batch.communicate(timeout=120)[1]
        assert batch.returncode == 0, errors
    command("batch", photos, "-o", local, "-j", 1)
    assert len(contents(remote, "*.labels.png")) == COUNT
    assert contents(remote, "*.labels.png") == contents(local, "*.labels.png")
    assert report(remote, "p0")["inputs"] == report(local, "p0")["inputs"]


def test_a_malformed_scheduler_address_is_refused(photos, tmp_path):
    pytest.importorskip("distributed")
    arguments = ["batch", photos, "-o", tmp_path / "out", "--scheduler", "tcp://127.0.0.1:port"]
    assert "dask scheduler" in refusal(*arguments)
    assert "not both" in refusal(*arguments, "-j", 2)
    assert not (tmp_path / "out").exists()
