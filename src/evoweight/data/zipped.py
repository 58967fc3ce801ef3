"""A zip of samples, which is unpacked before it is read."""

import shutil
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

import xxhash

from evoweight.data.folders import is_hidden
from evoweight.support.checksums import stamp
from evoweight.support.errors import InputError
from evoweight.support.full_disk import is_full_disk

MOST_BYTES, MOST_FILES = 100_000_000_000, 2_000_000


def unpacked(path: Path, under: Path) -> Path:
    """The folder that it is unpacked to, once. Any other file, and a zip of one table, stays as it is."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        return path
    home = under / "unpacked" / xxhash.xxh3_64_hexdigest(bytes(path.absolute()))
    if (folder := home / stamp(path) / path.name).exists():
        return folder
    try:
        with zipfile.ZipFile(path) as archive:
            files = [
                f
                for f in archive.infolist()
                if not f.is_dir() and not any(map(is_hidden, PurePosixPath(f.filename).parts))
            ]
            if len(files) < 2:
                return path
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir(parents=True)
            if len(files) > MOST_FILES or (size := sum(file.file_size for file in files)) > MOST_BYTES:
                raise InputError(
                    f"{path}: the limits for a zip are {MOST_FILES:,} files and {MOST_BYTES // 10**9} GB"
                )
            if size > shutil.disk_usage(home).free:
                raise InputError(f"{path}: it unpacks to {size / 1e9:.1f} GB, for which {under} has no room")
            with tempfile.TemporaryDirectory(dir=home) as scratch:
                archive.extractall(Path(scratch, "whole", path.name), files)
                Path(scratch, "whole").rename(folder.parent)
    except InputError:
        raise
    except Exception as error:  # zipfile raises many kinds on a damaged or locked file.
        if isinstance(error, OSError) and is_full_disk(error):
            raise
        raise InputError(f"{path}: cannot be unpacked ({error})") from None
    return folder
