"""The baseline for a network's words: the same SVM on its pooled feature."""

from typing import Literal

from evoweight.methods.method import Classifier, Training
from evoweight.methods.weighted import SvmMethod


class PooledSvm(SvmMethod):
    sentence = "the same SVM on the network's pooled feature"
    kind: Literal["pooled_svm"] = "pooled_svm"

    def fit(self, training: Training) -> Classifier:
        from evoweight.methods.solvers.feature_maps import AsGiven
        from evoweight.methods.solvers.weighted_svm import fit_weighted_svm

        return fit_weighted_svm(AsGiven(), training, self.scoring)
