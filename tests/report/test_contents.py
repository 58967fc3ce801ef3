import subprocess
import sys


def test_the_rules_import_it_without_numpy_or_h5py():
    script = "import sys, evoweight.report.contents; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "h5py"}.isdisjoint(loaded)
