"""What the report says of a study's data and settings. It names no sample and no folder of data."""

import xxhash

from evoweight.descriptors.settings import WordSettings
from evoweight.vocabulary.layout import Layout
from evoweight.workflow.ensemble_plan import EnsemblePlan
from evoweight.workflow.study import Json, Study, Wildcards


def study_facts(study: Study, ensembles: EnsemblePlan) -> Json:
    sets = [_of_set(study, ensembles, w) for w in study.feature_sets(None)]
    return study.svm_settings() | {
        "sets": sets,
        "schemes": study.config.schemes,
        "seeds": study.config.search.seeds,
    }


def _of_set(study: Study, ensembles: EnsemblePlan, w: Wildcards) -> Json:
    dataset, settings, config = study.dataset(w), study.features(w), study.config
    splits, has_words = dataset.splits, study.has_words(w)
    layout = (
        Layout.of(settings.layout) if isinstance(settings, WordSettings) else Layout(dataset.survey.columns)
    )
    contents = sorted((found.digest, sample.label) for sample, found in dataset.survey.findings.items())
    presets = study.presets(w) if has_words and config.search.seeds else ()
    methods = {"methods": config.ensembles.chosen(dataset.settings.ensembles)}
    return {
        "dataset": dataset.name,
        "features": study.named(w, "")["features"],
        "medium": dataset.survey.kind,
        "classes": dataset.class_count,
        "samples": len(splits.samples),
        "groups": len(set(splits.groups) - {""}),
        "folds": len(splits.scored_folds),
        **{side: len(rows) for side, rows in splits.folds["0"].items()},
        "terms": layout.terms * has_words,
        "reference": getattr(settings, "reference", None),
        "fused": any(job["dataset"] == w["dataset"] for job in ensembles.fusions()),
        "grids": layout.grids,
        "digest": xxhash.xxh3_128_hexdigest(repr(contents).encode()),
        "settings": settings.model_dump(mode="json") if settings else {"kind": dataset.survey.kind},
        "searches": {
            p: study.search_settings({**w, "fold": "0", "preset": p, "seed": "0"})["search"] for p in presets
        },
        "ensembles": {
            p: config.ensembles.sizes(p).model_dump() | methods for p in ensembles.presets_of_set(w)
        },
    }
