"""The tests start a thousand commands and jobs, which would spend half their time importing libraries.

Run as a script, this imports those libraries once, but none of evoweight. A new Python then hands its command
over to a forked copy, and waits for the exit status. If it is killed, so is the copy.
"""

import json
import os
import socket
import sys
from pathlib import Path

SOCKET = "EVOWEIGHT_TEST_SOCKET"
LIBRARIES = (
    *("numpy", "numba", "h5py", "pydantic", "yaml", "PIL.Image", "tifffile", "pandas", "jinja2"),
    *("scipy.fft", "scipy.linalg", "scipy.ndimage", "scipy.optimize", "scipy.sparse", "scipy.stats"),
    *("sklearn.ensemble", "sklearn.svm", "matplotlib.figure", "snakemake.cli", "snakemake.workflow"),
)
_is_a_copy = False


def hand_over():
    """It returns unless this Python is about to run a command or a job."""
    arguments = sys.orig_argv[1:3]
    is_ours = arguments and Path(arguments[arguments[0] == "-m"]).name.startswith(("evoweight", "snakemake"))
    if _is_a_copy or not is_ours or SOCKET not in os.environ or sys.getfilesystemencoding() != "utf-8":
        return
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(os.environ[SOCKET])
        socket.send_fds(server, [b"."], [0, 1, 2])
        call = [sys.executable, sys.orig_argv, sys.path, str(Path.cwd()), dict(os.environ)]
        server.sendall(json.dumps(call).encode() + b"\n")
        os._exit(server.recv(1)[0])


def _next_call(listener):
    """It returns only in a copy. Between the two, a third process passes the exit status on."""
    import select
    import signal

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # The tests hold our standard input open.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            if os.fork():
                continue
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            streams, call = socket.recv_fds(client, 1, 3)[1], json.loads(client.makefile().readline())
            if not (copy := os.fork()):
                return streams, call
            if client in select.select([os.pidfd_open(copy), client], [], [])[0]:
                os.kill(copy, signal.SIGKILL)
            else:
                client.sendall(bytes([os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1]) % 256]))
            os._exit(0)
    sys.exit()


def _run(streams, call):
    import atexit
    import runpy

    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.executable, sys.orig_argv, sys.path[:], folder, environment = call
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    # A test may have one of its own.
    sys.modules.pop("sitecustomize", None)
    __import__("sitecustomize")
    status = 1

    @atexit.register
    def leave_without_unloading():
        sys.stdout.flush()
        os._exit(status)

    is_module = sys.orig_argv[1] == "-m"
    sys.argv = sys.orig_argv[1 + is_module :]
    sys.path.insert(0, folder if is_module else str(Path(sys.argv[0]).parent))
    try:
        if is_module:
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(sys.argv[0], run_name="__main__")
        status = 0
    except SystemExit as end:
        status = 1 if isinstance(end.code, str) else end.code or 0
        raise


if __name__ == "__main__":
    import gc

    import warm_python

    warm_python._is_a_copy = True
    for library in LIBRARIES:
        __import__(library)
    gc.freeze()
    _run(*_next_call(socket.socket(fileno=int(sys.argv[1]))))
