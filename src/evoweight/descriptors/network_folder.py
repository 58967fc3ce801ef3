"""A network that is kept in a folder, known by its files so that other weights are noticed."""

from pathlib import Path

from evoweight.errors import InputError
from evoweight.provenance import content_digest


def pinned(network: str) -> dict[str, str]:
    """A folder's absolute path, with a digest as its revision. Nothing for a name on the hub."""
    folder = Path(network).expanduser()
    if not folder.is_dir():
        if network.startswith((".", "/", "~")):
            raise InputError(f"network: no such folder: {network}")
        return {}
    files = sorted(file for file in folder.iterdir() if file.suffix in (".json", ".safetensors"))
    if not {".json", ".safetensors"} <= {file.suffix for file in files}:
        raise InputError(f"network: {network} must hold config.json and weights as .safetensors")
    return {"network": str(folder.absolute()), "revision": content_digest(*files)}
