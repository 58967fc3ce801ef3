"""Public data sets by name: downloaded once, checked against their checksum, and unpacked."""

import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from evoweight.data.folders import is_hidden
from evoweight.support.errors import InputError
from evoweight.support.full_disk import is_full_disk

_PONCE = "https://web.archive.org/web/20070829035029/http://www-cvr.ai.uiuc.edu/ponce_grp/data/"
_IICBU = "http://ome.grc.nia.nih.gov/iicbu2008/"
_UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases/"


class Source(NamedTuple):
    url: str
    checksum: str
    inner_archive: str = ""
    label_column: str = ""
    """Only a table has one. It comes as it is and not in an archive."""

    @property
    def file_name(self) -> str:
        return urlsplit(self.url).path.rpartition("/")[2]


def _uci(path: str, sha256: str, label_column: str = "last") -> Source:
    return Source(_UCI + path, f"sha256:{sha256}", label_column=label_column)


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
    "australian": _uci(
        "statlog/australian/australian.dat",
        "3abe5af151afa50b999a9ba21cbc884e80d80a4050b716cf88b34a2e6ecb731c",
    ),
    "breast-cancer": _uci(
        "breast-cancer-wisconsin/breast-cancer-wisconsin.data",
        "402c585309c399237740f635ef9919dc512cca12cbeb20de5e563a4593f22b64",
    ),
    "haberman": _uci(
        "haberman/haberman.data", "b4b7a32586a5668f9f4d6dc8be9d1bc8cd4822523affb1f6b5bfc350681ef3e2"
    ),
    "heart": _uci(
        "statlog/heart/heart.dat", "f5f3b4204c285bafadd85cb735f38b47689f2be7047feb172dcbeab648110bf9"
    ),
    "ionosphere": _uci(
        "ionosphere/ionosphere.data", "46d52186b84e20be52918adb93e8fb9926b34795ff7504c24350ae0616a04bbd"
    ),
    "sonar": _uci(
        "undocumented/connectionist-bench/sonar/sonar.all-data",
        "e90434cdbf00fcf93ffa911fe447ae25606979658e60f1d32e155c3b5240234d",
    ),
    "transfusion": _uci(
        "blood-transfusion/transfusion.data",
        "96c8e1091b9c037bcaf25a19b24b49d07771cd88689ffd273e056e9e8845ffe7",
    ),
    "votes": _uci(
        "voting-records/house-votes-84.data",
        "c87c14110a5ba91d4a1e313ec7392824458152bf071fa5f5452340488337936e",
        "first",
    ),
}


def public_path(name: str, downloads: Path, mirror: str | None) -> Path:
    """The data set's table or class folders. They appear by rename, so a folder that exists is whole."""
    source, folder = PUBLIC[name], downloads / name
    if source.label_column:
        return _fetched(source, downloads, mirror)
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


def unpack(archive: Path, folder: Path) -> None:
    """Only an archive with its listed checksum comes here, which bounds what it can hold."""
    import pooch  # Slow to import, and needed once.

    unpacker = pooch.Unzip if archive.suffix == ".zip" else pooch.Untar
    unpacker(extract_dir=str(folder.absolute()))(str(archive), "download", None)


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
        if is_full_disk(error):
            raise
        raise InputError(
            f"could not download {url} ({error}).\n"
            f"Fetch it on another machine and put it at {archive.resolve()}"
        ) from None
    return archive
