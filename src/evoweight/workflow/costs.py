"""What each kind of job costs, from the size of its input. docs/cluster.md has the measured peaks."""

from collections.abc import Callable
from math import ceil
from typing import Any, NamedTuple

from evoweight.classifiers.settings import MOST_GRAM_ROWS
from evoweight.descriptors.settings import WordSettings
from evoweight.vocabulary.layout import Layout
from evoweight.workflow.study import Study, Wildcards

_START_SECONDS, _START_MB = 3, 350
_MEMORY_MARGIN, _TIME_MARGIN, _LEAST_MINUTES = 1.3, 4, 10
_MOST_FORMULAS = 5


class _Describing(NamedTuple):
    seconds_a_million: float = 0.25
    """Of pixels or other values."""
    seconds_a_sample: float = 0.002
    kept_mb: float = 8e-4
    """For each descriptor of `sample_per_image`."""
    mb: float = 50
    mb_a_thread: float = 0
    """Where it does not grow with the sample."""


_DESCRIBING = {
    "phow": _Describing(kept_mb=1.3e-4),
    "dct": _Describing(0.02),
    "ltp": _Describing(0.03),
    "lpq": _Describing(0.15),
    "deep": _Describing(0.02, 0.25, mb=1500),
    "dcsf": _Describing(0.3, 1.5, 1.6e-2, mb_a_thread=800),
    "video": _Describing(0.15, 0.02, mb_a_thread=150),
    "skeleton": _Describing(5, 0.01),
    "series": _Describing(5),
    "audio": _Describing(0.2),
}


class Cost(NamedTuple):
    seconds: float = 0
    """On one core of 2021, beside starting Python."""
    mb: float = 0
    mb_a_thread: float = 0
    disk_mb: float = 0

    @property
    def total_seconds(self) -> float:
        return _START_SECONDS + self.seconds

    def peak_mb(self, threads: int) -> float:
        return _START_MB + self.mb + threads * self.mb_a_thread


CostOf = Callable[[Wildcards], Cost]


def resources(cost_of: CostOf) -> dict[str, Callable[..., int]]:
    """A rule's `resources`, doubled at each retry. The time allows for threads that help by only half."""

    def mem_mb(wildcards: Any, threads: int, attempt: int) -> int:
        return ceil(cost_of(dict(wildcards.items())).peak_mb(threads) * _MEMORY_MARGIN) * 2 ** (attempt - 1)

    def runtime(wildcards: Any, threads: int, attempt: int) -> int:
        seconds = cost_of(dict(wildcards.items())).total_seconds * _TIME_MARGIN / max(1, threads / 2)
        return (_LEAST_MINUTES + int(seconds // 60)) * 2 ** (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}


class Size(NamedTuple):
    samples: int
    rows: int
    """That train."""
    columns: int
    classes: int
    folds: int


class Costs:
    def __init__(self, study: Study) -> None:
        self._study = study

    def small(self, w: Wildcards) -> Cost:
        return Cost()

    def descriptors(self, w: Wildcards) -> Cost:
        dataset, settings = self._study.dataset(w), self._study.features(w)
        sizes = [dataset.sizes[name] for name in dataset.shards[w["shard"]]]
        of_kind = _DESCRIBING.get(settings.kind, _Describing())
        seconds = sum(sizes) / 1e6 * of_kind.seconds_a_million + len(sizes) * of_kind.seconds_a_sample
        kept = len(sizes) * getattr(settings, "sample_per_image", 10) * of_kind.kept_mb
        working = of_kind.mb_a_thread or max(sizes) * 2e-4
        return Cost(seconds, of_kind.mb, working, kept)

    def vocabulary(self, w: Wildcards) -> Cost:
        settings = self._study.features(w)
        vectors = min(settings.vocabulary_sample, self._size(w).rows * settings.sample_per_image)
        return Cost(
            vectors * settings.words * 7e-8, vectors * (2e-2 if settings.costly else 3e-3), disk_mb=0.5
        )

    def shard_counts(self, w: Wildcards) -> Cost:
        size, extraction, settings = self._size(w), self.descriptors(w), self._study.features(w)
        entries = len(self._study.dataset(w).shards[w["shard"]]) * size.columns * size.folds
        if settings.costly:
            extraction = Cost(extraction.disk_mb * 0.01, mb_a_thread=50)
        seconds = extraction.seconds * (1 + size.folds * settings.words / 350)
        return Cost(seconds, extraction.mb + entries * 1e-5, extraction.mb_a_thread, entries * 4e-7)

    def reference(self, w: Wildcards) -> Cost:
        size = self._size(w)
        return self._svm(size._replace(columns=4000), 4000)

    def counts(self, w: Wildcards) -> Cost:
        """Reading a spreadsheet takes far more than joining shards."""
        size, factor = self._size(w), 1 if self._study.features(w) else 20
        entries = size.samples * size.columns
        return Cost(entries * 5e-8 * factor, entries * 5e-6 * factor, disk_mb=entries * 4e-7)

    def search(self, w: Wildcards) -> Cost:
        size, settings = self._size(w), self._study.search_settings(w)["search"]
        reading = size.rows * size.columns * 1e-5
        if w["preset"] == "paper":
            n = size.rows * min(1, (settings["classes"] or size.classes) / size.classes)
            terms = min(size.columns, settings["terms"] or size.columns)
            each = n * terms * (n * 1.6e-11 + 4e-9) + 2e-4
            seconds = each * settings["population"] * (settings["generations"] + 1)
            return Cost(seconds, reading + n * terms * 4e-5, n * (n + terms) * 8e-6)
        n, terms = min(size.rows, settings["max_rows"]), size.columns
        seconds = (settings["evaluations"] + 100) / 820 * (n * terms * (n * 7e-9 + 3e-6) + n**3 * 1.1e-8 + 5)
        return Cost(
            seconds, reading + min(n * n * 5e-4, 810) + n * terms * 3e-5, n * terms * 4.5e-5 + n * n * 2e-5
        )

    def scoring(self, w: Wildcards) -> Cost:
        size = self._size(w)
        formula = self._study.scoring_settings(w).get("formula") if "seed" not in w else None
        return self._svm(size, size.columns * (formula.count(";") + 1 if formula else _MOST_FORMULAS))

    def model(self, w: Wildcards) -> Cost:
        size = self._size(w)
        cost = self._svm(size, size.columns * _MOST_FORMULAS)
        return cost._replace(disk_mb=size.columns * _MOST_FORMULAS * size.classes * 8e-6)

    def explanation(self, w: Wildcards) -> Cost:
        cost, settings = self.model(w), self._study.features(w)
        of_kind = _DESCRIBING.get(settings.kind if settings else "", _Describing())
        return Cost(cost.seconds + 72 * of_kind.seconds_a_sample, cost.mb + of_kind.mb + 200, disk_mb=2)

    def transfer(self, w: Wildcards) -> Cost:
        cost = self.model(w)
        return cost._replace(seconds=cost.seconds * max(1, self._size(w).folds - 1), disk_mb=0)

    def fusion(self, w: Wildcards) -> Cost:
        sizes = [self._size(part) for part in self._study.parts(w)]
        cost = self._svm(sizes[0], sum(size.columns * _MOST_FORMULAS for size in sizes))
        return Cost(3 * cost.seconds, 2 * cost.mb, cost.mb_a_thread, 50)

    def member(self, w: Wildcards) -> Cost:
        size, sizes = self._size(w), self._study.config.ensembles.sizes(w["preset"])
        n, classes, problems = size.rows, size.classes, size.classes - (size.classes == 2)
        d, k = min(size.columns, sizes.components) if self._study.has_words(w) else size.columns, min(n, 5000)
        process = problems * k**3 * 4e-10 + min(problems, 8) * min(n, 700) ** 3 * 3e-9
        seconds = {
            "svm": problems * k * k * (5e-5 if sizes.fine_grid else 3e-6),
            "rs-svm": sizes.subspaces * k * k * (problems + 2) * 1e-8,
            "gpc": process * (5 if sizes.inference == "ep" else 1),
            "rs-ab": sizes.subspaces
            * sizes.net_rounds
            * sizes.net_steps
            * n
            * (80 + d + 10 * classes)
            * 1e-9,
            "rs-rb": sizes.subspaces * sizes.rotations * sizes.tree_rounds * (1e-3 + n * (20 + d) * 2e-7),
            "dl1": sizes.epochs * n * (100 + d) * 2e-8,
            "dl2": sizes.epochs * n * (200 + d) * 2e-8,
            "dl3": sizes.epochs * n * (500 + d) * 1e-7,
        }
        one = seconds.get(w["method"], process + n * problems * d**0.5 * 5e-5 + 1)
        memory = k * k * 8e-5 + n * (d * 2e-4 + sizes.subspaces * classes * 6e-5 + 0.05)
        return Cost(1.5 * one * max(1, size.folds - 1), size.samples * d * 3e-5, memory, 0.2)

    def ensemble_model(self, w: Wildcards) -> Cost:
        members = [self.member({**w, "method": name}) for name in ("rs-ab", "rs-rb", "dl3", "ensemble")]
        words = self.model(w).mb if self._study.has_words(w) else 0
        cost = (
            members[-1]
            if w["method"] == "ensemble"
            else Cost(sum(m.seconds for m in members), *members[0][1:])
        )
        return Cost(cost.seconds / self._size(w).folds, words + cost.mb + 2 * cost.mb_a_thread, disk_mb=20)

    def contact_sheet(self, w: Wildcards) -> Cost:
        return Cost(3, 300 + max(self._study.dataset(w).sizes.values()) * 1e-4, disk_mb=2)

    def report(self, w: Wildcards) -> Cost:
        jobs = self._study.baselines() + self._study.searches()
        predictions = sum(len(self._study.dataset(job).splits.folds[job["fold"]]["test"]) for job in jobs)
        return Cost(5 + predictions * 1e-4, 200 + predictions * 2e-3, 150, disk_mb=predictions * 1e-4)

    def _svm(self, size: Size, width: int) -> Cost:
        n = min(size.rows, MOST_GRAM_ROWS)
        seconds = size.rows * width * 3e-7 + n * n * (size.classes * 6e-8 + width * 3e-11)
        return Cost(
            seconds, n * width * 9e-6 + n * n * 1e-5 + size.samples * size.columns * 5e-6, n * n * 2e-6
        )

    def _size(self, w: Wildcards) -> Size:
        dataset, settings = self._study.dataset(w), self._study.features(w)
        if isinstance(settings, WordSettings):
            columns = Layout.of(settings.layout).terms
        else:
            columns = 600 if settings else dataset.survey.columns
        splits = dataset.splits
        rows = len(splits.folds[w.get("fold", "0")]["train"])
        return Size(len(splits.samples), rows, columns, dataset.class_count, len(splits.folds))
