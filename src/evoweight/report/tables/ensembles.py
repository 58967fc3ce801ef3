"""The tables of Nanni et al.: AUC with mean ranks, and which method beats which; and our fusion."""

from collections.abc import Iterator

import pandas as pd

from evoweight.evaluation import ranks
from evoweight.evaluation.results import BEST_STANDARD, EVOLVED, FUSED, POOLED_SVM
from evoweight.methods.members.settings import DEFAULT_ENSEMBLE
from evoweight.report.stored import RUN, Stored
from evoweight.report.tables.cells import Table, number, with_best

ALPHA = 0.10
"""The level that Nanni et al. use."""

TOO_FEW = "too few data sets"
_POOL = ["features", "preset"]


def pools(scores: pd.DataFrame) -> Iterator[tuple[tuple[str, str], pd.DataFrame]]:
    """AUC by data set and method. Features are kept apart, as two kinds on one set are not independent."""
    ensembles = scores[(scores.preset != "") & (scores.seed == "") & (scores.method != FUSED)]
    for key, rows in ensembles.groupby(_POOL, sort=False):
        yield key, 100 * rows.pivot_table("auc", "dataset", "method", sort=False, dropna=False)


def comparable(aucs: pd.DataFrame) -> pd.DataFrame:
    """The methods that ran on every set that has an AUC."""
    return aucs.dropna(how="all").dropna(axis=1)


def _methods(stored: Stored) -> list[str]:
    return list(dict.fromkeys(method for _, aucs in pools(stored["scores"]) for method in aucs))


def auc_table(stored: Stored) -> Table:
    rows, methods = [], _methods(stored)
    for key, aucs in pools(stored["scores"]):
        rows += [[*key, name, *with_best(line.reindex(methods))] for name, line in aucs.iterrows()]
        if len(full := comparable(aucs)) > 1:
            places = pd.Series(ranks.mean_ranks(full.values), full.columns)
            rows.append([*key, "mean", *with_best(full.mean().reindex(methods))])
            rows.append([*key, "mean rank", *with_best(places.reindex(methods), lowest=True)])
    caption = "Test AUC, %, one class against all, averaged over classes and folds. Rank 1 is the best."
    return Table("Ensembles", caption, [*_POOL, "dataset", *methods], rows, 3, may_turn=True)


def _outcome(test: ranks.Wilcoxon, reachable: bool) -> str:
    if not reachable:
        return TOO_FEW
    return "no difference" if test.p >= ALPHA else "win" if test.leads else "loss"


def wilcoxon_table(stored: Stored) -> Table:
    rows, methods = [], _methods(stored)
    for key, aucs in pools(stored["scores"]):
        aucs, outcomes = comparable(aucs), {}
        reachable = ranks.can_reach(ALPHA, len(aucs))
        for at, first in enumerate(aucs):
            for second in aucs.columns[:at]:
                test = ranks.wilcoxon(aucs[first], aucs[second])
                outcomes[first, second] = _outcome(test, reachable)
                outcomes[second, first] = _outcome(test._replace(leads=not test.leads), reachable)
        rows += [[*key, first, *(outcomes.get((first, second), "") for second in methods)] for first in aucs]
    caption = (
        f"The row's method against the column's, by Wilcoxon's signed-rank test over data sets at {ALPHA}, "
        "not corrected for multiple tests. With under 5 data sets it cannot reach significance."
    )
    return Table("Ensembles in pairs", caption, [*_POOL, "method", *methods], rows, 3)


def holm_table(stored: Stored) -> Table:
    rows, control = [], dict(stored.about("report"))["control"]
    for key, aucs in pools(stored["scores"]):
        aucs = comparable(aucs)
        others = [method for method in aucs if method != control] if control in aucs else []
        tests = [ranks.wilcoxon(aucs[control], aucs[method]) for method in others]
        reachable = ranks.can_reach(ALPHA, len(aucs), len(others))
        for method, test, p in zip(others, tests, ranks.holm([t.p for t in tests]), strict=True):
            figures = (number(value, 4) for value in ((aucs[control] - aucs[method]).mean(), test.p, p))
            rows.append(
                [*key, control, method, str(len(aucs)), *figures, _outcome(test._replace(p=p), reachable)]
            )
    caption = f"The control against each other method, by Wilcoxon's test with Holm's correction, at {ALPHA}."
    header = [*_POOL, "control", "method", "datasets", "auc_gain", "p", "holm_p", "outcome"]
    return Table("Ensembles against a control", caption, header, rows, 4)


def fusion_table(stored: Stored) -> Table:
    scores, rows = stored["scores"], []
    leading = scores[scores.method.isin([FUSED, EVOLVED, BEST_STANDARD, POOLED_SVM, DEFAULT_ENSEMBLE])]
    for dataset, of_set in leading.groupby("dataset", sort=False):
        if FUSED in set(of_set.method):
            f1s = 100 * of_set.groupby(["features", "preset", "method"], sort=False).macro_f1.mean()
            rows += [[dataset, *key, cell] for key, cell in zip(f1s.index, with_best(f1s), strict=True)]
    caption = "Test macro-F1, %, of one model on all features of a data set, beside its parts."
    return Table("Fusion", caption, [*RUN, "method", "macro-F1"], rows, 4)
