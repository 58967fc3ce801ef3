"""From each kind of data that users bring to predictions on new samples."""

import io

import numpy as np
import pandas as pd
from commands import evoweight, predicted_csv, table
from examples import word_counts

from evoweight import load_model
from evoweight.evaluation.scores import read_scores

SMALL = ("--seeds", "0", "--set", "schemes=[log-tf]", "--set", "report={formats: [svg]}")


def predictions(folder, *arguments):
    return pd.read_csv(io.StringIO(predicted_csv(folder, *arguments)), dtype={"label": str})


def test_a_table_of_counts(tmp_path):
    counts, classes = word_counts(rows=60, terms=30, signal=1)
    frame = pd.DataFrame(counts).add_prefix("w").assign(label=np.array(["007", "7", "NA"])[classes])
    frame.assign(split=["train"] * 45 + ["test"] * 15).to_csv(tmp_path / "My.Counts.csv", sep=";")
    assert "'NA' looks like a missing value" in evoweight(tmp_path, "check", "My.Counts.csv").stdout
    real = "--set=classes=['007', '7', NA]"
    result = evoweight(tmp_path, "run", "My.Counts.csv", "--out", "out", *SMALL, real)
    assert result.returncode == 0, result.stdout
    model = tmp_path / "out/reports/models/My.Counts/counts/robust/best-standard.h5"
    expected = read_scores(tmp_path / "out/data/derived/My.Counts/counts/fold-0/scores/log-tf.h5")["0"]
    np.testing.assert_array_equal(load_model(model).decision_function(counts[45:]), expected.scores)
    frame.iloc[45:, -2::-1].to_csv(tmp_path / "reordered.csv", index=False)
    np.testing.assert_allclose(
        predictions(tmp_path, model, "reordered.csv")[["007", "7", "NA"]], expected.scores
    )
    frame.iloc[45:, 1:].to_csv(tmp_path / "short.csv", index=False)
    assert "lacks the model's term w0" in evoweight(tmp_path, "predict", model, "short.csv").stdout
    text = (tmp_path / "My.Counts.csv").read_text()
    (tmp_path / "My.Counts.csv").write_text(text.replace("\n0;", "\n0;1", 1))
    assert (
        "rule gather_features"
        in evoweight(tmp_path, "run", "My.Counts.csv", "--out", "out", "--", "-n").stdout
    )


def test_descriptors_made_elsewhere(tmp_path):
    rng = np.random.default_rng(0)
    for side, label, number in np.ndindex(2, 2, 6):
        folder = tmp_path / "gestures" / ("train", "test")[side] / ("wave", "clap")[label]
        folder.mkdir(parents=True, exist_ok=True)
        times = rng.random(40)
        # The classes hold the same descriptors, in opposite order.
        np.savez(
            folder / f"{number}.npz",
            descriptors=rng.normal(size=(40, 5)) + 9 * ((times > 0.5) == label)[:, None],
            positions=times,
        )
    pyramid = ("--set", "features.descriptors={words: 2, grids: [[1, 2]]}")
    result = evoweight(tmp_path, "run", "gestures", "--out", "out", *SMALL, *pyramid)
    assert result.returncode == 0, result.stdout
    assert set(table(tmp_path / "out", "scores").accuracy) == {1}
    model = "out/reports/models/gestures/descriptors/robust/best-standard.h5"
    assert list(predictions(tmp_path, model, "gestures/test").label) == ["clap"] * 6 + ["wave"] * 6
    np.savez(tmp_path / "other.npz", descriptors=np.ones((2, 4)), positions=[0, 1])
    assert "other.npz: has 4 dimensions" in evoweight(tmp_path, "predict", model, "other.npz").stdout
