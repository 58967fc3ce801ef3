"""RootSIFT, colour words and histograms; turns, masks, bands and sizes."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.spatial import KDTree
from skimage import data

from evoweight.data.media.images import inspect, load_image
from evoweight.data.media.intensity import learned_from
from evoweight.data.media.kinds import ImageSettings
from evoweight.descriptors.colour import Colour
from evoweight.descriptors.dct import Dct
from evoweight.descriptors.histogram import Histogram
from evoweight.descriptors.lpq import Lpq
from evoweight.descriptors.ltp import Ltp
from evoweight.descriptors.phow import Phow
from evoweight.descriptors.sift import Sift
from evoweight.encoders.auto_channels import image_channels
from evoweight.support.errors import InputError

PHOTO = data.astronaut()[60:124, 180:244]
ALL = ImageSettings(channel="all")
RNG = np.random.default_rng(0)
DISC = np.hypot(*np.indices((64, 64)) - 30) < 25


def test_root_sift_gives_hellingers_kernel_on_sift():
    plain, root = Phow().extract(PHOTO).vectors[:50], Sift().extract(PHOTO).vectors[:50]
    shares = plain / plain.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(root @ root.T, np.sqrt(shares[:, None] * shares).sum(axis=2), atol=1e-5)


def test_colour_words_are_means_and_spreads_of_cells():
    vectors, positions, _ = Colour(sizes=(4,), step=4).extract(PHOTO)
    cells = (PHOTO[4:16, 8:20] / 255).reshape(3, 4, 3, 4, 3)
    expected = np.concatenate([cells.mean(axis=(1, 3)), cells.std(axis=(1, 3))], axis=2)
    np.testing.assert_allclose(vectors[14 + 2], expected.ravel(), atol=1e-5)
    np.testing.assert_allclose(positions[14 + 2], [14 / 64, 10 / 64])


def test_histograms_equal_numpys():
    colours = np.histogramdd(PHOTO.reshape(-1, 3) / 255, 8, [(0, 1)] * 3)[0]
    np.testing.assert_allclose(Histogram().extract(PHOTO).whole, colours.ravel() / 64**2)
    bands = RNG.integers(256, size=(9, 9, 5), dtype=np.uint8)
    each = [np.histogram(band / 255, 64, (0, 1))[0] for band in bands.T]
    np.testing.assert_allclose(
        Histogram(bands=5, images=ALL).extract(bands).whole, np.ravel(each) / bands.size
    )


@pytest.mark.parametrize("kind", [Sift, Colour])
@pytest.mark.parametrize("turn", [np.fliplr, np.flipud, np.rot90, lambda image: image.swapaxes(0, 1)])
def test_turned_descriptors_ignore_flips_and_quarter_turns(kind, turn):
    def share_found_again(upright):
        first, second = (
            kind(upright=upright, sizes=(4,), step=1).extract(i).vectors for i in (PHOTO, turn(PHOTO))
        )
        return np.mean(KDTree(first).query(second[::7])[0] < 0.02)

    assert share_found_again(upright=False) > 0.95
    assert share_found_again(upright=True) < 0.5


@pytest.mark.parametrize("kind", [Phow, Sift, Dct, Colour, Histogram, Ltp, Lpq])
@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_nothing_outside_a_mask_counts(kind, depth):
    image = PHOTO.astype(depth)
    spoilt = np.where(
        DISC[..., None], image, RNG.integers(np.iinfo(depth).max, size=image.shape, dtype=depth)
    )
    found = kind().extract((image, DISC))
    np.testing.assert_equal(kind().extract((spoilt, DISC)), found)
    np.testing.assert_equal(kind().extract((image, np.ones((64, 64)))), kind().extract(image))
    assert np.linalg.norm(found.positions - 0.5, axis=1).max(initial=0) < 0.54
    assert len(found.vectors) or found.whole.any()


def test_a_masked_histogram_counts_only_the_pixels_inside():
    inside = PHOTO[DISC][None]
    np.testing.assert_array_equal(Histogram().extract((PHOTO, DISC)).whole, Histogram().extract(inside).whole)


@pytest.mark.parametrize(
    ("mask", "message"), [(np.zeros((64, 64)), "black all over"), (DISC[:9], "mask has 64 x 9")]
)
def test_a_useless_mask_is_refused(mask, message):
    with pytest.raises(InputError, match=message):
        Ltp().extract((PHOTO, mask))


@pytest.mark.parametrize("mode", ["RGB", "L", "P", "RGBA", "I;16"])
def test_pillows_images_equal_their_files(tmp_path, mode):
    image = (
        Image.fromarray(PHOTO[..., 0].astype(np.uint16) * 9)
        if mode == "I;16"
        else Image.fromarray(PHOTO).convert(mode)
    )
    image.save(tmp_path / "image.png")
    np.testing.assert_array_equal(load_image(image), load_image(tmp_path / "image.png"))


def test_every_band_is_read_and_stretched_by_itself(tmp_path):
    bands = (RNG.random((4, 20, 30)) * [[[50]], [[900]], [[4000]], [[60000]]]).astype(np.uint16)
    tifffile.imwrite(tmp_path / "cells.tif", bands, imagej=True, metadata={"axes": "CYX"})
    pixels = load_image(tmp_path / "cells.tif", settings=ALL)
    for band in range(4):
        np.testing.assert_array_equal(
            pixels[..., band], load_image(tmp_path / "cells.tif", None, ImageSettings(channel=band))
        )


def channels_for(*images):
    seen = {f"image {at}": inspect(image, ALL) for at, image in enumerate(images)}
    return image_channels(seen, learned_from(seen.values(), ALL), len(images))


def test_auto_follows_the_bands_of_the_data():
    grey, stains = np.dstack([PHOTO[..., 0]] * 3), RNG.random((40, 40, 2))
    assert channels_for(grey)["colour-turned"].descriptor.bands == 1
    assert channels_for(grey, PHOTO)["colour-turned"].descriptor.bands == 3
    assert {"sift-band1", "ltp-band1"} <= channels_for(stains).keys() - channels_for(PHOTO).keys()
    with pytest.raises(InputError, match="2 in image 0; 4 in image 1"):
        channels_for(stains, RNG.random((40, 40, 4)))


def test_auto_finds_descriptors_in_narrow_strips():
    strip = data.camera()[200:214]
    assert len(channels_for(strip)["sift"].descriptor.extract(strip).vectors) > 500


def test_autos_histogram_sees_how_bright_deep_images_are():
    dim, bright = (PHOTO[..., 0].astype(np.uint16) * gain for gain in (2, 16))
    histogram = channels_for(dim, bright)["histogram"].descriptor
    assert histogram.extract(dim).whole[:9].sum() == 1 > 2 * histogram.extract(bright).whole[:9].sum()


@pytest.mark.parametrize("side", [16, 32, 64, 300, 4000])
def test_auto_gives_images_of_any_size_a_common_one_and_enough_descriptors(side):
    small, large = (
        np.asarray(Image.fromarray(data.camera()).resize((s, s))) for s in (side, side + side // 8)
    )
    channels = channels_for(small, large)
    counts = {len(channels["sift"].descriptor.extract(image).vectors) for image in (small, large)}
    assert len(counts) == 1
    assert min(side * side / 4, 1000) < counts.pop() < 30_000
