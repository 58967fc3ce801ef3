"""The masks, thumbnails and overlays that programs leave beside the images that they were made from."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from functools import cache
from pathlib import Path

from evoweight.data.media.kinds import ARRAY_SUFFIXES, IMAGE_SUFFIXES, VOLUME_SUFFIXES, suffix_of
from evoweight.support.errors import Notice, some

_MASKS = (
    r"(cp[-_])?masks?|seg(ment(ation)?s?|mented)?|gt|ground[-_ ]?truth|rois?|label(s|map|led)?"
    r"|annot(ation)?s?|anno|instances?|stardist|simple segmentation"
    r"|object (predictions|identities)|probabilities"
)
_OTHERS = r"thumb(nail)?s?|tn|previews?|(cp[-_])?outlines?|cp[-_]output|flows?|dp|overlays?|superpixels"
_WORD = rf"(?P<word>{_MASKS}|{_OTHERS})([-_ ]?\d+)?"
_AFTER, _BEFORE = (
    re.compile(f"(?i){form}") for form in (rf"(?P<stem>.+?)[-_. ]{_WORD}", rf"{_WORD}[-_. ](?P<stem>.+)")
)
# Cellpose trains on a_img.tif with a_masks.tif, and MetaXpress ends each name in an id of its own.
_NOT_OF_THE_STEM = re.compile(r"(?i)[-_](img|image|raw)$|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$|\.ome$")


@cache
def names_by_products(folder: str) -> bool:
    return bool(re.fullmatch(_WORD, folder, re.IGNORECASE))


def by_products_among(homes: Mapping[Path, Hashable]) -> dict[Path, str]:
    """Each with the word that marks it. `homes` gives what a file shares with the one that it was made from.

    It is named as that file is, with a word such as mask, or in a subfolder of that name.
    """
    suffixes = (*IMAGE_SUFFIXES, *VOLUME_SUFFIXES, *ARRAY_SUFFIXES)
    stems = {path: _stem(path) for path in homes if suffix_of(path) in suffixes}
    originals = Counter((homes[p], stem) for p, stem in stems.items() if not names_by_products(p.parent.name))
    words = {}
    for path, stem in stems.items():
        if names_by_products(path.parent.name) and originals[homes[path], stem]:
            words[path] = path.parent.name
        for named in filter(None, (form.fullmatch(stem) for form in (_AFTER, _BEFORE))):
            base = _NOT_OF_THE_STEM.sub("", named["stem"])
            if originals[homes[path], base] or (base != stem and path.with_stem(base) in stems):
                words[path] = named["word"]
    return words


def by_product_notes(words: Mapping[Path, str], root: Path) -> list[Notice]:
    masks = {path for path, word in words.items() if re.fullmatch(_MASKS, word, re.IGNORECASE)}
    kinds = {
        "masks, and left out. To use them, list them in a sheet's column 'mask'": masks,
        "thumbnails or other pictures of the images beside them, and left out": words.keys() - masks,
    }
    return [
        Notice(
            f"{len(paths)} file(s) are taken for {kind}",
            some([p.relative_to(root).as_posix() for p in sorted(paths)], 3),
        )
        for kind, paths in kinds.items()
        if paths
    ]


def _stem(path: Path) -> str:
    return _NOT_OF_THE_STEM.sub("", Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem)
