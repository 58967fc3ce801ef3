import doctest

import pytest
from examples import texture_tiles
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
