"""Threads whose number never changes a result."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
"""The environment of our own processes, which spread work over threads themselves."""
_QUEUED_PER_THREAD = 4
_blas_lock = Lock()
_blas_users = 0
_blas_limit: Any = None


def usable_threads(n_jobs: int | None) -> int:
    """scikit-learn's meaning of `n_jobs`, capped at the cores that this process may use."""
    if n_jobs is None or n_jobs == 1:
        return 1
    from joblib import cpu_count  # Slow to import.

    cores = int(cpu_count())
    return max(1, min(n_jobs, cores) if n_jobs >= 0 else cores + 1 + n_jobs)


@cache
def _controller() -> ThreadpoolController:
    if not ONE_BLAS_THREAD.items() <= os.environ.items():
        import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which must be loaded to be found.

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Threaded BLAS rounds differently for each thread count. The limit lifts when its last user leaves."""
    global _blas_users, _blas_limit
    with _blas_lock:
        if _blas_users == 0:
            _blas_limit = _controller().limit(limits=1, user_api="blas")
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.restore_original_limits()


def thread_map(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, in order, with only a few results held at a time."""
    with one_blas_thread():
        if threads <= 1:
            yield from map(function, items)
            return
        pool = ThreadPoolExecutor(threads)
        try:
            pending: deque[Future[Result]] = deque()
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) >= _QUEUED_PER_THREAD * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
