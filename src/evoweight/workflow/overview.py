"""The texts of the targets `estimate` and `progress`."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

from evoweight.workflow import paths
from evoweight.workflow.costs import CostOf, Costs
from evoweight.workflow.ensemble_plan import EnsemblePlan
from evoweight.workflow.ledger import Ledger
from evoweight.workflow.report_plan import ReportPlan
from evoweight.workflow.study import Json, Study, Wildcards


class Step(NamedTuple):
    rule: str
    pattern: str
    jobs: Sequence[Wildcards]
    cost: CostOf


def steps(study: Study, ensembles: EnsemblePlan, reporting: ReportPlan, costs: Costs) -> list[Step]:
    """The jobs of the target `all` that take more than moments."""
    folds, searches = study.folds(scored=False), study.searches(scored=False)
    learned = list(filter(study.features, folds))
    schemes = [
        w for w in study.baselines(scored=False) if w["fold"] != "all" or w["method"] in study.config.schemes
    ]
    reduced = {(*w.values(),)[:3]: w for w in filter(study.has_words, ensembles.members())}.values()
    reductions = [{**w, "fold": fold} for w in reduced for fold in study.dataset(w).splits.scored_folds]
    fused = [w for w in ensembles.models() if w["method"] == "fused"]
    return [
        Step("sample_descriptors", paths.DESCRIPTORS, study.shards(), costs.descriptors),
        Step("learn_vocabulary", paths.VOCABULARY, learned, costs.vocabulary),
        Step("count_shard", paths.SHARD_COUNTS, study.shards(), costs.shard_counts),
        Step("join_counts", paths.COUNTS, folds, costs.counts),
        Step("score_scheme", paths.SCHEME_SCORES, schemes, costs.scoring),
        Step("search_formula", paths.FORMULA, searches, costs.search),
        Step("score_evolved", paths.EVOLVED_SCORES, searches, costs.scoring),
        Step("score_reference", paths.REFERENCE_SCORES, study.references(), costs.reference),
        Step("explain", paths.EXPLANATION, reporting.explanations(), costs.explanation),
        Step("transfer", paths.TRANSFER, reporting.transfers(), costs.transfer),
        Step("describe_shard", paths.COLUMNS, ensembles.shards(), costs.descriptors),
        Step("reduce_words", paths.REDUCED, reductions, costs.model),
        Step("train_member", paths.ENSEMBLE_SCORES, ensembles.members(), costs.member),
        Step("score_fused", paths.FUSED_SCORES, ensembles.fusions(), costs.fusion),
        Step("save_model", paths.MODEL, study.models(), costs.model),
        Step(
            "save_ensemble",
            paths.MODEL,
            [w for w in ensembles.models() if w not in fused],
            costs.ensemble_model,
        ),
        Step("save_fused", paths.MODEL, fused, costs.fusion),
    ]


def _duration(seconds: float) -> str:
    if seconds > 7200:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds > 120 else f"{seconds:.0f} s"


class Overview:
    def __init__(self, study: Study, planned: Callable[[], list[Step]], ledger: Ledger, cores: int) -> None:
        self._study, self._planned, self._ledger, self._cores = study, planned, ledger, cores

    def estimate(self, _: Wildcards) -> Json:
        rows, seconds, peaks, disk = [], 0.0, [0.0], 0.0
        for step in self._planned():
            if costs := [step.cost(w) for w in step.jobs if not self._is_done(step.pattern, w)]:
                total, size = sum(cost.total_seconds for cost in costs), sum(cost.disk_mb for cost in costs)
                own = [cost.peak_mb(1) for cost in costs]
                rows.append(
                    [step.rule, len(costs), _duration(total), f"{max(own) / 1000:.1f} GB", f"{size:.0f} MB"]
                )
                seconds, peaks, disk = seconds + total, peaks + own, disk + size
        table = tabulate(
            rows, ["rule", "jobs to do", "core time", "memory a job", "disk"], disable_numparse=True
        )
        memory = sum(sorted(peaks)[-self._cores :]) / 1000
        lines = [
            f"{table}\n",
            f"About {_duration(seconds)} of core time, and {disk / 1000:.1f} GB of disk.",
            f"On {self._cores} core(s): {_duration(seconds / self._cores)} at best, within {memory:.1f} GB.",
            "Times may be off by a factor of 3.",
        ]
        return {"text": "\n".join(lines)}

    def progress(self, _: Wildcards) -> Json:
        rows = []
        for w in self._study.searches(scored=False):
            named = self._study.named(w, "")
            rows.append(
                [*(named[key] for key in ("dataset", "features", "fold", "preset", "seed")), self._state(w)]
            )
        return {
            "text": tabulate(
                rows, ["dataset", "features", "fold", "preset", "seed", ""], disable_numparse=True
            )
        }

    def _state(self, w: Wildcards) -> str:
        if self._is_done(paths.FORMULA, w):
            return "done"
        log = Path(self._ledger.prefix() + paths.SEARCH_LOG.format_map(w))
        checkpoint = Path(self._ledger.prefix() + paths.FORMULA.format_map(w)).with_suffix(".checkpoint")
        if not (checkpoint.exists() and log.exists()):
            return "waiting"
        last = (log.read_text(encoding="utf-8").splitlines() or ["starting"])[-1]
        return f"{last} (last step {_duration(time.time() - checkpoint.stat().st_mtime)} ago)"

    def _is_done(self, pattern: str, w: Wildcards) -> bool:
        return self._ledger.is_current(self._ledger.prefix() + pattern.format_map(w))
