"""Runs a search: the one entry for the estimators and for the workflow."""

from evoweight.methods.method import Training
from evoweight.search.journal import Journal
from evoweight.search.problem import Problem, Search, SearchResult, log
from evoweight.search.settings import ChannelSettings, PaperSettings, RuleSettings, SearchSettings
from evoweight.support.threads import one_blas_thread


def evolve(
    problem: Problem | Training,
    settings: SearchSettings | ChannelSettings | RuleSettings,
    seed: int,
    threads: int,
    journal: Journal,
    is_random: bool = False,
) -> SearchResult:
    """`is_random` asks for the control. Each search loads compiled kernels that the others do not need."""
    search: Search
    if isinstance(settings, PaperSettings):
        from evoweight.papers.search import PaperSearch

        assert isinstance(problem, Problem)
        search = PaperSearch(problem, settings, seed, threads, journal, is_random)
    elif isinstance(settings, ChannelSettings):
        from evoweight.search.channel_search import ChannelSearch

        assert isinstance(problem, Training)
        search = ChannelSearch(problem, settings, seed, threads, journal, is_random)
    elif isinstance(settings, RuleSettings):
        from evoweight.search.rule_search import RuleSearch

        assert isinstance(problem, Training)
        search = RuleSearch(problem, settings, seed, 1, journal)
    else:
        from evoweight.search.robust import RobustSearch

        assert isinstance(problem, Problem)
        search = RobustSearch(problem, settings, seed, threads, journal, is_random)
    with one_blas_thread():
        result = search.run()
    if result.fallback:
        log.warning("evolution found nothing better than %s, so that scheme is returned", result.fallback)
    return result
