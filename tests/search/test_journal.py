from unittest.mock import patch

import pytest
from examples import word_counts

from evoweight import EvolvedWeighting
from evoweight.search.fold_fitness import FoldFitness
from evoweight.search.journal import Journal
from evoweight.search.loo_fitness import LooFitness

SEARCHES = {
    "paper": ({"population": 20, "generations": 4}, FoldFitness, "__call__"),
    "quick": ({"evaluations": 60}, LooFitness, "assess"),
}


@pytest.mark.parametrize("preset", SEARCHES)
def test_a_resumed_search_equals_an_unbroken_one_and_repeats_no_work(tmp_path, preset):
    (settings, fitness, method), path = SEARCHES[preset], tmp_path / "checkpoint"

    def search(journal):
        with patch.object(fitness, method, autospec=True, side_effect=getattr(fitness, method)) as spy:
            found = EvolvedWeighting(preset, settings=settings, random_state=1)._fit(
                *word_counts(), None, journal
            )
        return (found.formula_, found.history_, found.front_), spy.call_count

    (unbroken, _), (first, work) = search(Journal()), search(Journal(path, "job"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    kept = len(Journal(path, "job").known)
    assert first == unbroken
    assert 0 < kept < work
    assert search(Journal(path, "job")) == (unbroken, work - kept)
    assert search(Journal(path, "job")) == (unbroken, 0)
    assert search(Journal(path, "another job")) == (unbroken, work)
