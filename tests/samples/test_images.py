import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import data

from evoweight.errors import InputError
from evoweight.samples.images import load_image


def test_16_bit_texture_survives(tmp_path):
    pixels = np.random.default_rng(0).integers(300, 4000, (20, 30)).astype(np.uint16)
    Image.fromarray(pixels).save(tmp_path / "deep.png")
    expected = (pixels - pixels.min()) / np.ptp(pixels)
    np.testing.assert_allclose(load_image(tmp_path / "deep.png"), expected, atol=1e-6)


def test_exif_rotation_is_applied(tmp_path):
    pixels = data.camera()[:20, :30]
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(pixels).save(tmp_path / "turned.png", exif=exif)
    np.testing.assert_allclose(load_image(tmp_path / "turned.png"), np.rot90(pixels, -1) / 255, atol=1e-6)


def test_only_tall_images_shrink():
    assert load_image(data.astronaut()[:, :256], 128).shape == (128, 64, 3)
    assert load_image(data.camera()[:100], 128).shape == (100, 512)


def test_a_cut_file_is_named(tmp_path):
    path = tmp_path / "cut.jpg"
    Image.fromarray(data.camera()).save(path)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(InputError, match=r"cut\.jpg: cannot be read"):
        load_image(path)


def test_a_stack_is_not_taken_for_its_first_slice(tmp_path):
    tifffile.imwrite(tmp_path / "stack.tif", np.zeros((3, 8, 9), np.uint8), photometric="minisblack")
    with pytest.raises(InputError, match="3 frames"):
        load_image(tmp_path / "stack.tif")


def test_16_bit_colour_is_not_cut_to_8_bits(tmp_path):
    tifffile.imwrite(tmp_path / "rgb.tif", np.full((8, 9, 3), 400, np.uint16), photometric="rgb")
    with pytest.raises(InputError, match="16-bit colour"):
        load_image(tmp_path / "rgb.tif")
