"""Numba kernels with a disk cache that parallel jobs, and unlike cluster nodes, can share."""

import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
import xxhash
from llvmlite import binding
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

# Enough to vectorise sums, without the assumption that no value is NaN or infinite.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": _FAST_MATH}

inlined: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(inline="always", **_OPTIONS)


@cache
def _cache_folder() -> Path | None:
    """The first usable folder. Numba's index is racy only between unlike builds, so each has its own."""
    build = xxhash.xxh3_64_hexdigest(
        f"{numba.__version__} {binding.get_host_cpu_name()} {binding.get_host_cpu_features().flatten()} "
        f"{numba.config.CPU_NAME} {numba.config.CPU_FEATURES}".encode()
        # Numba does not notice a change to code that a kernel takes from another file.
        + b"".join(Path(__file__).with_stem(name).read_bytes() for name in ("compiled", "simd", "products"))
    )
    roots = [user_cache_path("evoweight"), Path(tempfile.gettempdir()) / f"evoweight-{os.getuid()}"]
    if numba.config.CACHE_DIR:
        roots.insert(0, Path(numba.config.CACHE_DIR) / "evoweight")
    for root in roots:
        try:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The cache holds machine code, so another user's folder is never trusted.
            if root.lstat().st_uid == os.getuid():
                (root / build).mkdir(exist_ok=True)
                tempfile.TemporaryFile(dir=root / build).close()
                return root / build
        except OSError:
            continue
    return None


def _loaded(dispatcher: Any, signature: str) -> Any:
    """The cached code, if there is any. Numba would first import all of its compiler, for half a second."""
    rtsys.initialize(dispatcher.targetctx)
    try:
        return dispatcher._cache._load_overload(signature, dispatcher.targetctx)
    except (EOFError, UnpicklingError):
        # A crash has cut a file short. With nothing compiled yet, this only empties the index.
        dispatcher.recompile()
        return None


def kernel(signature: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile for exactly one signature, releasing the GIL."""

    def compile_function(function: Callable[..., Any]) -> Callable[..., Any]:
        folder, theirs = _cache_folder(), numba.config.CACHE_DIR
        dispatcher = numba.njit(**_OPTIONS)(function)
        with global_compiler_lock:
            if folder is not None:
                numba.config.CACHE_DIR = str(folder)
                try:
                    dispatcher.enable_caching()
                finally:
                    numba.config.CACHE_DIR = theirs
            if folder is not None and (code := _loaded(dispatcher, signature)):
                dispatcher.targetctx.insert_user_function(code.entry_point, code.fndesc, [code.library])
                dispatcher.add_overload(code)
            else:
                dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher

    return compile_function
