"""The memory of SLURM's jobs on this machine. The test cluster keeps no accounts of it."""

import re
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil


class MemoryWatch(threading.Thread):
    """A job's peak is the most that the peaks of its live processes add up to, shared pages and all."""

    def __init__(self):
        super().__init__(daemon=True)
        self.used, self.asked, self.stages, self._done = Counter(), {}, {}, threading.Event()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self._done.set()
        self.join()

    def run(self):
        while not self._done.wait(0.1):
            now = Counter()
            for process in psutil.process_iter():
                with suppress(psutil.Error, OSError, KeyError, TypeError):
                    environment, status = process.environ(), Path(f"/proc/{process.pid}/status").read_text()
                    job = environment["SLURM_JOB_ID"]
                    now[job] += int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
                    if "SLURM_MEM_PER_NODE" in environment:
                        self.asked[job] = int(environment["SLURM_MEM_PER_NODE"])
                    self.stages[job] = re.search(
                        r"workflow\.stages .*logs/(\w+)", " ".join(process.cmdline())
                    )[1]
            self.used |= now

    def worst(self):
        """By stage, the megabytes used and asked for by the job that came nearest to its request."""
        jobs = sorted(self.stages, key=lambda job: self.used[job] / self.asked[job])
        return {self.stages[job]: (round(self.used[job]), self.asked[job]) for job in jobs}
