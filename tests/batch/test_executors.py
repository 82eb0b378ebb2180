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
from tests.cases import command, contents, load, refusal, save_case, summary

COUNT = 24
QUICK = "--only", "coco"
IMPATIENT = "import segment.batch.cluster as c, segment.cli; c.PATIENCE = 3; segment.cli.main()"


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


def start(stack, *arguments, flag="-m", **options):
    """A Python module or program in a process that ends with `stack`."""
    words = [sys.executable, flag, *map(str, arguments)]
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
def test_an_interrupted_batch_leaves_whole_files_no_workers_and_resumes(
    photos, tmp_path, ending, in_process
):
    with ExitStack() as stack:
        arguments = ["segment", "batch", photos, "-o", tmp_path, "-j", 1, *QUICK]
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
    command("batch", photos, "-o", tmp_path, *QUICK)
    statuses = [row["status"] for row in summary(tmp_path).values()]
    assert statuses.count("up to date") == finished
    assert statuses.count("done") == COUNT - finished > 0


def test_a_cluster_that_loses_a_worker_then_all_then_its_scheduler(photos, tmp_path, in_process):
    """One test, since starting a cluster is most of its time."""
    distributed = pytest.importorskip("distributed")
    address_file = tmp_path / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shared += ["--scheduler-file", address_file]
    worker = ["dask", "worker", *shared, "--nthreads", 1, "--no-nanny"]

    def batch_losing(name, process, workers):
        """The lines on stderr, and the exit status."""
        with distributed.Client(scheduler_file=str(address_file), timeout=60) as client:
            client.wait_for_workers(workers, timeout=60)
            options = "-o", tmp_path / name, *QUICK, "--scheduler", client.scheduler.address
        program = IMPATIENT if name == "workers" else "from segment.cli import main; main()"
        batch = start(stack, program, "batch", photos, *options, flag="-c")
        wait_until(lambda: any((tmp_path / name).glob("*.report.json")))
        process.kill()
        assert len(list((tmp_path / name).glob("*.report.json"))) < COUNT
        return batch.communicate(timeout=120)[1].decode().splitlines(), batch.returncode

    with ExitStack() as stack:
        scheduler = start(stack, "dask", "scheduler", *shared, "--port", 0, cwd=tmp_path)
        first, second = (start(stack, *worker, cwd=tmp_path) for _ in range(2))
        assert batch_losing("remote", first, 2) == ([], 0)
        endings = {"workers": batch_losing("workers", second, 1)}
        start(stack, *worker, cwd=tmp_path)
        endings["scheduler"] = batch_losing("scheduler", scheduler, 1)
    for lost, (lines, status) in endings.items():
        assert (len(lines), status) == (1, 1) and lost in lines[0], lines
        statuses = [row["status"] for row in summary(tmp_path / lost).values()]
        assert len(statuses) == COUNT > statuses.count("not run") > 0
    left = [row["status"] for row in summary(tmp_path / "workers").values()].count("not run")
    printed = command("batch", photos, "-o", tmp_path / "workers", *QUICK)
    assert f"{left} done, {COUNT - left} up to date" in printed.stdout
    for pattern in ("*.labels.png", "coco.json"):
        assert (
            contents(tmp_path / "remote", pattern) == contents(tmp_path / "workers", pattern) != {}
        )


def test_a_malformed_scheduler_address_is_refused(photos, tmp_path):
    pytest.importorskip("distributed")
    arguments = ["batch", photos, "-o", tmp_path / "out", "--scheduler", "tcp://127.0.0.1:port"]
    assert "dask scheduler" in refusal(*arguments)
    assert "not both" in refusal(*arguments, "-j", 2)
    assert not (tmp_path / "out").exists()
