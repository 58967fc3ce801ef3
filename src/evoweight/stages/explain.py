"""Work out, on the first fold's training rows, what the figures of weights and of words show."""

import warnings
from typing import Any

from evoweight.descriptors.settings import PixelSettings, feature_settings
from evoweight.errors import DataWarning
from evoweight.evaluation.count_response import count_response, typical_counts
from evoweight.evaluation.explanation_files import write_explanation
from evoweight.evaluation.influence import influential_words, patches_of
from evoweight.evaluation.results import EVOLVED
from evoweight.evaluation.scores_file import best_learned
from evoweight.stages.job import Job, run
from evoweight.stages.retraining import best_svm
from evoweight.vocabulary.counts_file import CountedRows, read_counts
from evoweight.vocabulary.files import read_vocabulary
from evoweight.weighting.term_weighting import TermWeighting

_SCHEMES_SHOWN = ("tf", "sqrt-tf", "log-tf", "chi2-map", "boolean")


def _curves(job: Job, train: CountedRows) -> list[dict[str, Any]]:
    formulas = {(EVOLVED, p): best_learned(job.inputs(p))["formula"] for p in job.settings["presets"]}
    formulas |= {(name, ""): name for name in _SCHEMES_SHOWN if formulas}
    grid, settings, curves = (
        typical_counts(train.counts),
        job.settings["weighting"] | {"normalise": "none"},
        [],
    )
    for (method, preset), formula in formulas.items():
        weighting = TermWeighting(formula, layout=train.layout, **settings).fit(train.counts, train.labels)
        # These counts are made up, so an overflow on them says nothing of the scores.
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            curve = {"count": grid, "weight": count_response(weighting, train.counts, grid)}
        curves.append(job.settings["names"] | {"method": method, "preset": preset} | curve)
    return curves


def _words(job: Job, train: CountedRows) -> list[dict[str, Any]]:
    settings, centres = (
        feature_settings(job.settings["features"]),
        read_vocabulary(job.input("vocabulary"))[0],
    )
    assert isinstance(settings, PixelSettings)
    images = [job.settings["samples"][name]["path"] for name in train.samples]
    return [
        found._asdict() | {"patches": patches_of(found, train, images, centres, settings)}
        for found in influential_words(best_svm(job, job.inputs("rivals"), train), train)
    ]


def main(job: Job) -> None:
    train = read_counts(job.input("counts"), "train")
    curves, words = _curves(job, train), _words(job, train) if job.inputs("vocabulary") else []
    write_explanation(job.output("explanation"), job.provenance(), curves=curves, words=words)


if __name__ == "__main__":
    run(main)
