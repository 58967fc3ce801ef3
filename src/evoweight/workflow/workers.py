"""Processes that do job after job on this machine. Starting Python takes longer than most jobs do."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Pipe
from queue import Empty, LifoQueue

import psutil

from evoweight.support.threads import ONE_BLAS_THREAD

_MOST_IDLE_BYTES = 700e6


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        command = [sys.executable, "-m", "evoweight.workflow.stages", "--pipe", str(theirs.fileno())]
        with theirs:
            self.process = psutil.Popen(
                command,
                env=os.environ | ONE_BLAS_THREAD,
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )

    def run(self, log: str, temporary_folder: str | None) -> int:
        """The job's exit status. It is negative if a signal ended the process."""
        try:
            self._connection.send((log, temporary_folder))
            return self._connection.recv()
        except (EOFError, ConnectionError):
            return int(self.process.wait()) or 1

    def stop(self) -> None:
        self._connection.close()
        self.process.wait()


class Workers:
    def __init__(self) -> None:
        # The last to have worked has imported the most.
        self._idle = LifoQueue[Worker]()

    @contextmanager
    def lend(self) -> Iterator[Worker]:
        """A worker whose job failed, or left it large, is not lent again."""
        try:
            worker = self._idle.get_nowait()
        except Empty:
            worker = Worker()
        is_sound = False
        try:
            yield worker
            is_sound = worker.process.memory_info().rss < _MOST_IDLE_BYTES
        finally:
            self._idle.put(worker) if is_sound else worker.stop()

    def stop(self) -> None:
        while not self._idle.empty():
            self._idle.get().stop()
