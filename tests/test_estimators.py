import doctest
import pickle

import numpy as np
import pytest
from examples import texture_tiles, write_class_folders
from PIL import Image
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks

import evoweight
from evoweight import BagOfWords, EvolvedWeighting, TermWeighting


@estimator_checks.parametrize_with_checks(
    [
        EvolvedWeighting("quick", settings={"evaluations": 16, "folds": 2, "finalists": 1}),
        EvolvedWeighting("paper", settings={"population": 30, "generations": 1, "folds": 2}),
    ]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", evoweight.__all__)
def test_the_examples_in_the_docstrings(name):
    (examples,) = doctest.DocTestFinder(recurse=False).find(getattr(evoweight, name), globs={})
    assert examples.examples
    assert not doctest.DocTestRunner().run(examples).failed


def test_bag_of_words_passes_the_checks_that_need_no_table():
    for name in (
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
        "estimator_cloneable",
        "transformers_unfitted",
    ):
        getattr(estimator_checks, f"check_{name}")("BagOfWords", BagOfWords())


def test_images_go_through_a_pipeline_in_a_grid_search():
    labels, _, images = zip(*texture_tiles(8), strict=True)
    pipeline = make_pipeline(BagOfWords(settings={"sizes": [4]}), TermWeighting(), LinearSVC())
    grid = {"bagofwords__words": [2, 20], "termweighting__formula": ["tf", "sqrt(TF)"]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(list(images), list(labels))
    assert len(search.best_estimator_[0].vocabulary_) == search.best_params_["bagofwords__words"]
    assert search.best_score_ > 0.6


@pytest.mark.parametrize("encoder", ["counts", "soft"])
def test_the_pyramid_goes_with_the_rows(encoder):
    images = [image for *_, image in texture_tiles(3)]
    words = BagOfWords("dct", words=4, grids=[2], settings={"encoder": encoder}, random_state=0)
    pipeline = make_pipeline(words, TermWeighting("whole(TF); near(TF)"))
    found, rows = pipeline.fit_transform(image for image in images), words.transform(images)
    told = TermWeighting("whole(TF); near(TF)", layout=words.layout_)
    np.testing.assert_array_equal(found, told.fit_transform(rows))
    assert len(found) == 9 and np.array_equal(found[:, :4], found[:, 4:8])
    assert rows[[0, 2]].layout_ == pickle.loads(pickle.dumps(rows)).layout_ == words.layout_
    assert getattr(rows[:, :4], "layout_", None) is None
    names = pipeline.get_feature_names_out()
    assert (len(names), names[-1]) == (found.shape[1], "part1_word3_level0_cell3")
    assert len(set(words.get_feature_names_out())) == rows.shape[1]


def test_samples_as_a_folder_as_pillows_images_and_as_a_spent_generator(tmp_path):
    files = sorted(write_class_folders(tmp_path / "images").glob("*/*.png"))
    words = BagOfWords("dct", words=4, random_state=np.random.RandomState(0)).fit(tmp_path / "images")
    opened = (Image.open(file) for file in files)
    assert (words.transform(opened) != words.transform(str(tmp_path / "images"))).nnz == 0
    with pytest.raises(ValueError, match="generator of samples is empty"):
        words.transform(opened)
