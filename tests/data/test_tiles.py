"""Large images are cut into tiles, and blank ones are passed over."""

import numpy as np
import pytest
import tifffile
from made_up_images import grey, save, surveyed

from evoweight.data import tissue
from evoweight.data.media.excerpt import Box, Excerpt
from evoweight.data.media.images import load_image
from evoweight.support.errors import InputError

FILLED = [Box(64, 0, 128, 64), Box(0, 128, 64, 192), Box(192, 128, 256, 192)]


def slide(seed, background=240, kind=np.uint8, scale=1):
    pixels = background + np.random.default_rng(seed).integers(3, size=(200, 270))
    for at, box in enumerate(FILLED):
        pixels[box.slices] = grey(3 * seed + at, side=64)
    return (scale * pixels).astype(kind)


@pytest.mark.parametrize("look", [(240, np.uint8, 1), (3, np.uint8, 1), (10, np.uint16, 16)])
def test_glass_and_empty_dark_fields_make_no_tiles(tmp_path, look):
    assert tissue.tissue_of(Excerpt(save(tmp_path / "s.tif", slide(0, *look))), 64).boxes == FILLED


def test_tiles_share_the_group_of_their_image(tmp_path):
    for seed, name in enumerate(("ash", "birch", "cedar", "elm", "fir", "oak")):
        save(tmp_path / "ab"[seed % 2] / f"{name}.png", slide(seed))
    checked = surveyed(tmp_path, tiles=64)
    assert [sample.source.box for sample in checked.findings] == FILLED * 6
    assert len({(s.path, s.group) for s in checked.findings}) == len({s.group for s in checked.findings}) == 6
    thinned = surveyed(tmp_path, tiles=64, tiles_per_image=2)
    assert len(thinned.findings) == 12 and "have over 2 tiles" in str(thinned.warnings)


def test_a_level_is_read_from_the_pyramid_and_places_stay_those_of_the_full_image(tmp_path):
    small = slide(0)
    with tifffile.TiffWriter(path := tmp_path / "s.tif") as file:
        file.write(np.zeros((400, 540), np.uint8), tile=(64, 64), subifds=1)
        file.write(small, tile=(64, 64), subfiletype=1)
    boxes = tissue.tissue_of(Excerpt(path, level=1), 64).boxes
    np.testing.assert_equal(boxes, 2 * np.array(FILLED))
    tile = load_image(Excerpt(path, level=1, box=boxes[1]))
    np.testing.assert_allclose(255 * tile, small[FILLED[1].slices], atol=1e-3)
    with pytest.raises(InputError, match="level"):
        load_image(Excerpt(path, level=2))


def test_too_many_tiles_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tissue, "MOST_TILES", 11)
    with pytest.raises(InputError, match="12 tiles, and the limit is 11"):
        tissue.tissue_of(Excerpt(save(tmp_path / "s.png", slide(0))), 64)


def test_a_real_slide_agrees_with_another_reader(real_data):
    path = real_data.parent / "formats/lab/cmu-1-small-region.svs"
    boxes, whole = tissue.tissue_of(Excerpt(path), 256).boxes, tifffile.imread(path)
    assert 45 < len(boxes) < 60
    assert abs(255 * load_image(Excerpt(path, box=boxes[20])) - whole[boxes[20].slices]).mean() < 1
