"""Writes every measured figure of the docs from the study's stored tables. `make study` runs it.

In a page, the paragraph after `<!-- study: NAME -->` is what the function of that name gives.
"""

import re
from collections.abc import Iterable
from functools import cache
from math import nan
from pathlib import Path

import pandas as pd

from evoweight.evaluation import ranks
from evoweight.report.stored import read_csv
from evoweight.report.tables.ensembles import ALPHA, pools
from evoweight.support.errors import listed

ROOT = Path(__file__).parents[1]
PAGES = ("README.md", "docs/results.md", "docs/performance.md")
QUOTED = re.compile(r"(<!-- study: (\w+) -->\n\n)(?:.+\n)+")

_SCIENTIFIC = {
    "blood_cells": "white blood cells",
    "crc_nuclei": "colon nuclei",
    "plankton": "plankton",
    "glas": "colon glands",
    "magnetic_tile": "magnetic tiles",
    "rbc_fields": "red blood cells",
    "retinamnist": "retinas",
}
_PHOTOGRAPHS = {
    "flowers17": "flowers",
    "uc_merced": "aerial images",
    "scenes15": "15 Scenes",
    "caltech101": "Caltech-101",
}
# What Escalante et al. give for Caltech-101 and for 15 Scenes.
_PUBLISHED = {
    "tf": ("52.26", "59.12"),
    "boolean": ("58.43", "61.26"),
    "tf-idf": ("48.08", "56.51"),
    "tf-rf": ("52.30", "59.12"),
    "tf-chi": ("52.00", "55.02"),
    "tf-ig": ("51.43", "55.07"),
    "paper": ("61.05", "63.43"),
}
_BASE_METHODS = ("svm", "rs-svm", "gpc", "rs-ab", "rs-rb", "s-d")


@cache
def _stored(name: str) -> pd.DataFrame:
    file = ROOT / f"docs/study/{name}.csv"
    return pd.read_csv(file, dtype=str, keep_default_na=False) if name == "benchmarks" else read_csv(file)


def _where(name: str, **cells: str) -> pd.DataFrame:
    table = _stored(name)
    return table[(table[list(cells)] == list(cells.values())).all(axis=1)]


def _tenths(figure: str | float) -> str:
    return f"{float(figure):.1f}"


def _with_spread(mean: float, deviation: float) -> str:
    """Nothing, if the method was not run."""
    return " ± ".join(_tenths(figure) for figure in (mean, deviation) if pd.notna(figure))


def _measured(benchmark: str, start: str = "") -> pd.Series:
    rows = _where("benchmarks", benchmark=benchmark)
    return rows[rows.what.str.startswith(start)].iloc[0]


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    first, *others = (" ".join(f"| {' | '.join(cells)} |".split()) for cells in (header, *rows))
    return "\n".join([first, "|---" * (first.count("|") - 1) + "|", *others])


def _benchmark_rows(names: Iterable[str], columns: list[str]) -> list[list[str]]:
    """Indented rows are details of the row above."""
    rows = pd.concat(_where("benchmarks", benchmark=name) for name in names)
    return rows[~rows.what.str.startswith(" ")][columns].values.tolist()


def _of_image_sets(benchmark: str, column: str) -> pd.DataFrame:
    """A row a set, and a column for what follows the set's name."""
    rows = _where("benchmarks", benchmark=benchmark)
    names = pd.MultiIndex.from_frame(rows.what.str.split(": ", expand=True))
    return pd.to_numeric(rows[column].set_axis(names)).unstack()


def _image_scores() -> pd.DataFrame:
    rivals = {name: _of_image_sets(name, "peer")["macro-F1"] for name in ("dinov2", "fine-tuned")}
    scores = _of_image_sets("controls", "ours").assign(**rivals)
    scores.loc["mean"] = scores.loc[[*_SCIENTIFIC]].drop(columns="test images").mean()
    return scores


_BESIDE_NETWORKS = {"best --deep": "with `--deep`", "dinov2": "DINOv2", "fine-tuned": "fine-tuned ResNet-18"}
_IMAGE_SETS = _SCIENTIFIC | {"mean": "**mean of those seven**"} | _PHOTOGRAPHS


def headline() -> str:
    columns, scores = {"best": "evoweight"} | _BESIDE_NETWORKS, _image_scores()
    rows = (
        [_IMAGE_SETS[name], *(_with_spread(score, nan) for score in scores.loc[name, [*columns]])]
        for name in (*_SCIENTIFIC, "mean", "flowers17")
    )
    return _table(["images", *columns.values()], rows)


def images() -> str:
    columns = {name: f"`{name}`" for name in ("plain-sum", "fixed-recipe", "random-search", "best")}
    columns |= _BESIDE_NETWORKS
    scores = _image_scores()
    spreads = _of_image_sets("controls", "result").reindex_like(scores)
    rows = (
        [
            title,
            f"{scores.loc[name, 'test images']:.0f}" * (name != "mean"),
            *(_with_spread(scores.loc[name, column], spreads.loc[name, column]) for column in columns),
        ]
        for name, title in _IMAGE_SETS.items()
    )
    return _table(["set", "test images", *columns.values()], rows)


def few_samples() -> str:
    rows = []
    for name, title in ("flowers17", "Flowers-17"), ("uc_merced", "UC Merced"):
        for count in (1, 5):
            start = f"{name}, {count} a class, macro-F1 against"
            simple, log_tf = (_measured("few-samples", f"{start} {rival}") for rival in ("simple", "log-tf"))
            figures = map(_tenths, (simple.peer, log_tf.peer, simple.ours))
            rows.append([title, str(count), *figures])
    return _table(["set", "images a class", "`simple`", "`log-tf`", "`best`"], rows)


def media() -> str:
    def beside(rival: str, benchmark: str, score: str, time: str) -> list[str]:
        scores, times = _measured(benchmark, score), _measured(benchmark, time)
        return [
            f"{_tenths(scores.ours)} in {times.ours}",
            f"{rival} {_tenths(scores.peer)} in {times.peer}",
        ]

    series = _where("benchmarks", benchmark="series")
    sets = series[series.what.str.endswith(", accuracy")].sort_values("result", key=pd.to_numeric)
    rows = [["twelve UCR sets of series", "accuracy", *beside("MultiRocket", "series", "mean", "time")]]
    for extreme, row in ("our largest lead", sets.iloc[-1]), ("our worst loss", sets.iloc[0]):
        name, measure = row.what.split(", ")
        rows.append([f"{extreme}: {name}", measure, _tenths(row.ours), f"MultiRocket {_tenths(row.peer)}"])
    for rival in ("AutoGluon", "CatBoost"):
        starts = (f"{what} against {rival.lower()}" for what in ("mean AUC", "time"))
        rows.append(["nine UCI tables", "AUC", *beside(rival, "tables-peers", *starts)])
    for what, measure, start in ("spoken digits", "macro-F1", "spoken"), ("depth clips", "accuracy", "msr"):
        row = _measured("sound-and-depth", start)
        rows.append([what, measure, row.ours, row.peer.replace("simple", "`simple`")])
    return _table(["data", "measure", "`best`", "beside it"], rows)


def outcomes() -> str:
    names = ("numbers", "grades", "groups", "rare-cells", "intervals", "thresholds")
    return _table(["what", "evoweight", "beside"], _benchmark_rows(names, ["what", "ours", "peer"]))


def findings() -> str:
    names = ("planted", "false-differences", "rule", "suspects", "to-label")
    return _table(["what", "evoweight", "beside"], _benchmark_rows(names, ["what", "ours", "peer"]))


def lab_samples() -> str:
    names = ("cells-in-fields", "volumes", "mosaic", "huge-slide")
    return _table(["what", "evoweight", "beside"], _benchmark_rows(names, ["what", "ours", "peer"]))


def trust() -> str:
    covered = _where("benchmarks", benchmark="coverage")
    shares = sorted(float(share) for span in covered.ours for share in re.findall(r"([\d.]+)%", span))
    rows = [
        *_benchmark_rows(("shuffled", "unfamiliar", "heat-maps", "calibration"), ["what", "ours"]),
        [f"95% intervals that cover the truth, in {len(covered)} designs", f"{shares[0]}% to {shares[-1]}%"],
    ]
    return _table(["what", "result"], rows)


def escalante() -> str:
    def ours(dataset: str, name: str) -> str:
        if name == "random-search":
            row = _measured("controls-of-counts", dataset)
            return _with_spread(*pd.to_numeric(row[["ours", "result"]]))
        method, preset = ("evolved", name) if name in ("paper", "robust") else (name, "")
        f1s = 100 * _where("scores", dataset=dataset, features="phow", method=method, preset=preset).macro_f1
        return _with_spread(f1s.mean(), f1s.std())

    rows = []
    for name in (*_PUBLISHED, "log-tf", "best-standard", "fixed-recipe", "random-search", "robust"):
        caltech, scenes = _PUBLISHED.get(name, ("", ""))
        rows.append([f"`{name}`", caltech, ours("caltech101", name), scenes, ours("scenes15", name)])
    return _table(["method", "Caltech-101: theirs", "ours", "15 Scenes: theirs", "ours"], rows)


def formulas() -> str:
    found = _where("formulas", method="evolved", preset="robust", seed="0")
    return "\n".join(f"- {_PHOTOGRAPHS[row.dataset]}: `{row.formula}`" for row in found.itertuples())


def _aucs(features: str, preset: str) -> pd.DataFrame:
    return dict(pools(_stored("scores")))[features, preset]


def nanni() -> str:
    def over_folds(features: str, preset: str, method: str) -> str:
        scores = _where("scores", features=features, preset=preset, method=method)
        aucs = 100 * scores.groupby("fold").auc.mean()
        return _with_spread(aucs.mean(), aucs.std())

    columns = {
        "nine tables, `paper`": ("table", "paper"),
        "nine tables, `robust`": ("table", "robust"),
        "KTH-TIPS, LPQ, `robust`": ("lpq", "robust"),
    }
    rows = (
        [f"`{method}`", *(over_folds(*pool, method) for pool in columns.values())]
        for method in (*_BASE_METHODS, "e1", "e2", "e3", "e4", "ensemble")
    )
    return _table(["method", *columns], rows)


def claims() -> str:
    aucs = _aucs("table", "paper")

    def against_base_methods(method: str) -> str:
        wins, losses = list[str](), list[str]()
        for other in (other for other in _BASE_METHODS if other != method):
            if (test := ranks.wilcoxon(aucs[method], aucs[other])).p < ALPHA:
                (wins if test.leads else losses).append(f"`{other}`")
        return f"`{method}` beats {listed(wins or ['none'])}, and loses to {listed(losses or ['none'])}"

    leads, on_images = aucs["rs-svm"] - aucs["svm"], _aucs("lpq", "robust").mean().drop("ensemble")
    rows = [
        ["on images, E4 is the best", f"`{on_images.idxmax()}` leads, but one image set allows no test"],
        ["no SVM beats another base method", against_base_methods("svm")],
        ["S_D is level with the other base methods", against_base_methods("s-d")],
        ["the ensembles beat the base methods", against_base_methods("e4")],
        ["RS_SVM beats the tuned SVM on most tables", f"it leads on {(leads > 0).sum()} of {len(leads)}"],
        [
            "RS_SVM does poorly on Haberman and Transfusion",
            f"{leads['haberman']:+.1f} and {leads['transfusion']:+.1f} points against `svm`",
        ],
    ]
    return _table(["the paper's claim", "what we find"], rows)


def machine() -> str:
    row = _measured("machine")
    return f"The study ran on {row.ours} cores of a processor that LLVM calls `{row.what}`."


def pace() -> str:
    sizes = {
        "glas": ("colon glands", "775 x 522"),
        "blood_cells": ("white blood cells", "about 110 x 110"),
        "uc_merced": ("aerial images", "256 x 256"),
        "rbc_fields": ("red blood cells", "about 72 x 72"),
    }
    fits, disks = (
        {name: _measured("pace", f"{start} {name}") for name in sizes}
        for start in ("fit on", "the disk for an image of")
    )
    rows = (
        [what, fits[name].result, size, fits[name].ours, disks[name].ours]
        for name, (what, size) in sizes.items()
    )
    return _table(["set", "images", "pixels", "time", "disk, an image"], rows)


def _ratios(*names: str) -> str:
    rows = _benchmark_rows(names, ["what", "ours", "peer", "result"])
    return _table(["what", "evoweight", "beside it", "so"], rows)


def networks() -> str:
    return _ratios("fit-network", "predict-network", "fit-deep")


def whole_runs() -> str:
    return _ratios("five-folds", "fit-two-cores", "slide-against-files", "adding")


def many_images() -> str:
    rows = _benchmark_rows(["many-images"], ["what", "ours", "result"])
    return _table(["what", "time", "memory and disk"], rows)


def copies() -> str:
    rows = _benchmark_rows(["copies"], ["what", "result"])
    return _table(["what", "result"], rows)


def pages() -> dict[Path, str]:
    def quoted(found: re.Match[str]) -> str:
        return f"{found[1]}{globals()[found[2]]()}\n"

    return {ROOT / page: QUOTED.sub(quoted, (ROOT / page).read_text(encoding="utf-8")) for page in PAGES}


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, encoding="utf-8")
