"""Where a network's files are. Those of the hub are fetched once, and then read without a connection."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

from evoweight.support.checksums import content_digest
from evoweight.support.errors import InputError
from evoweight.support.storage import write_text

_PATIENCE_SECONDS = 10


def pinned(network: str, revision: str | None) -> dict[str, str]:
    """A folder's absolute path, with a digest as its revision; or the commit of a name on the hub."""
    folder = Path(network).expanduser()
    if not folder.is_dir():
        if network.startswith((".", "/", "~")):
            raise InputError(f"network: no such folder: {network}")
        return {"revision": _snapshot(network, revision).name}
    files = sorted(file for file in folder.iterdir() if file.suffix in (".json", ".safetensors"))
    if not _holds_a_network(folder):
        raise InputError(f"network: {network} must hold config.json and weights as .safetensors")
    return {"network": str(folder.absolute()), "revision": content_digest(*files)}


def shareable_name(network: str, revision: str | None) -> str:
    """What a model calls its network: a folder loses its path, which this machine remembers in its place."""
    if not (revision and Path(network).is_absolute()):
        return network
    # Without a home to write to, the folder must lie in the working directory.
    with suppress(OSError, RuntimeError):
        write_text(_note_of(revision), network)
    return f"./{Path(network).name}"


def _note_of(revision: str) -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return home / "evoweight/networks" / quote(revision, safe="").replace(".", "_")


def _located(network: str, revision: str) -> str:
    """The folder that `shareable_name` stands for: the one that it was, or else the one of that name here."""
    places = [network]
    with suppress(OSError, RuntimeError):
        places.insert(0, _note_of(revision).read_text(encoding="utf-8"))
    if not (folders := [place for place in places if _holds_a_network(Path(place))]):
        raise InputError(
            f"the model needs the network that it was trained with. Put that folder, or a link to it, into "
            f"the working directory as '{Path(network).name}'."
        )
    fitting = (place for place in folders if pinned(place, None)["revision"] == revision)
    return str(Path(next(fitting, folders[0])).absolute())


def folder_of(network: str, revision: str | None) -> Path:
    if revision and network.startswith("./"):
        network = _located(network, revision)
    found = pinned(network, revision)
    if "network" not in found:
        return _snapshot(network, revision)
    if Path(network).is_absolute() and revision not in (None, found["revision"]):
        raise InputError(f"{network}: its files are not those that the words were learned with")
    return Path(found["network"])


def _holds_a_network(folder: Path) -> bool:
    return (folder / "config.json").exists() and any(folder.glob("*.safetensors"))


@cache
def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import HfApi, snapshot_download

    # Neither a pickle nor code is ever fetched.
    wanted = {"revision": revision, "allow_patterns": ["*config.json", "model*.safetensors*"]}
    with suppress(OSError, ValueError):
        if _holds_a_network(folder := Path(snapshot_download(name, local_files_only=True, **wanted))):
            return folder
    try:
        # A download would wait for ever behind a firewall that drops its packets.
        HfApi().model_info(name, revision=revision, timeout=_PATIENCE_SECONDS)
        folder = Path(snapshot_download(name, **wanted))
    except Exception as error:  # The errors of the hub's HTTP library have no common base with Python's.
        raise InputError(
            f"network: '{name}' is not on this machine, and cannot be fetched ({error}). Start once on a "
            "machine with a connection that shares the folder HF_HOME, or name a folder that holds the "
            "network."
        ) from None
    if not _holds_a_network(folder):
        raise InputError(f"network: '{name}' has no weights as .safetensors, and no others are read")
    return folder
