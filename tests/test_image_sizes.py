"""Size is used, removed or asked about, and fine detail is not scaled away."""

import numpy as np
import pytest
from commands import evoweight
from made_up_images import grey, save, surveyed

from evoweight import AutoClassifier
from evoweight.data.media.images import load_image
from evoweight.data.media.intensity import learned_from
from evoweight.data.media.kinds import Finding, ImageSettings
from evoweight.encoders.auto_channels import image_channels
from evoweight.encoders.channel import features_of
from evoweight.support.errors import InputError

LABELS = np.array(["small", "large"] * 40)
CUTS = [grey(seed, side=64)[:side, :side] for seed, side in enumerate([24, 32] * 40)]


def channels(shapes, **keys):
    seen = {str(at): Finding(size=h * w, shorter_side=min(h, w), bands=1) for at, (h, w) in enumerate(shapes)}
    return image_channels(seen, learned_from(seen.values(), ImageSettings(**keys)), len(seen))


def test_if_size_predicts_the_label_fit_asks_and_the_answer_clears_the_doubt(tmp_path):
    with pytest.raises(InputError, match=r"(?s)`size_is`.*real.*cropping.*resolution"):
        AutoClassifier().fit(CUTS, LABELS)
    for at, (cut, label) in enumerate(zip(CUTS, LABELS, strict=True)):
        save(tmp_path / "cuts" / label / f"{at}.png", cut)
    result = evoweight(tmp_path, "fit", "cuts", "--out=results")
    assert result.returncode == 2 and "'images.size_is'" in result.stdout
    checked = surveyed(tmp_path / "cuts")
    assert "size predicts the label" in checked.doubts[0]
    del checked.doubts
    checked.options = {"images": ImageSettings(size_is="cropping")}
    assert not checked.doubts


def test_a_real_size_is_learned():
    model = AutoClassifier(size_is="real").fit(CUTS[:24], LABELS[:24])
    assert model.score(CUTS[24:], LABELS[24:]) == 1 and "size: " in model.formula_


def test_an_accident_of_cropping_leaves_no_trace():
    model = AutoClassifier(size_is="cropping").fit(CUTS[:24], LABELS[:24])
    np.testing.assert_array_equal(*(model.predict_proba([each]) for each in (CUTS[25], CUTS[25][4:-4, 4:-4])))
    assert model.score(CUTS[24:], LABELS[24:]) < 0.7


def test_under_cropping_the_smallest_images_lose_their_border_too():
    framed = np.pad(np.full((44, 44), 0.5, np.float32), 2)
    assert (
        channels([(48, 48), (64, 64)] * 9, size_is="cropping")["sift"].descriptor.decode(framed).min() > 0.4
    )


@pytest.mark.parametrize("shape", [(27, 27), (72, 72), (90, 40), (100, 250)])
def test_images_of_one_size_are_not_resampled(shape):
    pixels = grey(0, side=250)[: shape[0], : shape[1]]
    np.testing.assert_array_equal(channels([shape] * 9)["sift"].descriptor.decode(pixels), load_image(pixels))


def test_other_resolutions_are_only_ever_shrunk():
    sizes = {
        c.descriptor.images.size
        for n, c in channels([(100, 100), (300, 300)] * 9, size_is="resolution").items()
    }
    assert sizes == {64, 96}


@pytest.mark.parametrize("sides", [(500, 500), (480, 530, 570)])
def test_stripes_of_one_pixel_are_seen_in_large_images(sides):
    fine, side = channels([(side, side) for side in sides * 3])["ltp"], sides[0]
    striped = (grey(0, 5, side) + 12 * (-1) ** np.arange(side)).astype(np.uint8)
    first, second = features_of([striped, striped.T], {"": (fine, None)}, 1)[""].values
    np.testing.assert_array_equal(fine.descriptor.decode(striped), load_image(striped))
    assert abs(first - second).sum() > 1
