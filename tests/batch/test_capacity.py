import numpy as np

from segment.batch.capacity import default_workers
from segment.job import Job
from segment.options import Options
from tests.cases import save, save_case

GB = 10**9


def test_workers_fit_the_cpus_the_jobs_and_the_memory(tmp_path):
    small = Job(save_case(tmp_path), None)
    large = Job(save(tmp_path / "large.png", np.zeros((3000, 4000), bool)), None)
    assert default_workers([small] * 20, cpus=8, memory=4 * GB) == 8
    assert default_workers([small, Job(tmp_path / "absent.png", None)], cpus=8, memory=GB) == 2
    assert default_workers([small] * 20 + [large] * 5, cpus=8, memory=3 * GB) == 2
    slow = Job(large.photo, None, options=Options(method="paper"))
    assert default_workers([slow] * 5, cpus=8, memory=8 * GB) == 1
