"""Sets the process up for many small array operations."""

from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

# glibc hands freed memory back to the system, and faults it in again for the next array, until it
# has seen one large block freed (M_MMAP_THRESHOLD in mallopt(3)). This is that block.
np.empty(30_000_000, np.uint8)


def one_blas_thread() -> AbstractContextManager[object]:
    """On blocks this thin, BLAS threads get in each other's way."""
    return _pools().limit(limits=1, user_api="blas")


@cache
def _pools() -> ThreadpoolController:
    """Finding the loaded libraries is slow, so it is done once."""
    return ThreadpoolController()
