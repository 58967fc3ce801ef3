"""A user's function as a descriptor."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from clips import arm_raise, drifting, passing, tone
from examples import texture_tiles
from PIL import Image

from evoweight import BagOfWords
from evoweight.descriptors.own import Own
from evoweight.encoders.channel import Channel, features_of
from evoweight.support.errors import DataWarning, InputError
from evoweight.workflow.config import Config

MANUAL = (Path(__file__).parents[2] / "docs/own-descriptor.md").read_text()
KIND = "my_module:describe"
TILES = [tile for *_, tile in texture_tiles(2)]


def example(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.S)[1]


def returning(expression):
    return f"import sys\nimport numpy as np\ndef describe(sample):\n    return {expression}\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    def module(code):
        (tmp_path / "my_module.py").write_text(code)
        importlib.invalidate_caches()

    monkeypatch.syspath_prepend(tmp_path)
    yield module
    sys.modules.pop("my_module", None)


@pytest.fixture
def image(tmp_path):
    Image.fromarray(TILES[0]).save(tmp_path / "cell.png")
    return tmp_path / "cell.png"


def planned(sample, **keys):
    found = Own(kind=KIND, **keys).found_keys(sample)
    return Channel.of({"kind": KIND, **keys, **found})


def test_the_manuals_example_counts_words(write):
    write(example("python"))
    assert Config.parse(yaml.safe_load(example("yaml"))).channel("mine").encoder.words == 20
    samples = [*TILES, np.dstack([TILES[0]] * 3), np.zeros((3, 3))]
    counts = BagOfWords(KIND, words=20, n_jobs=2).fit_transform(samples).toarray().reshape(8, 5, 20)
    assert counts.sum(axis=2).tolist() == [[25, 4, 6, 6, 9]] * 7 + [[0] * 5]


def test_the_manual_has_the_defaults_of_the_vocabulary():
    encoder = Channel.of({"kind": KIND}).encoder
    assert f"{encoder.words} words and `grids: {list(encoder.grids)}`" in MANUAL


@pytest.mark.parametrize("form", ["np.array([sample.max(), 2])", "[sample.max(), 2]", "sample.max(), 2"])
def test_one_vector_is_the_samples_row(write, form):
    write(returning(form))
    channel = planned(TILES[0])
    assert channel.encoder.layout is None
    assert Channel.of(channel.flat) == channel
    np.testing.assert_allclose(
        features_of(TILES, {"": (channel, None)}, 2)[""].values, [[t.max() / 255, 2] for t in TILES], 1e-6
    )


@pytest.mark.parametrize(
    ("medium", "sample", "expected"),
    [
        ("images", TILES[0], TILES[0] / 255),
        ("images", np.dstack(TILES[:3]), np.dstack(TILES[:3]) / 255),
        ("video", drifting((0, 1)), drifting((0, 1)) / 255),
        ("depth", passing("ball"), passing("ball")),
        ("skeletons", arm_raise(True), arm_raise(True)),
        ("series", np.array([1, np.nan, 3]), np.array([[1], [2], [3]])),
        ("descriptors", np.eye(3), np.eye(3)),
    ],
)
def test_what_each_medium_gives(write, medium, sample, expected):
    write(returning("[*sample.shape, *sample.ravel()[:500]]"))
    found = Own(kind=KIND, medium=medium, local=False).extract(sample).whole
    np.testing.assert_allclose(found, [*expected.shape, *expected.ravel()[:500]], 1e-6)


def test_a_sound_comes_with_its_rate(write):
    write(returning("[len(sample[0]), sample[1]]"))
    sound = (tone(440), 16000)
    assert planned(sound, medium="audio").descriptor.extract(sound).whole.tolist() == [len(sound[0]), 16000]


def test_one_position_is_a_time(write):
    write(returning("sample, np.linspace(0, 1, len(sample))"))
    words = BagOfWords(KIND, words=2, grids=[2], settings={"medium": "series"})
    assert sorted(words.fit_transform([np.array([0, 0, 5, 5])]).toarray().reshape(2, 2).tolist()) == [
        [0, 2],
        [2, 0],
    ]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("None", "must return real numbers, not None"),
        ("{'area': 3}", "must return real numbers, not {'area': 3}"),
        ("['1', '2']", "must return real numbers"),
        ("np.fft.fft(sample[0])", "must return real numbers"),
        ("(value for value in sample[0])", "must return real numbers, not <generator"),
        ("3.5", "not the shape ()"),
        ("[]", "not the shape (0,)"),
        ("sample", "not the shape (40, 40)"),
        ("[[1, 2], [3]]", "no array of numbers"),
        ("[[1, 2], [3]], [0, 1]", "no array of numbers"),
        ("[1, np.nan]", "NaN, infinite"),
        ("np.ma.masked_less([1, 2, 3], 2)", "NaN, infinite"),
        ("[[1e30]], [0]", "over 1e15"),
        ("np.histogram(sample)", "its vectors must be rows, not of the shape (10,)"),
        ("sample, None", "must return real numbers, not None"),
        ("sample, [0.5]", "40 vectors, but positions shaped (1,)"),
        ("sample, sample[:, :3]", "40 vectors, but positions shaped (40, 3)"),
        ("sample, np.arange(40)", "do not lie within 0 to 1"),
        ("sample, np.full(40, np.nan)", "NaN"),
        ("sample[0]", "must return (vectors, positions) for every sample"),
        ("1 / 0", "my_module.py, line 4: ZeroDivisionError"),
        ("np.linalg.inv(sample[:2])", "my_module.py, line 4: LinAlgError"),
        ("sys.exit('no nucleus')", "my_module.py, line 4: SystemExit('no nucleus')"),
    ],
)
def test_a_bad_result_names_the_sample(write, image, expression, message):
    write(returning(expression))
    with pytest.raises(InputError, match=re.escape(f"{image}: {KIND} ") + ".*" + re.escape(message)):
        Own(kind=KIND).extract(image)


@pytest.mark.parametrize("expression", ["sample[0]", "sample, np.zeros(len(sample))"])
def test_vectors_keep_their_length(write, image, expression):
    write(returning(expression))
    with pytest.raises(InputError, match=r"cell\.png: .* 40 values a vector, but 7 for another sample"):
        planned(TILES[0][:, :7]).descriptor.extract(image)


def test_vectors_keep_their_length_without_a_plan(write, image):
    write(returning("sample, np.zeros(len(sample))"))
    with pytest.raises(InputError, match=r"cell\.png: .* 40 values a vector, but 7 for another sample"):
        BagOfWords(KIND, words=2).fit([TILES[0][:, :7], image])


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("", "has no attribute 'describe'"),
        ("def describe(:", "SyntaxError"),
        ("import a_missing_library", "No module named 'a_missing_library'"),
        ("raise SystemExit(2)", "SystemExit"),
        ("def describe(): pass", "failed in its call: TypeError"),
        ("describe = 3", "not callable"),
    ],
)
def test_a_function_that_cannot_be_called_is_named(write, image, code, message):
    write(code)
    with pytest.raises(InputError, match=f"{KIND} .*{message}"):
        planned(image)


@pytest.mark.parametrize("kind", ["my-module:describe", "folder/my_module.py:describe", "my_module:"])
def test_a_malformed_kind_is_named(kind):
    with pytest.raises(InputError, match=r"features\.kind: .*module:function"):
        Channel.of({"kind": kind})


def test_a_model_imports_only_what_is_allowed(write, image):
    write(example("python"))
    keys = planned(image).flat
    del sys.modules["my_module"]
    with pytest.raises(InputError, match="--allow my_module"):
        Channel.of(keys).descriptor.admit(["my"])
    assert "my_module" not in sys.modules
    Channel.of(keys).descriptor.admit(["my_module"])
    with pytest.warns(DataWarning, match="my_module has changed"):
        Channel.of(keys | {"source": "another"}).descriptor.admit(["my_module"])


def test_the_digest_follows_the_code_and_what_it_imports(write, tmp_path):
    def digest(scale):
        (tmp_path / "my_scale.py").write_text(scale)
        own = f"Own(kind={KIND!r}, medium='series')"
        code = f"from evoweight.descriptors.own import Own; print({own}.found_keys([1]))"
        path = os.pathsep.join(sys.path)
        return subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": path})

    write("import my_scale\n" + returning("[my_scale.SCALE]"))
    assert digest("SCALE = 1") == digest("SCALE = 1  # A comment.") != digest("SCALE = 10")


def test_an_installed_function_serves_too():
    found = Own(kind="skimage.feature._hog:hog").found_keys(TILES[0])
    assert (found["local"], found["width"]) == (False, 3 * 3 * 81)
