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
            found = evolve(problem_of(*word_counts()), search_settings(preset, settings, ""), 1, 1, journal)
        return (found.formula, found.history, found.front), spy.call_count

    (unbroken, _), (first, work) = search(Journal()), search(Journal(path, "job"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    kept = len(Journal(path, "job").known)
    assert first == unbroken
    assert 0 < kept < work
    (resumed, left), (again, of_pruning) = search(Journal(path, "job")), search(Journal(path, "job"))
    assert resumed == again == unbroken
    assert of_pruning < left < work - 0.8 * kept  # Tuned shares are kept too, and are no judgements.
    assert of_pruning < (work / 3 if preset == "quick" else 1)
    assert search(Journal(path, "another job")) == (unbroken, work)
