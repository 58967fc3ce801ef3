"""Where a network's files are. Those of the hub are fetched once, and then read without a connection."""

import json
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
        return {"revision": _snapshot(network, revision).name if revision else _first_commit(network)}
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


def _first_commit(name: str) -> str:
    """The hub's cache knows only the latest commit that any program fetched, so we keep our own note."""
    with suppress(OSError, RuntimeError):
        if commit := _note_of(name).read_text(encoding="utf-8"):
            return _snapshot(name, commit).name
    commit = _snapshot(name, None).name
    with suppress(OSError, RuntimeError):
        write_text(_note_of(name), commit)
    return commit


def _note_of(key: str) -> Path:
    """Where this machine remembers a digest's folder, or a name's commit."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return home / "evoweight/networks" / quote(key, safe="").replace(".", "_")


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
        return _snapshot(network, found["revision"])
    if Path(network).is_absolute() and revision not in (None, found["revision"]):
        raise InputError(f"{network}: its files are not those that the words were learned with")
    return Path(found["network"])


def _holds_a_network(folder: Path) -> bool:
    return (folder / "config.json").exists() and any(folder.glob("*.safetensors"))


def _is_complete(snapshot: Path) -> bool:
    """Another program may have fetched only some files. timm's networks keep their scaling in config.json."""
    if not _holds_a_network(snapshot):
        return False
    indices = (json.loads(file.read_bytes()) for file in snapshot.glob("model.safetensors.index.json"))
    needed = {name for index in indices for name in index["weight_map"].values()}
    if "pretrained_cfg" not in json.loads((snapshot / "config.json").read_bytes()):
        needed.add("preprocessor_config.json")
    return all((snapshot / name).exists() for name in needed)


@cache
def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import HfApi, snapshot_download

    # Neither a pickle nor code is ever fetched.
    wanted = {"revision": revision, "allow_patterns": ["*config.json", "model*.safetensors*"]}
    with suppress(OSError, ValueError):
        if _is_complete(folder := Path(snapshot_download(name, local_files_only=True, **wanted))):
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
