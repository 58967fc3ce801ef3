import numpy as np
import pytest
from examples import word_counts

from evoweight.papers.pair_gram import PairGram
from evoweight.papers.pair_table import PairTable


@pytest.mark.parametrize("spread", [1, 1e-3])
@pytest.mark.parametrize(("rows", "terms"), [(9, 5), (45, 601), (64, 512)])
def test_it_keeps_what_tells_rows_apart_however_little_that_is(rows, terms, spread):
    counts = word_counts(rows, terms)[0]
    counts[3] = 0
    table = PairTable(counts)
    values = np.zeros(table.codes.max() + 1, np.float32)
    values[table.codes] = spread * np.log1p(counts) + (spread < 1)
    weights = values[table.codes].astype(float)
    weights /= np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-30)
    gram, centring = PairGram(table.codes)(values), np.eye(rows) - 1 / rows
    found, exact = gram.rest + np.outer(gram.along, gram.along), weights @ weights.T + 1
    np.testing.assert_allclose(found, exact, atol=1e-4)
    found, exact = (centring @ own @ centring for own in (found, exact))
    np.testing.assert_allclose(found, exact, atol=5e-4 * exact.max())
