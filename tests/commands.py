"""Running the product as users do."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
from functools import cache
from pathlib import Path

import pandas as pd
import yaml

from evoweight.support.threads import ONE_BLAS_THREAD

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
WARM = Path(__file__).with_name("warm")
_FIRST_ENVIRONMENT = dict(os.environ)
PROGRAMS = Path(sys.executable).parent
SNAKEMAKE = [
    sys.executable,
    "-m",
    "snakemake",
    "-s",
    SNAKEFILE,
    "--cores=2",
    "--configfile",
    "study.yaml",
    "--nocolor",
]
QUIET = [sys.executable, "-m", "evoweight.workflow.quiet", *SNAKEMAKE[3:]]


def evoweight(folder, *arguments):
    return run([PROGRAMS / "evoweight", *arguments], folder)


def predicted_csv(folder, *arguments):
    """What `predict` prints, without its warnings."""
    command = [PROGRAMS / "evoweight", "predict", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=_warm_environment())
    assert result.returncode == 0, result.stderr
    return result.stdout


@cache
def _warm_python():
    """Its socket, and the process, which ends with this one."""
    path = Path(tempfile.mkdtemp(), "socket")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        command = [sys.executable, WARM / "warm_python.py", str(listener.fileno())]
        environment = _FIRST_ENVIRONMENT | ONE_BLAS_THREAD
        return path, subprocess.Popen(
            command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], env=environment
        )


def _warm_environment():
    """See warm/warm_python.py. Forking is safe only on Linux."""
    path = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), str(WARM))))
    server = {"EVOWEIGHT_TEST_SOCKET": str(_warm_python()[0])} if sys.platform == "linux" else {}
    return os.environ | {"PYTHONPATH": path} | server


def run(command, folder, is_warm=True):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(
        command, cwd=folder, text=True, env=_warm_environment() if is_warm else None, **streams
    )


def succeed(folder, *command, is_warm=True):
    result = run(command, folder, is_warm)
    assert result.returncode == 0, result.stdout
    return result.stdout


def examples_in(page, language):
    text = (SNAKEFILE.parent / page).read_text()
    return list(map(textwrap.dedent, re.findall(rf"```{language}\n(.*?)```", text, re.S)))


def typed(commands, folder, programs=PROGRAMS, workflow=SNAKEFILE.parent, is_warm=True):
    """Blocks of the manual in one shell, with these programs first on its PATH. Returns what they print."""
    script = re.sub("/?path/to/evoweight", str(workflow), "".join(commands))
    return succeed(folder, "bash", "-ec", f'PATH="$0:$PATH"\n{script}', programs, is_warm=is_warm)


def installed(folder, source=None, extras=""):
    """The command `evoweight` in a fresh environment, by default from a wheel."""
    root = SNAKEFILE.parent
    if not source:
        succeed(folder, sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", root)
        source = f"{next(folder.glob('evoweight-*.whl'))}{extras}"
    succeed(folder, sys.executable, "-m", "venv", "env")
    succeed(folder, "env/bin/pip", "install", "--quiet", "--constraint", root / "requirements.lock", source)
    return folder / "env/bin/evoweight"


def table(folder, name):
    return pd.read_csv(folder / f"reports/tables/{name}.csv", keep_default_na=False)


def snakemake(folder, *arguments, config=None):
    if config:
        (folder / "study.yaml").write_text(yaml.safe_dump(config))
    return run([*SNAKEMAKE, *arguments], folder)


def with_their_rules(study, text):
    (study / "Theirs.smk").write_text(f"include: {str(SNAKEFILE)!r}\n\n{text}")
    return "--snakefile", "Theirs.smk"


def started(folder):
    """Snakemake in a process group of its own, so that `kill` takes its jobs too."""
    return subprocess.Popen(
        SNAKEMAKE, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )


def kill(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def unlock(folder):
    assert snakemake(folder, "--unlock").returncode == 0


def wait_until(condition, process, seconds=600):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(FileNotFoundError):
            if condition():
                return
        time.sleep(0.05)
    raise AssertionError("the run ended, or took too long, before the awaited moment")
