"""The models of 0.2.0 give the labels, scores, probabilities and flags that the release printed."""

import io

import pandas as pd
import pytest

from evoweight.cli import main

MODELS = (
    *("8-bit.best", "8-bit.fused", "16-bit.best", "16-bit.best-standard"),
    *("table.best", "table.e1", "counts.best", "series.best-standard"),
)


@pytest.mark.parametrize(("printed", "flags"), [("scores", []), ("probabilities", ["--probabilities"])])
@pytest.mark.parametrize("model", MODELS)
def test_it_predicts_as_before(unpacked, model, printed, flags, monkeypatch, capsys):
    monkeypatch.chdir(folder := unpacked("0.2.0"))
    (data,) = folder.glob(f"new/{model.partition('.')[0]}*")
    assert main(["predict", f"{model}.h5", f"new/{data.name}", *flags]) == 0
    now, then = pd.read_csv(io.StringIO(capsys.readouterr().out)), pd.read_csv(f"{model}.{printed}.csv")
    # Another processor rounds single precision in another way.
    pd.testing.assert_frame_equal(now, then, atol=1e-4)
