"""The tables of Nanni et al.: AUC with mean ranks, and which method beats which."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd
from tabulate import tabulate

from evoweight.ensembles.settings import FUSED
from evoweight.evaluation import ranks
from evoweight.evaluation.results import BEST_STANDARD, EVOLVED

POOL = ["features", "preset"]
TOO_FEW = "too few data sets"
AUC_CAPTION = "Test AUC, %, one class against all, averaged over classes and folds. Rank 1 is the best."
WILCOXON_CAPTION = (
    f"The row's method against the column's, by Wilcoxon's signed-rank test over data sets at {ranks.ALPHA}, "
    "not corrected for multiple tests."
)
HOLM_CAPTION = (
    f"The control against each other method, by the same test with Holm's correction, at {ranks.ALPHA}."
)


def pools(scores: pd.DataFrame) -> Iterator[tuple[tuple[str, str], pd.DataFrame]]:
    """AUC by data set and method. Features are kept apart, as two kinds on one set are not independent."""
    own = scores[(scores.preset != "") & ~scores.method.isin([EVOLVED, FUSED])]
    for key, rows in own.groupby(POOL, sort=False):
        aucs = 100 * rows.pivot_table("auc", "dataset", "method", sort=False, dropna=False)
        yield key, aucs


def comparable(aucs: pd.DataFrame) -> pd.DataFrame:
    """The methods that ran on every set that has an AUC."""
    return aucs.dropna(how="all").dropna(axis=1)


def auc_table(scores: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for key, aucs in pools(scores):
        lines = list(aucs.iterrows())
        if len(full := comparable(aucs)) > 1:
            lines += [
                ("mean", full.mean()),
                ("mean rank", pd.Series(ranks.mean_ranks(full.values), full.columns)),
            ]
        rows += [dict(zip(POOL, key, strict=True)) | {"dataset": name, **line} for name, line in lines]
    return pd.DataFrame(rows, columns=None if rows else [*POOL, "dataset"]).round(2)


def _outcome(test: ranks.Wilcoxon, reachable: bool) -> str:
    if not reachable:
        return TOO_FEW
    return "no difference" if test.p >= ranks.ALPHA else "win" if test.leads else "loss"


def wilcoxon_table(scores: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for key, aucs in pools(scores):
        aucs = comparable(aucs)
        reachable = ranks.can_reach(ranks.ALPHA, len(aucs))
        lines = {method: dict.fromkeys(aucs, "") for method in aucs}
        for first, second in combinations(aucs, 2):
            test = ranks.wilcoxon(aucs[first], aucs[second])
            lines[first][second] = _outcome(test, reachable)
            lines[second][first] = _outcome(test._replace(leads=not test.leads), reachable)
        rows += [dict(zip(POOL, key, strict=True)) | {"method": name, **line} for name, line in lines.items()]
    return pd.DataFrame(rows, columns=None if rows else [*POOL, "method"])


def holm_table(scores: pd.DataFrame, control: str) -> pd.DataFrame:
    rows = []
    for key, aucs in pools(scores):
        aucs = comparable(aucs)
        others = [method for method in aucs if method != control] if control in aucs else []
        tests = [ranks.wilcoxon(aucs[control], aucs[method]) for method in others]
        reachable = ranks.can_reach(ranks.ALPHA, len(aucs), len(others))
        for method, test, p in zip(
            others, tests, ranks.holm([t.p for t in tests]) if tests else (), strict=True
        ):
            gain = (aucs[control] - aucs[method]).mean()
            rows.append(
                [*key, control, method, len(aucs), gain, test.p, p, _outcome(test._replace(p=p), reachable)]
            )
    columns = [*POOL, "control", "method", "datasets", "auc_gain", "p", "holm_p", "outcome"]
    return pd.DataFrame(rows, columns=columns).round(4)


def summary(scores: pd.DataFrame) -> list[str]:
    """Sections for the terminal: one table a pool, and each fusion beside its parts."""
    sections = []
    for key, table in auc_table(scores).groupby(POOL, sort=False):
        by_method = table.drop(columns=POOL).set_index("dataset").dropna(axis=1, how="all").T
        shown = tabulate(by_method.astype(object).where(by_method.notna(), None), "keys", floatfmt=".2f")
        sections.append(f"Ensembles ({', '.join(key)}): test AUC, %\n{shown}")
    f1s = 100 * scores.groupby(["dataset", *POOL, "method"], sort=False).macro_f1.mean()
    for (dataset, features, preset, method), f1 in f1s.items():
        if method == FUSED:
            parts = (
                f"{part} {name} {value:.2f}"
                for (of_set, part, of_preset, name), value in f1s.items()
                if of_set == dataset
                and of_preset in (preset, "")
                and name in (BEST_STANDARD, EVOLVED, "ensemble")
            )
            sections.append(f"{dataset} ({features}, {preset}): fused macro-F1 {f1:.2f}; {', '.join(parts)}")
    return sections
