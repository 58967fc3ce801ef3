"""Runs a search: the one entry for the estimator and for the workflow."""

from evoweight.search.journal import Journal
from evoweight.search.paper import PaperSearch
from evoweight.search.problem import Outcome, Problem, Search, log
from evoweight.search.robust import RobustSearch
from evoweight.search.settings import PaperSettings, SearchSettings
from evoweight.support.threads import one_blas_thread


def evolve(problem: Problem, settings: SearchSettings, seed: int, threads: int, journal: Journal) -> Outcome:
    search: type[Search] = PaperSearch if isinstance(settings, PaperSettings) else RobustSearch
    with one_blas_thread():
        outcome = search(problem, settings, seed, threads, journal).run()
    if outcome.fallback:
        log.warning("evolution found nothing better than %s, so that scheme is returned", outcome.fallback)
    return outcome
