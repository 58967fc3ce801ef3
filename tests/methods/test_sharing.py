"""A model that is saved by default can be passed on: it holds no name, no path and no training row."""

import json
import re
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from commands import snakemake
from examples import texture_tiles
from PIL import Image
from scipy.spatial.distance import cdist

from evoweight import load_model
from evoweight.descriptors.network_files import folder_of, pinned
from evoweight.encoders.channel import Channel, features_of
from evoweight.encoders.features import Features
from evoweight.encoders.kmeans import kmeans
from evoweight.encoders.mixture import fit_mixture
from evoweight.methods.aggregates import block_means, centres_of
from evoweight.methods.ensemble import Ensemble
from evoweight.methods.familiarity import views_of
from evoweight.methods.members.columns import ColumnCoding
from evoweight.methods.members.settings import Sizes
from evoweight.methods.method import ROWS, Training
from evoweight.methods.model import Model
from evoweight.methods.model_file import write_model
from evoweight.methods.sharing import shareable_channel
from evoweight.methods.solvers.gaussian_maps import kernel_scaling
from evoweight.methods.trust import Trust, marks_of
from evoweight.support.errors import InputError

TRAINING_ROWS = 53
"""A prime, so that no array has this length by chance."""
PRIVATE = ("MRN41", "biopsy", "Zanzibar", "private-folder")
MODELS = {
    "table": "table/best.h5",
    "images": "images/best.h5",
    "fused": "words/phow+ltp/robust/fused.h5",
    "ensemble": "words/ltp/robust/ensemble.h5",
}


def write_samples(folder):
    """The images' sheet has absolute paths, and a blank image, which a warning names."""
    rng, rows = np.random.default_rng(0), np.arange(TRAINING_ROWS + 8)
    common = {
        "label": np.array(["brick", "grass"])[rows // 2 % 2],
        "group": [f"MRN{4100 + (row + 1) // 2}" for row in rows],
        "split": np.where(rows < TRAINING_ROWS, "train", "test"),
    }
    table = pd.DataFrame(rng.normal(50, 9, (len(rows), 6)).round(3), columns=list("uvwxyz"))
    table["town"] = np.where(rows == 5, "Zanzibar", rng.choice(["east", "west"], len(rows)))
    table.assign(sample=[f"biopsy{row}" for row in rows], **common).to_csv(folder / "table.csv", index=False)
    tiles = {(name, number): tile for name, number, tile in texture_tiles(len(rows), 32)}
    files = [folder / f"biopsy{rng.bytes(4).hex()}.png" for _ in rows]
    for row, file, label in zip(rows, files, common["label"], strict=True):
        Image.fromarray(tiles[label, row] * (row != 3)).save(file)
    pd.DataFrame({"path": files, **common}).to_csv(folder / "images.csv", index=False)
    return table[:TRAINING_ROWS].to_numpy(), files[:TRAINING_ROWS]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private-folder")
    cells, files = write_samples(folder)
    datasets = {
        "table": {"path": str(folder / "table.csv"), "features": ["auto"]},
        "images": {"path": str(folder / "images.csv"), "features": ["auto"]},
        "words": {"path": str(folder / "images.csv"), "features": ["phow", "ltp"]},
    }
    config = {
        "datasets": datasets,
        "features": {"phow": {"words": 8, "sizes": [4], "grids": [1]}, "ltp": {"mapping": "riu2"}},
        "schemes": ["tf"],
        "search": {"seeds": 0},
        "ensembles": {"robust": {"trees": 20}},
    }
    result = snakemake(folder, *(f"reports/models/{model}" for model in MODELS.values()), config=config)
    assert result.returncode == 0, result.stdout
    return folder, cells, files


def contents_of(path):
    """The numeric arrays by name, and all texts: names, attributes and values."""
    arrays, texts = {}, []

    def visit(name, item):
        texts.extend([name, *map(str, item.attrs), *map(str, item.attrs.values())])
        if isinstance(item, h5py.Dataset) and item.dtype == object:
            texts.extend(np.ravel(item.asstr()[()]))
        elif isinstance(item, h5py.Dataset):
            arrays[name] = np.asarray(item[()])

    with h5py.File(path) as file:
        visit("", file)
        file.visititems(visit)
    return arrays, texts


def arrays_that_hold(rows, arrays):
    """Those with one of the rows, even rounded to half precision, as the start of a row or of a column."""
    rows = rows[abs(rows).max(axis=1) > 1e-3]  # A blank image's zeros are like any small weights.
    width, apart = rows.shape[1], cdist(rows, rows)
    tolerance = 0.05 * apart[apart > 0].min()
    return {
        name
        for name, array in arrays.items()
        if array.ndim == 2
        for turned in (array, array.T)
        if len(turned) and turned.shape[1] >= width and cdist(turned[:, :width], rows).min() < tolerance
    }


def forms_of_a_table(model, cells):
    """The numbers as given, as the model codes them, and standardised."""
    numbers = cells[:, :6].astype(float)
    coded = model.classifier.coding_of(ROWS)(cells)[:, :6]
    return numbers, coded, (numbers - numbers.mean(axis=0)) / numbers.std(axis=0)


@pytest.mark.parametrize("model", MODELS)
def test_it_names_no_sample_group_or_folder(study, model):
    folder = study[0]
    splits = (folder / "data/derived" / MODELS[model].split("/")[0] / "splits.json").read_text()
    assert "MRN" in splits and "biopsy" in splits
    path = folder / "reports/models" / MODELS[model]
    text = "\n".join(contents_of(path)[1])
    assert "brick" in text
    assert not re.findall(r'(?:^|["\s])/\w[^"\s]*', text)
    # The bytes also cover what HDF5 no longer lists.
    assert [word for word in PRIVATE if word in text or word.encode() in path.read_bytes()] == []


@pytest.mark.parametrize("model", MODELS)
def test_it_holds_no_training_row(study, model):
    folder, cells, files = study
    path = folder / "reports/models" / MODELS[model]
    arrays, loaded = contents_of(path)[0], load_model(path)
    assert loaded.trust.familiarity.has_bar
    assert [name for name, array in arrays.items() if TRAINING_ROWS in array.shape] == ["trust/seen"]
    if model == "table":
        forms = forms_of_a_table(loaded, cells)
    else:
        channels = features_of(files, loaded.channels, 1)
        vectors = [features.values for features in channels.values() if not features.layout]
        views = dict(views_of(loaded.classifier, channels, np.arange(TRAINING_ROWS))).values()
        forms = (*vectors, *(np.sqrt(abs(each)) for each in vectors), *views)
    assert [arrays_that_hold(rows, arrays) for rows in forms] == [set()] * len(forms)


def test_the_search_for_rows_finds_those_of_a_kernel_machine(study, tmp_path):
    cells = study[1]
    classifier = Ensemble.of("gpc", Sizes()).fit(Training({ROWS: Features(cells)}, np.arange(len(cells)) % 2))
    write_model(model := Model("ensemble", classifier), tmp_path / "gpc.h5", {})
    arrays = contents_of(tmp_path / "gpc.h5")[0]
    assert arrays_that_hold(forms_of_a_table(model, cells)[1], arrays) == {"ensemble/members/gpc/state/rows"}


def test_the_coding_holds_no_value_of_a_row():
    rng = np.random.default_rng(0)
    cells = np.column_stack([rng.normal(size=(31, 3)), np.eye(31)[4] * 77])
    coding = ColumnCoding.learn_shareable(cells, None)
    highs = coding.lows[:3] + 1 / coding.scales[:3]
    kept = np.r_[coding.medians[:3], coding.lows[:3], highs, block_means(cells[:, :3], 100).ravel()]
    assert abs(kept[:, None] - cells[:, :3].ravel()).min() > 1e-6
    assert (coding.medians[3], coding.lows[3], coding.scales[3]) == (0, 0, 0)


def test_a_centre_is_the_mean_of_three_rows_and_never_of_one_group_or_of_copies():
    groups = np.arange(30) // 3
    centres = centres_of(np.eye(30), groups)
    assert set(centres.ravel()) == {0, 1 / 3} and (centres > 0).sum(axis=0).max() == 1
    assert all(len(set(groups[centre > 0])) > 1 for centre in centres)
    assert centres_of(np.eye(10)[groups], None).max() == 1 / 3


def test_a_kernels_scaling_does_not_show_the_one_row_that_uses_a_column():
    rows = np.random.default_rng(0).normal(size=(60, 40))
    rows[:, 0] = np.eye(60)[7]
    covariance = np.linalg.matrix_power(kernel_scaling(rows), -2)
    assert np.corrcoef(np.cov(rows.T)[0, 1:], rows[7, 1:])[0, 1] > 0.95
    assert np.corrcoef(covariance[0, 1:], rows[7, 1:])[0, 1] < 0.8


def test_no_word_is_one_samples_vector():
    vectors = np.random.default_rng(0).normal(size=(60, 8)).astype(np.float32)
    for words in kmeans(vectors, 40, 0), fit_mixture(vectors, 40, True, 0, 1)["means"]:
        assert cdist(words, vectors).min() > 0.05


@pytest.mark.parametrize(("decimals", "is_marked"), [(0, False), (4, True)])
def test_rows_that_could_be_guessed_from_their_marks_get_none(decimals, is_marked):
    cells = np.random.default_rng(0).normal(50, 9, (40, 5)).round(decimals)
    training, digests = Training({ROWS: Features(cells)}, np.arange(40) % 2), list(map(repr, cells.tolist()))
    classifier = Ensemble.of("logistic", Sizes()).fit(training)
    trust = Trust.learn(classifier, training, classifier.held_out(training), digests)
    assert np.isin(marks_of(digests), trust.seen).tolist() == [is_marked] * 40


def test_a_networks_folder_is_found_without_its_path(tmp_path, monkeypatch):
    (network := tmp_path / "private-folder/net").mkdir(parents=True)
    (network / "config.json").write_text("{}")
    (network / "model.safetensors").write_text("weights")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "this machine"))
    monkeypatch.chdir(tmp_path)
    channel = shareable_channel(Channel.of({"kind": "deep", **pinned(str(network), None)}))
    assert "private-folder" not in json.dumps(channel.flat)
    kept = Channel.of(channel.flat).descriptor
    assert folder_of(kept.network, kept.revision) == network
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another machine"))
    with pytest.raises(InputError, match="working directory as 'net'"):
        folder_of(kept.network, kept.revision)
    shutil.copytree(network, tmp_path / "net")
    assert folder_of(kept.network, kept.revision) == tmp_path / "net"
    (tmp_path / "net/model.safetensors").write_text("other weights")
    with pytest.raises(InputError, match="not those that the words were learned with"):
        folder_of(kept.network, kept.revision)
