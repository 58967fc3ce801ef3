"""How much memory this process may use."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_MEMBERSHIPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_megabytes() -> float:
    """That of the machine, or less in a container or in a job of a cluster."""
    return min([psutil.virtual_memory().total, *_cgroup_limits()]) / 2**20


def _cgroup_limits() -> Iterator[int]:
    """The limit of a group holds for all below it. Versions 2 and 1 keep it in other places."""
    places = {"": (_CGROUPS, "memory.max"), "memory": (_CGROUPS / "memory", "memory.limit_in_bytes")}
    for line in _MEMBERSHIPS.read_text(encoding="utf-8").splitlines() if _MEMBERSHIPS.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller in places:
            (top, name), group = places[controller], Path(path.lstrip("/"))
            for folder in (group, *group.parents):
                # Without a limit, the file is missing or says "max".
                with suppress(OSError, ValueError):
                    yield int((top / folder / name).read_bytes())
