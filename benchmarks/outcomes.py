"""Numbers, grades and groups on real data. Each is scored on its own split, with the defaults."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV, GroupKFold

from benchmarks.common import Folders, Row, verdict
from benchmarks.processes import fit_with, scores_of
from evoweight.data.media.series_archive import read_archive
from evoweight.data.splits import Splits


def numbers(folders: Folders) -> Iterator[Row]:
    sheet = folders.data / "hc18.csv"
    errors = scores_of(fit_with(folders, "hc18", sheet), "mae")
    what, best = "head circumference (HC18): MAE, mm", errors["best"]
    yield Row(what, f"{best:.1f}", f"the median: {errors['median']:.1f}", "", "13", verdict(best <= 13))
    errors = scores_of(fit_with(folders, "hc18-pixel-size", sheet, "covariates=[pixel_size_mm]"), "mae")
    peer, best = f"that column alone: {errors['columns-only']:.1f}", errors["best"]
    yield Row(
        "the same with the pixel size as a covariate", f"{best:.1f}", peer, "", "8.5", verdict(best <= 8.5)
    )
    spectra = folders.data / "timeseries/Tecator"
    best, rival = (
        scores_of(out := fit_with(folders, "Tecator", spectra), "rmse")["best"],
        _least_squares(spectra, out),
    )
    peer = f"partial least squares: {rival:.2f}"
    yield Row("fat in meat (Tecator): RMSE, %", f"{best:.2f}", peer, "", "the peer", verdict(best <= rival))


def _least_squares(spectra: Path, out: Path) -> float:
    """The RMSE of partial least squares on the same rows. Training rows choose its number of components."""
    splits = Splits.read(out / "data/derived/Tecator/splits.json")
    train, test = (splits.rows("0", side) for side in ("train", "test"))

    def values(names: np.ndarray) -> np.ndarray:
        places = (name.split(":") for name in names)
        return np.array([read_archive(spectra / file)[int(row) - 1].values[:, 0] for file, row in places])

    grid = {"n_components": range(1, 31), "scale": [True, False]}
    search = GridSearchCV(PLSRegression(), grid, scoring="neg_mean_squared_error", cv=GroupKFold(10))
    search.fit(values(train.samples), train.labels.astype(float), groups=train.groups)
    return float(np.sqrt(-search.score(values(test.samples), test.labels.astype(float))))


def grades(folders: Folders) -> Iterator[Row]:
    arrays = folders.data / "medmnist/retinamnist.npz"
    kappas = scores_of(fit_with(folders, "retina", arrays, "outcome=ordered"), "kappa")
    what, best = "retinopathy (RetinaMNIST): quadratic kappa", kappas["best"]
    yield Row(what, f"{best:.3f}", f"`simple`: {kappas['simple']:.3f}", "", "0.60", verdict(best >= 0.6))


def groups(folders: Folders) -> Iterator[Row]:
    sheet = folders.data / "crc_bags.csv"
    best = scores_of(fit_with(folders, "bags", sheet, "unit=group"), "auc")["best"]
    mean = scores_of(fit_with(folders, "bags-by-cell", sheet), "auc", "group_scores")["best"]
    what, peer = "bags of colon nuclei: AUC", f"the mean of the cells' scores: {mean:.3f}"
    yield Row(what, f"{best:.3f}", peer, "", "the peer", verdict(best >= mean))
