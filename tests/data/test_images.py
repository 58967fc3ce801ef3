import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from skimage import data

from evoweight.data.media.images import load_image
from evoweight.data.media.kinds import ImageSettings
from evoweight.data.media.resampling import resized
from evoweight.support.errors import InputError


def test_16_bit_texture_survives(tmp_path):
    pixels = np.random.default_rng(0).integers(300, 4000, (20, 30)).astype(np.uint16)
    Image.fromarray(pixels).save(tmp_path / "deep.png")
    expected = (pixels - pixels.min()) / np.ptp(pixels)
    np.testing.assert_allclose(load_image(tmp_path / "deep.png"), expected, atol=1e-6)


def test_only_tall_images_shrink():
    assert load_image(data.astronaut()[:, :256], 128).shape == (128, 64, 3)
    assert load_image(data.camera()[:100], 128).shape == (100, 512)


RGB = data.astronaut()[100:164, 200:280]


def loaded(path, **settings):
    return load_image(path, settings=ImageSettings(**settings))


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        *((f"a.{suffix}", "RGB", {}) for suffix in ("PNG", "bmp", "Tif", "ppm", "JPG")),
        *((f"a.{suffix}", "L", {}) for suffix in ("png", "bmp", "tiff", "pgm", "gif", "jpeg")),
        *((f"a.{suffix}", "P", {}) for suffix in ("png", "bmp", "tif", "gif")),
        *((f"a.{suffix}", "1", {}) for suffix in ("png", "bmp", "tif", "pbm")),
        *(("a.jpg", "CMYK", {}), ("a.tif", "CMYK", {}), ("a.webp", "RGB", {"lossless": True})),
        *(("a.tif", "1", {"compression": "group4"}), ("a.tif", "RGB", {"compression": "tiff_lzw"})),
    ],
)
def test_every_format_and_colour_type(tmp_path, name, mode, options):
    picture = Image.fromarray(RGB).convert(mode)
    picture.save(tmp_path / name, quality=100, subsampling=0) if "jp" in name.lower() else picture.save(
        tmp_path / name, **options
    )
    pixels = np.atleast_3d(loaded(tmp_path / name))
    assert np.abs(pixels - np.asarray(picture.convert("RGB")) / 255).max() < (
        0.02 if "jp" in name.lower() else 1e-6
    )


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_transparency_is_laid_over_white(tmp_path, suffix):
    Image.new("RGBA", (4, 4), (0, 255, 0, 51)).save(tmp_path / f"a.{suffix}", lossless=True)
    np.testing.assert_allclose(loaded(tmp_path / f"a.{suffix}")[0, 0], [0.8, 1, 0.8], atol=1e-6)


@pytest.mark.parametrize("suffix", ["png", "tif", "ppm"])
@pytest.mark.parametrize("deep", [300 + RGB.astype(np.uint16), 300 + RGB[..., 0].astype(np.uint16)])
def test_no_depth_is_lost(tmp_path, suffix, deep):
    path = tmp_path / f"a.{suffix}"
    if suffix == "ppm":
        path.write_bytes(f"P{3 + deep.ndim} 80 64 4095\n".encode() + deep.astype(">u2").tobytes())
    else:
        path.write_bytes(imagecodecs.png_encode(deep)) if suffix == "png" else tifffile.imwrite(path, deep)
    np.testing.assert_allclose(loaded(path), (deep - deep.min()) / np.ptp(deep), atol=1e-6)
    np.testing.assert_allclose(loaded(path, range=(0, 500)), np.minimum(deep / 500, 1), atol=1e-6)


def test_float_and_inverted_tiffs(tmp_path):
    tifffile.imwrite(tmp_path / "float.tif", np.float32([[-1, 0], [1, 3]]))
    np.testing.assert_allclose(loaded(tmp_path / "float.tif"), [[0, 0.25], [0.5, 1]])
    tifffile.imwrite(tmp_path / "inverted.tif", np.uint8([[0, 255]]), photometric="miniswhite")
    np.testing.assert_allclose(loaded(tmp_path / "inverted.tif"), [[1, 0]])
    tifffile.imwrite(tmp_path / "nan.tif", np.float32([[np.nan, np.nan]]))
    with pytest.raises(InputError, match=r"nan\.tif: .* NaN"):
        loaded(tmp_path / "nan.tif")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_every_orientation_is_undone(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(RGB).save(tmp_path / "a.png", exif=exif)
    tifffile.imwrite(tmp_path / "a.tif", RGB, extratags=[(274, "H", 1, orientation)])
    with Image.open(tmp_path / "a.png") as picture:
        expected = np.asarray(ImageOps.exif_transpose(picture)) / 255
    np.testing.assert_allclose(loaded(tmp_path / f"a.{suffix}"), expected, atol=1e-6)


def test_axes_come_from_metadata_not_from_shape(tmp_path):
    planar = np.moveaxis(RGB, 2, 0)
    tifffile.imwrite(tmp_path / "rgb.tif", planar, photometric="rgb", planarconfig="separate")
    tifffile.imwrite(tmp_path / "stack.tif", planar, photometric="minisblack")
    np.testing.assert_allclose(loaded(tmp_path / "rgb.tif"), RGB / 255, atol=1e-6)
    with pytest.raises(InputError, match=r"3 planes\. Set 'images\.plane'.*'images\.projection'"):
        loaded(tmp_path / "stack.tif")
    np.testing.assert_allclose(loaded(tmp_path / "stack.tif", plane=1), planar[1] / 255, atol=1e-6)
    np.testing.assert_allclose(
        loaded(tmp_path / "stack.tif", projection="mean"), planar.mean(axis=0) / 255, atol=1e-6
    )


def test_a_hyperstack_needs_a_channel_and_a_projection(tmp_path):
    stack = np.random.default_rng(0).integers(0, 255, (4, 3, 8, 9), dtype=np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, metadata={"axes": "ZCYX"})
    with pytest.raises(InputError, match=r"3 channels that are not RGB\. Set 'images\.channel'"):
        loaded(tmp_path / "a.tif", projection="max")
    np.testing.assert_allclose(
        loaded(tmp_path / "a.tif", projection="max", channel=2), stack[:, 2].max(axis=0) / 255, atol=1e-6
    )


def test_an_animation_needs_a_plane(tmp_path):
    frames = [Image.new("L", (4, 4), grey) for grey in (0, 255)]
    frames[0].save(tmp_path / "a.gif", save_all=True, append_images=frames[1:])
    with pytest.raises(InputError, match="2 planes"):
        loaded(tmp_path / "a.gif")
    assert (loaded(tmp_path / "a.gif", plane=0).max(), loaded(tmp_path / "a.gif", plane=1).min()) == (0, 1)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp", "gif", "webp", "ppm"])
def test_a_cut_file_is_named(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    Image.fromarray(RGB).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=rf"cut\.{suffix}: "):
        loaded(path)


def test_a_cut_stack_is_not_taken_for_a_shorter_one(tmp_path):
    for options in ({"imagej": True}, {"metadata": None}, {"ome": True}):
        tifffile.imwrite(tmp_path / "a.tif", np.ones((6, 40, 40), np.uint8), **options)
        (tmp_path / "a.tif").write_bytes((tmp_path / "a.tif").read_bytes()[:5000])
        with pytest.raises(InputError, match=r"cut short|cannot be read"):
            loaded(tmp_path / "a.tif", projection="max")


def test_huge_images_are_refused_by_their_header(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", shape=(20_000, 20_000), dtype=np.uint8)
    (tmp_path / "a.pgm").write_bytes(b"P5 20000 20000 255\n")
    for name in ("a.tif", "a.pgm"):
        with pytest.raises(InputError, match="limit"):
            loaded(tmp_path / name)


def test_the_png_suite_agrees_with_libpng(real_data):
    files = sorted((real_data.parent / "formats/pngsuite").glob("*.png"))
    assert len(files) > 100
    for file in files:
        values = np.atleast_3d(imagecodecs.png_decode(file.read_bytes()))
        white, expected = np.iinfo(values.dtype).max, values / np.iinfo(values.dtype).max
        if values.shape[2] in (2, 4):
            expected = expected[..., :-1] * expected[..., -1:] + 1 - expected[..., -1:]
        assert np.abs(np.atleast_3d(loaded(file, range=(0, white))) - expected).max() < 1e-5, file.name


def test_the_rotated_jpegs_all_come_out_upright(real_data):
    first, *others = (loaded(file) for file in sorted((real_data.parent / "formats/exif").glob("*.jpg")))
    assert [np.abs(other - first).mean() < 0.02 for other in others] == [True] * 7


def test_the_tiff_suite(real_data):
    folder = real_data.parent / "formats/tiff"
    shapes = loaded(folder / "shapes_uncompressed.tif")
    needs = {"shapes_hyper": "channel", "shapes_multi_color": "plane", "shapes_tiled_multi": "plane"}
    for file in sorted(folder.glob("*.tif")):
        if file.stem in needs:
            with pytest.raises(InputError, match=f"images.{needs[file.stem]}"):
                loaded(file)
        pixels = loaded(file, **({needs[file.stem]: 0} if file.stem in needs else {}))
        if not file.stem.startswith("shapes") or "half" in file.stem:
            with file.open("rb") as stream, Image.open(stream) as picture:
                expected = np.asarray(picture if picture.mode == "I" else picture.convert("RGB"), float)
            expected = (
                (expected - expected.min()) / np.ptp(expected) if expected.ndim == 2 else expected / 255
            )
            assert np.abs(np.atleast_3d(pixels) - np.atleast_3d(expected)).max() < 1e-5, file.name
        else:
            assert np.abs(pixels - (shapes if pixels.ndim == 3 else shapes[..., 0])).mean() < 0.02, file.name


@pytest.mark.parametrize(("shape", "height"), [((52, 77, 3), 21), ((27, 27), 64), ((70, 75, 2), 69)])
def test_resampling_is_that_of_pillow(shape, height):
    pixels = np.random.default_rng(0).random(shape, np.float32)
    ours = np.atleast_3d(resized(pixels, height))
    for band, plane in enumerate(np.moveaxis(np.atleast_3d(pixels), 2, 0)):
        theirs = Image.fromarray(plane).resize(ours.shape[1::-1], Image.Resampling.BICUBIC)
        np.testing.assert_allclose(ours[..., band], np.clip(theirs, 0, 1), atol=2e-7)
    assert np.ptp(resized(np.full(shape, 0.3, np.float32), height)) == 0
