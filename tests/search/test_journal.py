from unittest.mock import patch

import pytest
from examples import problem_of, word_counts

from evoweight.papers.fold_fitness import FoldFitness
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.loo_fitness import LooFitness
from evoweight.search.settings import search_settings

SEARCHES = {
    "paper": ({"population": 20, "generations": 4}, FoldFitness, "__call__"),
    "quick": ({"evaluations": 60}, LooFitness, "judge"),
}


@pytest.mark.parametrize("preset", SEARCHES)
def test_a_resumed_search_equals_an_unbroken_one_and_repeats_no_work(tmp_path, preset):
    (settings, fitness, method), path = SEARCHES[preset], tmp_path / "checkpoint"

    def search(journal):
        with patch.object(fitness, method, autospec=True, side_effect=getattr(fitness, method)) as spy:
            result = evolve(problem_of(*word_counts()), search_settings(preset, settings, ""), 1, 1, journal)
        # Pruning is not in the checkpoint. Only evolution tells `judge` which parts are at hand.
        calls = [call for call in spy.call_args_list if preset == "paper" or len(call.args) == 3]
        return (result.formula, result.history, result.front), len(calls)

    (unbroken, _), (first, work) = search(Journal()), search(Journal(path, "job"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    kept = len(Journal(path, "job").known)
    assert first == unbroken
    assert 0 < kept < work
    (resumed, left), (again, repeated) = search(Journal(path, "job")), search(Journal(path, "job"))
    assert resumed == again == unbroken
    assert 0 < left < work - 0.8 * kept  # Tuned shares are kept too, and are no judgements.
    assert repeated == 0
    assert search(Journal(path, "another job")) == (unbroken, work)
