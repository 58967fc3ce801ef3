"""Runs a search: the one entry for the estimator and for the workflow."""

import logging

from evoweight.search.journal import Journal
from evoweight.search.paper import PaperSearch
from evoweight.search.problem import Outcome, Problem, Record
from evoweight.search.robust import RobustSearch
from evoweight.search.settings import PaperSettings, SearchSettings
from evoweight.support.threads import one_blas_thread

_log = logging.getLogger("evoweight.progress")


def evolve(problem: Problem, settings: SearchSettings, seed: int, threads: int, journal: Journal) -> Outcome:
    def report(record: Record) -> None:
        done = 100 * settings.share_done(record)
        _log.info("%d%%: fitness %.4f in generation %d", done, record["best_fitness"], record["generation"])

    with one_blas_thread():
        if isinstance(settings, PaperSettings):
            outcome = PaperSearch(problem, settings, seed, threads, journal).run(report)
        else:
            outcome = RobustSearch(problem, settings, seed, threads, journal).run(report)
    if outcome.fallback:
        _log.warning("evolution found nothing better than %s, so that scheme is returned", outcome.fallback)
    return outcome
