"""Every benchmark by name. Each one's rows are kept, so that a second run resumes."""

import json
from collections.abc import Callable, Iterable
from functools import partial

from threadpoolctl import threadpool_limits

from benchmarks import (
    against_networks,
    controls,
    copies,
    coverage,
    findings,
    fisher,
    fitting,
    images,
    lab_samples,
    labels,
    long_video,
    many_images,
    media,
    outcomes,
    planning,
    redrawing,
    rivals,
    scale,
    scoring,
    search,
    shuffled,
    simulated_outcomes,
    tables,
    trust,
    vector_code,
    whole_runs,
)
from benchmarks.common import Folders, Row

BENCHMARKS: dict[str, Callable[[Folders], Iterable[Row]]] = {
    "fit-overhead": fitting.overhead,
    "fit-network": against_networks.fitting,
    "predict-network": against_networks.predicting,
    "fit-deep": against_networks.deep,
    "pace": whole_runs.pace,
    "five-folds": whole_runs.five_folds,
    "fit-two-cores": whole_runs.two_cores,
    "adding": whole_runs.adding,
    "starting": fitting.starting,
    "fisher": fisher.encoding,
    "mixture": fisher.mixture,
    "search-caltech": partial(search.whole_search, "caltech_165x3000", 150, 100),
    "search-scenes": partial(search.whole_search, "scenes_1500x2000", 50, 25),
    "simd-residuals": vector_code.residuals,
    "simd-gram": vector_code.pair_gram,
    "two-cores": partial(search.two_cores, "paper", "caltech_165x3000"),
    "two-cores-robust": partial(search.two_cores, "robust", "scenes_1500x2000"),
    "phow": images.phow,
    "ltp": images.ternary_patterns,
    "tables": tables.default_ensemble,
    "kmeans": images.clustering,
    "scoring": scoring.tuned_scoring,
    "loading": scoring.loading,
    "largest-search": scale.largest_search,
    "many-samples": scale.many_samples,
    "many-images": many_images.fit,
    "extraction": scale.extraction,
    "long-video": long_video.memory,
    "redrawing": redrawing.stored_study,
    "copies": copies.copies,
    "unfamiliar": trust.unfamiliar,
    "calibration": trust.calibration,
    "shuffled": shuffled.of_blood_cells,
    "coverage": coverage.coverage,
    "coverage-of-gains": coverage.gain_coverage,
    "permutation": coverage.permutation_size,
    "heat-maps": trust.heat_maps,
    "numbers": outcomes.numbers,
    "grades": outcomes.grades,
    "groups": outcomes.groups,
    "rare-cells": simulated_outcomes.rare_cells,
    "intervals": simulated_outcomes.intervals,
    "thresholds": simulated_outcomes.thresholds,
    "coverage-of-agreement": simulated_outcomes.coverage,
    "controls": controls.of_images,
    "controls-of-counts": controls.of_counts,
    "dinov2": partial(rivals.scores, rivals.dinov2, [*rivals.SCIENTIFIC, "flowers17.csv", "uc_merced.csv"]),
    "fine-tuned": partial(rivals.scores, rivals.fine_tuned, [*rivals.SCIENTIFIC, "uc_merced.csv"]),
    "planted": findings.planted,
    "false-differences": findings.false_differences,
    "rule": findings.rules,
    "suspects": labels.suspects,
    "to-label": labels.to_label,
    "cells-in-fields": lab_samples.cells_in_fields,
    "volumes": lab_samples.volumes,
    "mosaic": lab_samples.mosaic,
    "huge-slide": lab_samples.huge_slide,
    "slide-against-files": lab_samples.slide_against_files,
    "series": media.series,
    "sound-and-depth": media.sound_and_depth,
    "tables-peers": media.tables,
    "few-samples": media.few_samples,
    "planning": planning.nothing_to_do,
}


def measured(name: str, folders: Folders) -> list[Row]:
    saved = folders.out / f"{name}.json"
    if not saved.exists():
        print(f"running {name}", flush=True)
        with threadpool_limits(1):
            saved.write_text(json.dumps(list(BENCHMARKS[name](folders)), indent=1))
    return [Row(*row) for row in json.loads(saved.read_text())]
