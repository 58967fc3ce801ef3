"""Public data sets by name: downloaded once, checked against their checksum, and unpacked."""

import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from evoweight.errors import InputError
from evoweight.samples.archives import unpack
from evoweight.samples.folders import is_hidden

_PONCE = "https://web.archive.org/web/20070829035029/http://www-cvr.ai.uiuc.edu/ponce_grp/data/"
_IICBU = "http://ome.grc.nia.nih.gov/iicbu2008/"


class Source(NamedTuple):
    url: str
    checksum: str
    inner_archive: str = ""

    @property
    def file_name(self) -> str:
        return urlsplit(self.url).path.rpartition("/")[2]


PUBLIC = {
    "caltech101": Source(
        "https://data.caltech.edu/records/mzrjq-6wc02/files/caltech-101.zip?download=1",
        "sha256:331234750fc7f77520e50d9565e8b6907b03565e30320da1401130db08c61f91",
        "101_ObjectCategories.tar.gz",
    ),
    "scenes15": Source(
        _PONCE + "scene_categories/scene_categories.zip", "md5:58828019197b2ad0a7efb472e7a85c2a"
    ),
    "butterflies": Source(_PONCE + "butterflies/butterflies.zip", "md5:cc9bfe5e22f9001262b785ff33221581"),
    "kth-tips": Source(
        "https://www.csc.kth.se/cvap/databases/kth-tips/kth_tips_grey_200x200.tar",
        "md5:3aab2bffd539865b237cb3a63dffb14a",
    ),
    "hela": Source(_IICBU + "hela.tar.gz", "sha1:f5b13a8efd19dee9c53ab8da5ea6c017fdfb65a2"),
    "cho": Source(_IICBU + "cho.tar.gz", "sha1:0c55f49d34f50ef0a0d526afde0fa16fee07ba08"),
    "rnai": Source(_IICBU + "rnai.tar.gz", "sha1:8de7f55c9a73b8d5050c8bc06f962de1d5a236ef"),
}


def public_folder(name: str, downloads: Path, mirror: str | None) -> Path:
    """The data set's class folders. They appear by rename, so a folder that exists is whole."""
    source, folder = PUBLIC[name], downloads / name
    if not folder.exists():
        archive = _fetched(source, downloads, mirror)
        with tempfile.TemporaryDirectory(dir=downloads) as scratch:
            unpacked = Path(scratch, "outer")
            unpack(archive, unpacked)
            if source.inner_archive:
                inner, unpacked = next(unpacked.rglob(source.inner_archive)), Path(scratch, "inner")
                unpack(inner, unpacked)
            while len(inside := [e for e in unpacked.iterdir() if e.is_dir() and not is_hidden(e.name)]) == 1:
                unpacked = inside[0]
            unpacked.rename(folder)
    return folder


def _fetched(source: Source, downloads: Path, mirror: str | None) -> Path:
    import pooch  # Slow to import, and needed once.

    archive, (algorithm, expected) = downloads / source.file_name, source.checksum.split(":")
    if archive.exists():
        # pooch would replace a wrong file, which the user may have put there by hand.
        if pooch.file_hash(archive, algorithm) != expected:
            raise InputError(f"{archive}: its {algorithm} checksum is not {expected}. Replace or delete it.")
        return archive
    url = f"{mirror.rstrip('/')}/{source.file_name}" if mirror else source.url
    try:
        pooch.retrieve(
            url, source.checksum, archive.name, downloads, downloader=pooch.HTTPDownloader(timeout=60)
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not download {url} ({error}).\n"
            f"Fetch it on another machine and put it at {archive.resolve()}"
        ) from None
    return archive
