import numpy as np
import pytest
from commands import evoweight
from examples import texture_tiles, word_counts, write_class_folders
from PIL import Image
from scipy import ndimage, sparse
from sklearn.base import clone
from sklearn.datasets import load_wine

from evoweight import AutoClassifier, load_model
from evoweight.support.errors import InputError

LABELS, _, IMAGES = (np.array(column) for column in zip(*texture_tiles(12, 32), strict=True))
IS_TRAIN = np.arange(36) % 3 > 0


@pytest.fixture(scope="module")
def fitted():
    return AutoClassifier().fit(IMAGES[IS_TRAIN], LABELS[IS_TRAIN])


def test_files_arrays_and_pillows_images_score_alike(fitted, tmp_path):
    pictures = list(map(Image.fromarray, IMAGES[~IS_TRAIN]))
    for at, picture in enumerate(pictures):
        picture.save(tmp_path / f"{at:02}.png")
    expected = fitted.predict_proba(IMAGES[~IS_TRAIN])
    for samples in (pictures, sorted(tmp_path.iterdir())):
        np.testing.assert_array_equal(fitted.predict_proba(samples), expected)
    np.testing.assert_allclose(expected.sum(axis=1), 1)
    np.testing.assert_array_equal(fitted.classes_[expected.argmax(axis=1)], fitted.predict(pictures))
    assert fitted.score(pictures, LABELS[~IS_TRAIN]) > 0.8


def test_a_saved_model_and_two_threads_change_nothing(fitted, tmp_path):
    fitted.save(tmp_path / "one.h5")
    clone(fitted).set_params(n_jobs=2).fit(IMAGES[IS_TRAIN], LABELS[IS_TRAIN]).save(tmp_path / "two.h5")
    one, two = (load_model(tmp_path / f"{name}.h5") for name in ("one", "two"))
    np.testing.assert_array_equal(one.decision_function(IMAGES), two.decision_function(IMAGES))
    np.testing.assert_array_equal(one.predict(IMAGES), fitted.predict(IMAGES))
    assert one.formula_ == fitted.formula_


def test_training_rows_decide_whether_up_matters():
    """Two textures that each group holds another way, against one texture whose way is the class."""
    labels, groups = np.arange(200) % 2, np.arange(200) // 2 % 2
    tiles = {
        name: [tile for own, _, tile in texture_tiles(200, 32) if own == name] for name in ("brick", "grass")
    }
    streaks = [
        ndimage.gaussian_filter(tile, (0, 1 + label))
        for tile, label in zip(tiles["grass"], labels, strict=True)
    ]
    any_way = AutoClassifier().fit(list(map(np.rot90, streaks, groups)), labels, groups)
    assert any_way.score(list(map(np.rot90, streaks, 1 - groups)), labels) > 0.9
    bricks = list(map(np.rot90, tiles["brick"], labels))
    upright = AutoClassifier().fit(bricks[:32], labels[:32])
    assert upright.score(bricks[32:], labels[32:]) > 0.9

    # The shares themselves vary with the processor's arithmetic.
    def turned_share(model):
        return sum(float(part.split()[0]) for part in model.formula_.split(" | ") if "-turned" in part)

    assert turned_share(any_way) > turned_share(upright)


def test_a_class_that_shows_in_one_faint_band():
    rng, labels = np.random.default_rng(0), np.arange(32) % 2
    images = rng.random((32, 32, 32, 4)) * [5000, 5000, 5000, 40]
    images[labels == 1, ..., 3] = ndimage.gaussian_filter(images[labels == 1, ..., 3], (0, 1, 1))
    images = images.astype(np.uint16)
    assert AutoClassifier().fit(images[:16], labels[:16]).score(images[16:], labels[16:]) == 1


def test_tables_and_counts():
    counts, classes = word_counts(240, signal=1)
    for X, y in (load_wine(return_X_y=True), (sparse.csr_array(counts), classes)):
        fitted = AutoClassifier().fit(X[::2], y[::2])
        assert fitted.score(X[1::2], y[1::2]) > 0.9
        np.testing.assert_allclose(fitted.predict_proba(X[:3]).sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize(
    ("samples", "y", "message"),
    [
        (IMAGES[:3], [0, 1], "3 samples, but y has 2"),
        (IMAGES[:2], [0, 0], "only one class"),
        (["lost.png", "gone.png"], [0, 1], "lost.png"),
        ("images/", [0, 1], "list of samples"),
    ],
)
def test_bad_input(samples, y, message):
    with pytest.raises(InputError, match=message):
        AutoClassifier().fit(samples, y)


def test_a_folder_of_classes_needs_no_labels(tmp_path):
    for at, (label, image) in enumerate(zip(LABELS[IS_TRAIN], IMAGES[IS_TRAIN], strict=True)):
        (tmp_path / label).mkdir(exist_ok=True)
        Image.fromarray(image).save(tmp_path / label / f"{at:02}.png")
    model = AutoClassifier(random_state=np.random.RandomState(1)).fit(tmp_path)
    assert list(model.predict(str(tmp_path))) == sorted(LABELS[IS_TRAIN])
    assert model.score(tmp_path) == 1


def write_series(folder):
    rng = np.random.default_rng(0)
    for row in range(24):
        (folder / str(row % 2)).mkdir(parents=True, exist_ok=True)
        np.save(
            folder / f"{row % 2}/{row:02}.npy",
            np.sin(np.arange(40) * (1 + row % 2 / 4) + rng.normal(size=40)),
        )


@pytest.mark.parametrize("write", [write_class_folders, write_series])
def test_it_gives_the_model_of_the_command_fit(tmp_path, write):
    write(samples := tmp_path / "samples")
    saved = "reports/models/samples/best.h5"
    result = evoweight(tmp_path, "fit", "samples", "--out=out", "--", saved)
    assert result.returncode == 0, result.stdout
    theirs, ours = load_model(tmp_path / "out" / saved), AutoClassifier().fit(samples)
    assert ours.formula_ == theirs.formula_
    np.testing.assert_array_equal(ours.predict_proba(samples), theirs.predict_proba(samples))


def test_it_gives_the_model_of_fit_on_a_table(tmp_path):
    wine = load_wine(as_frame=True).frame.iloc[::2, [0, 6, 9, 13]].rename(columns={"target": "label"})
    wine.to_csv(tmp_path / "wine.csv", index=False)
    saved, columns = "reports/models/wine/best.h5", wine.drop(columns="label")
    assert evoweight(tmp_path, "fit", "wine.csv", "--out=out", "--", saved).returncode == 0
    np.testing.assert_array_equal(
        AutoClassifier().fit(columns, wine.label).predict_proba(columns),
        load_model(tmp_path / "out" / saved).predict_proba(columns),
    )
