"""Random textures, as files and as arrays, for tests of what must not be learned."""

import numpy as np
import tifffile
from PIL import Image
from scipy.ndimage import gaussian_filter

from evoweight.data.media.kinds import MEDIA, ImageSettings
from evoweight.data.settings import DataSettings
from evoweight.data.survey import survey
from evoweight.encoders.channel import Channel


def grain(seed, blur=1.3, side=32):
    """Smooth noise with a deviation of 1."""
    noise = gaussian_filter(np.random.default_rng(seed).standard_normal((side, side)), blur)
    return noise / noise.std()


def grey(seed, blur=1.3, side=32):
    return (120 + 28 * grain(seed, blur, side)).clip(0, 255).astype(np.uint8)


def twelve_bit(seed, level, side=32):
    return (level * (1 + 0.15 * grain(seed, side=side))).astype(np.uint16)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def save_stains(path, **stains):
    path.parent.mkdir(parents=True, exist_ok=True)
    metadata = {"axes": "CYX", "Channel": {"Name": list(stains)}}
    tifffile.imwrite(path, np.stack(list(stains.values())), ome=True, metadata=metadata)
    return path


def write_files(root, names):
    """An image of its own under each name."""
    for seed, name in enumerate(names):
        save(root / name, grey(seed, side=16))
    return root


def surveyed(path, wanted=None, downloads=None, **keys):
    def options_for(medium):
        options = Channel.of({"kind": MEDIA[medium].features}).descriptor.reading()
        return options | ({"images": ImageSettings(channel="all")} if medium == "images" else {})

    return survey(
        DataSettings.parse({"path": str(path), **keys}), options_for, {}, downloads or path, None, wanted
    )


def parted_groups(checked, source_of):
    """The true sources, given by a sample's name, that some fold has on both sides."""
    sides = (
        (checked.splits.rows(fold, side).samples for side in ("train", "test"))
        for fold in checked.splits.scored_folds
    )
    return {source for train, test in sides for source in {*map(source_of, train)} & {*map(source_of, test)}}
