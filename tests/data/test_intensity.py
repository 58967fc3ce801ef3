"""One range, learned from the training images, and new files that differ from those."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import tifffile
from made_up_images import grey, save, save_stains, twelve_bit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from evoweight import AutoClassifier, BagOfWords, load_model
from evoweight.cli import main
from evoweight.data.media.images import inspect, load_image
from evoweight.data.media.intensity import learned_from
from evoweight.data.media.kinds import ImageSettings
from evoweight.support.errors import InputError

ALL = ImageSettings(channel="all")
LEVELS = {"dim": 700, "bright": 2800}
TOO_FEW = "warning: the model had too few training samples or groups to tell which samples are unfamiliar\n"
LABELS = list(LEVELS) * 8
TRAINING, NEW = (
    [twelve_bit(first + at, LEVELS[label]) for at, label in enumerate(LABELS)] for first in (0, 50)
)


def learned(pictures, settings=ALL):
    return learned_from([inspect(picture, settings) for picture in pictures], settings)


def with_a_hot_pixel(pixels):
    return np.where(np.arange(pixels.size).reshape(pixels.shape) == 77, 65535, pixels).astype(np.uint16)


def test_the_range_is_common_and_robust():
    settings = learned(TRAINING * 2)
    ((black, white),) = settings.learned.ranges
    assert (black, white) == (0, 5120)
    np.testing.assert_allclose(load_image(NEW[0], None, settings), NEW[0] / 5120)
    assert learned([*map(with_a_hot_pixel, TRAINING * 2), twelve_bit(9, 40_000), grey(9)]) == settings
    np.testing.assert_allclose(load_image(grey(9), None, settings), grey(9) / 255, rtol=1e-6)


def test_each_stain_has_its_range_whatever_its_place(tmp_path):
    stains = [{"DAPI": twelve_bit(at, 20_000), "GFP": twelve_bit(at + 9, 300)} for at in range(6)]
    files = [
        save_stains(tmp_path / f"{at}.ome.tif", **dict(sorted(own.items(), reverse=at > 3)))
        for at, own in enumerate(stains)
    ]
    settings = learned(files)
    (dapi, gfp), last = settings.learned.ranges, load_image(files[-1], None, settings)
    assert settings.learned.stains == ("DAPI", "GFP") and gfp[1] < 600 < dapi[0]
    np.testing.assert_allclose(last[..., 1], (stains[-1]["GFP"] - gfp[0]) / (gfp[1] - gfp[0]), atol=1e-6)
    np.testing.assert_array_equal(
        load_image(files[-1], None, settings.model_copy(update={"channel": 1})), last[..., 1]
    )
    labelled = tmp_path / "imagej.tif"
    planes = np.stack([stains[-1]["GFP"], stains[-1]["DAPI"]])
    tifffile.imwrite(labelled, planes, imagej=True, metadata={"axes": "CYX", "Labels": ["GFP", "Dapi"]})
    np.testing.assert_array_equal(load_image(labelled, None, settings), last)


@pytest.mark.parametrize(("kind", "keys"), [("colour", {"words": 8}), ("phow", {"words": 40, "grids": [1]})])
def test_words_see_the_brightness_of_deep_images(kind, keys):
    pipeline = make_pipeline(BagOfWords(kind, **keys), LogisticRegression())
    assert pipeline.fit([*TRAINING, grey(0)], [*LABELS, "dim"]).score(NEW, LABELS) == 1
    with pytest.raises(InputError, match="it is uint8"):
        pipeline.predict([grey(1)])


def test_eight_bit_pixels_may_come_in_any_type():
    training, new = ([(pixels // 16).astype(np.uint8) for pixels in own] for own in (TRAINING, NEW))
    model = AutoClassifier().fit(training, LABELS)
    expected = model.predict_proba(new)
    assert model.score(new, LABELS) == 1
    for change in (lambda own: own.astype(float), lambda own: own / 255, lambda own: own.astype(np.int64)):
        np.testing.assert_allclose(model.predict_proba(list(map(change, new))), expected, atol=1e-3)
    with pytest.raises(InputError, match=r"it is uint16, .* the model takes uint8"):
        model.predict(NEW)


@pytest.fixture(scope="module")
def stained_model(tmp_path_factory):
    """Only the first stain tells the classes apart, by its brightness."""
    folder = tmp_path_factory.mktemp("stained")
    for at, (label, pixels) in enumerate(zip(LABELS, TRAINING, strict=True)):
        save_stains(folder / f"data/{label}/{at}.ome.tif", DAPI=pixels, GFP=twelve_bit(100 + at, 1500))
    AutoClassifier().fit(folder / "data").save(folder / "model.h5")
    return folder / "model.h5"


@pytest.fixture
def predict(stained_model, tmp_path, capsys):
    def run(stains_of, *options):
        for at, pixels in enumerate(NEW):
            save_stains(tmp_path / f"{at:02}.ome.tif", **stains_of(pixels, twelve_bit(200 + at, 1500)))
        status = main(["predict", str(stained_model), str(tmp_path), *options])
        out, said = capsys.readouterr()
        return (None if status else pd.read_csv(io.StringIO(out)).label.tolist()), said

    return run


def test_ordinary_files_hot_pixels_and_another_order_predict_alike(predict):
    assert predict(lambda dapi, gfp: {"DAPI": dapi, "GFP": gfp}) == (LABELS, TOO_FEW)
    assert predict(lambda dapi, gfp: {"GFP": gfp, "DAPI": with_a_hot_pixel(dapi)}) == (LABELS, TOO_FEW)
    assert predict(lambda dapi, gfp: {"DAPI": dapi, "GFP": gfp}, "--probabilities") == (LABELS, TOO_FEW)
    labels, said = predict(lambda dapi, gfp: {"DAPI": dapi, "RFP": gfp})
    assert not labels and "its channels are DAPI and RFP, but the model's are DAPI and GFP" in said


def test_another_depth_needs_its_factor(predict, stained_model):
    def exported(dapi, gfp):
        return {"DAPI": (dapi >> 4).astype(np.uint8), "GFP": (gfp >> 4).astype(np.uint8)}

    labels, said = predict(exported)
    assert not labels and all(word in said for word in ("00.ome.tif", "uint8", "uint16", "--rescale"))
    assert predict(exported, "--rescale", "16") == (LABELS, TOO_FEW)
    assert "greater than 0" in predict(exported, "--rescale", "0")[1]
    arrays = [np.dstack([pixels, twelve_bit(7, 1500)]) for pixels in NEW]
    assert load_model(stained_model).predict([own.astype(float) for own in arrays]).tolist() == LABELS
    with pytest.raises(InputError, match="it is float64, with values up to 0"):
        load_model(stained_model).predict([own / 65535 for own in arrays])


def test_what_differs_is_named(predict):
    said = predict(lambda dapi, gfp: {"DAPI": np.tile(dapi, (3, 3)), "GFP": np.tile(gfp, (3, 3))})[1]
    assert (
        "16 of 16 sample(s) have 96 x 96 pixels, and the training images had 32 x 32. They are shrunk" in said
    )
    assert (
        "16 of 16 sample(s) are brighter" in predict(lambda dapi, gfp: {"DAPI": dapi * 8, "GFP": gfp * 8})[1]
    )


def test_a_huge_image_within_the_limit_gives_no_raw_warning(tmp_path):
    save(tmp_path / "huge.png", np.zeros((9500, 9500), bool))
    code = "import sys; from evoweight.data.media.decoding import decode; decode(sys.argv[1])"
    assert not subprocess.check_output(
        [sys.executable, "-c", code, tmp_path / "huge.png"], stderr=subprocess.STDOUT
    )
