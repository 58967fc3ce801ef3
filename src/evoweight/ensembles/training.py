"""Members by name, and the held-out scores that fusion needs of them."""

from typing import Any

import numpy as np
from sklearn.base import clone

from evoweight.ensembles.adaboost_m2 import BoostedNets
from evoweight.ensembles.blend import Blend
from evoweight.ensembles.gaussian_process import GaussianProcess
from evoweight.ensembles.member import Member, held_out_scores
from evoweight.ensembles.rotboost import SubspaceRotBoost
from evoweight.ensembles.settings import DEFAULT_ENSEMBLE
from evoweight.ensembles.sigmoid_nets import SigmoidNet
from evoweight.ensembles.svms import SubspaceSvms, TunedSvm
from evoweight.samples.folds import lenient_folds

_CLASSES: dict[str, Any] = {
    "svm": TunedSvm,
    "rs-svm": SubspaceSvms,
    "gpc": GaussianProcess,
    "rs-ab": BoostedNets,
    "rs-rb": SubspaceRotBoost,
    **dict.fromkeys(("dl1", "dl2", "dl3"), SigmoidNet),
    DEFAULT_ENSEMBLE: Blend,
}


def new_member(name: str, parameters: dict[str, Any]) -> Member:
    return _CLASSES[name](**parameters)


def calibration_scores(
    fitted: Member, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None
) -> np.ndarray:
    """Of half the training rows, from a copy trained on the others: in-sample scores are too sure."""
    usable = (fold for fold in lenient_folds(classes, groups, 2, 0) if np.ptp(classes[fold[0]]))
    if (fold := next(usable, None)) is None:
        return fitted.class_scores(X)
    return held_out_scores(clone(fitted), X, classes, groups, fold)
