"""Slopes, curvatures, zones and stains, against SciPy and scikit-image and against turned copies."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_images import grain
from scipy import ndimage
from skimage import color, data, draw, filters, measure
from skimage.feature import hessian_matrix_eigvals

from evoweight.descriptors.curves import Curves
from evoweight.descriptors.derivatives import Derivatives, grid_of
from evoweight.descriptors.extent import Extent
from evoweight.descriptors.measurements import Measurements, Quantity
from evoweight.descriptors.sift import Sift
from evoweight.descriptors.spots import Spots
from evoweight.descriptors.stains import picture_of
from evoweight.descriptors.unusual import Unusual
from evoweight.descriptors.zones import otsu, otsu_of_three, shape_of
from evoweight.support.errors import InputError

TISSUE = (data.immunohistochemistry()[100:140, 200:250] / 255).astype(np.float32)


def texture(seed=0, side=64):
    return (0.5 + 0.05 * grain(seed, side=side)).astype(np.float32)


@pytest.mark.parametrize(("sigma", "step"), [(1, 1), (2.5, 3)])
def test_derivatives_agree_with_scipy(sigma, step):
    plane = TISSUE[..., 0] - TISSUE[..., 0].mean()
    places, orders = (
        np.ix_(*(grid_of(side, step) for side in plane.shape)),
        ((0, 0), (0, 1), (1, 0), (0, 2), (1, 1), (2, 0)),
    )
    wanted = [
        sigma ** sum(of) * ndimage.gaussian_filter(plane, sigma, of, mode="nearest", truncate=6)[places]
        for of in orders
    ]
    np.testing.assert_allclose(found := Derivatives.of(plane, sigma, step), wanted, atol=2e-3)
    np.testing.assert_allclose(found.curvatures, hessian_matrix_eigvals(wanted[3:]), atol=2e-3)


@pytest.mark.parametrize("descriptor", [Curves(), Unusual(), Spots(), Extent()])
def test_flips_and_quarter_turns_change_nothing(descriptor):
    first, second = (
        descriptor.extract(each) for each in (TISSUE[:33, :49], TISSUE[:33, :49].swapaxes(0, 1)[::-1])
    )
    values = [np.sort(each.vectors, axis=0) if each.whole is None else each.whole for each in (first, second)]
    np.testing.assert_allclose(*values, atol=5e-3)


def test_turned_copies_are_placed_where_they_lie_in_the_image():
    image = np.zeros((64, 96), np.float32)
    image[14:18, 66:70] = 1
    vectors, positions, _ = Sift(sizes=(2,), step=2, turns=3).describe(image)
    assert (
        len(marked := positions[vectors.any(axis=1)] * (96, 64))
        > 2.5 * Sift(sizes=(2,), step=2).describe(image).vectors.any(axis=1).sum()
    )
    assert np.hypot(*(marked - (68, 16)).T).max() < 14


def test_a_small_defect_is_what_is_unusual_and_the_strongest_spot():
    flawed = texture(side=128)
    flawed[30:33, 90:93] = 0.1
    is_near = np.hypot(*(Unusual(bands=1).extract(flawed).positions * 128 - (91, 31)).T) < 12
    assert is_near.mean() > 8 * np.pi * 12**2 / flawed.size
    plain = np.array([Spots().extract(texture(seed, 128)).whole for seed in range(1, 9)])
    assert (abs(Spots().extract(flawed).whole - plain.mean(axis=0)) / plain.std(axis=0)).max() > 10


@pytest.mark.parametrize(("stain", "band"), [("haematoxylin", 0), ("eosin", 1), ("dab", 2)])
def test_stains_are_unmixed_as_scikit_image_does(stain, band):
    wanted = np.exp(np.log(1e-6) * color.rgb2hed(TISSUE)[..., band])
    np.testing.assert_allclose(picture_of(TISSUE, stain), wanted, atol=1e-4)
    with pytest.raises(InputError, match="made from RGB"):
        Curves(picture=stain, bands=1).extract(texture())


def test_otsus_threshold_and_a_shape_agree_with_scikit_image():
    assert otsu(TISSUE[..., 2].ravel()) == pytest.approx(filters.threshold_otsu(TISSUE[..., 2], 64), abs=0.01)
    np.testing.assert_allclose(
        otsu_of_three(TISSUE[..., 2].ravel()), filters.threshold_multiotsu(TISSUE[..., 2], 3, 64), atol=0.01
    )
    zone = np.zeros((80, 90), bool)
    zone[draw.ellipse(40, 45, 15, 30, rotation=0.5)], zone[20:40, 40:48] = True, False
    found, (wanted,) = (
        {name: value for name, _, value in shape_of(zone)},
        measure.regionprops(zone.astype(int)),
    )
    np.testing.assert_allclose(
        [found["area"], found["length"], found["width"], 1.02 - found["concavity"]],
        [wanted.area, wanted.axis_major_length, wanted.axis_minor_length, wanted.solidity],
        rtol=0.02,
    )


@pytest.mark.parametrize("side", [60, 300])
def test_a_nucleus_and_its_cell_are_measured_in_pixels(side):
    image = np.full((side, side), 0.9, np.float32)
    for radius, level in ((side / 3, 0.55), (side / 6, 0.1)):
        image[draw.disk((side / 2, side / 2), radius)] = level
    found = {each.name: value for each, value in Measurements(bands=1).measured(image, image > 0)}
    assert found["area of the darkest centre"] == pytest.approx(np.pi * (side / 6) ** 2, rel=0.1)
    assert found["area of the central body"] == pytest.approx(np.pi * (side / 3) ** 2, rel=0.1)


@pytest.mark.parametrize("angle", [0, 0.8])
def test_fibres_are_aligned_at_any_angle_and_noise_is_not(angle):
    y, x = np.indices((64, 64))
    images = (
        0.5 + 0.3 * np.sin(x * np.cos(angle) + y * np.sin(angle)),
        np.random.default_rng(0).random((64, 64)),
    )
    fibres, noise = (dict(Measurements(bands=1).measured(each.astype(np.float32), y >= 0)) for each in images)
    assert (
        fibres[Quantity("alignment of fine edges")] > 0.95
        and noise[Quantity("alignment of fine edges")] < 0.35
    )


def test_stains_are_measured_under_their_names_and_inside_the_mask():
    image, inside = np.dstack([texture(0), texture(0), texture(1)]), np.tri(64, dtype=bool)
    image[~inside] = 1
    found = {each.name: value for each, value in Measurements(stains=("A", "B", "C")).measured(image, inside)}
    assert (
        found["correlation of A with B"] == pytest.approx(1) and abs(found["correlation of A with C"]) < 0.2
    )
    assert found["C of the whole"] == pytest.approx(texture(1)[inside].mean())


@settings(max_examples=25)
@given(
    st.integers(1, 20),
    st.integers(1, 20),
    st.sampled_from([1, 2, 3]),
    st.sampled_from([0, 1]),
    st.integers(0, 9),
)
def test_any_image_gets_finite_values_of_one_length(height, width, bands, contrast, seed):
    rng = np.random.default_rng(seed)
    image, inside = (
        contrast * rng.random((height, width, bands), np.float32),
        rng.random((height, width)) < 0.5,
    )
    image = image[..., 0] if bands == 1 else image
    for descriptor in (
        Curves(bands=bands),
        Unusual(bands=bands),
        Spots(),
        Measurements(bands=bands),
        Extent(),
    ):
        usual = descriptor.describe(np.zeros((24, 24, *image.shape[2:]), np.float32))
        for found in (descriptor.describe(image), descriptor.describe_inside(image, inside)):
            assert np.isfinite(found.vectors).all() and found.vectors.shape[1] == usual.vectors.shape[1]
            assert found.whole is None or (
                np.isfinite(found.whole).all() and len(found.whole) == len(usual.whole)
            )
