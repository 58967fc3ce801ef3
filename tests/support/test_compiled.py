import os
import subprocess
import sys

LOAD_A_KERNEL = """
from evoweight.methods.solvers.gram import mean_row
import numpy
assert list(mean_row(numpy.float32([[1, 0], [3, 0]]))) == [2, 1]
print("compiled" if mean_row.stats.cache_misses else "loaded")
"""


def test_jobs_share_a_cold_cache_even_without_a_home(tmp_path):
    (tmp_path / "a-file").touch()
    unusable = str(tmp_path / "a-file/home")
    environment = os.environ | {"HOME": unusable, "XDG_CACHE_HOME": unusable, "TMPDIR": str(tmp_path)}
    environment.pop("NUMBA_CACHE_DIR", None)

    def start():
        return subprocess.Popen(
            [sys.executable, "-c", LOAD_A_KERNEL], env=environment, stdout=subprocess.PIPE
        )

    together = [job.communicate()[0].strip() for job in [start() for _ in range(5)]]
    assert b"compiled" in together
    assert set(together) <= {b"compiled", b"loaded"}
    assert start().communicate()[0].strip() == b"loaded"


def test_a_cache_that_is_cut_short_is_compiled_again(tmp_path):
    (tmp_path / "doubling.py").write_text(
        "from evoweight.support.compiled import kernel\n\n"
        "@kernel('i8(i8)')\ndef double(number):\n    return 2 * number\n\n"
        "print(double(4), 'compiled' if double.stats.cache_misses else 'loaded')\n"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}

    def imported():
        return subprocess.check_output(
            [sys.executable, "-c", "import doubling"], cwd=tmp_path, env=environment
        )

    imported()
    for pattern, length in ("*.nbi", 0), ("*.nbc", 100):
        (file,) = tmp_path.rglob(pattern)
        os.truncate(file, length)
        assert imported() == b"8 compiled\n"
    assert imported() == b"8 loaded\n"
