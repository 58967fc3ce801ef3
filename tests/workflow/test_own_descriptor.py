"""The example of docs/own-descriptor.md, from its code to predictions."""

import io

import numpy as np
import pandas as pd
import pytest
import yaml
from commands import evoweight, examples_in, predicted_csv, table
from examples import write_class_folders
from studies import planned_rules, rules_run

from evoweight import load_model
from evoweight.evaluation.scores import read_scores
from evoweight.support.errors import InputError


def example(language):
    return examples_in("docs/own-descriptor.md", language)[0]


def test_the_example_runs_reruns_after_an_edit_and_predicts_only_if_allowed(tmp_path):
    module, config = tmp_path / "my_module.py", yaml.safe_load(example("yaml"))
    module.write_text(example("python"))
    ((name, dataset),) = config["datasets"].items()
    (features,) = dataset["features"]
    images = write_class_folders(tmp_path / dataset["path"])
    config |= {"schemes": ["log-tf"], "search": {"seeds": 0}, "report": {"formats": ["png"], "dpi": 50}}
    dataset["split"] = {"train_fraction": 0.7}
    rules_run(tmp_path, config=config)
    assert table(tmp_path, "scores").accuracy.mean() > 0.7
    assert "my\\_module:describe" in (tmp_path / "reports/tables/methods.md").read_text()

    model = tmp_path / f"reports/models/{name}/{features}/robust/best-standard.h5"
    stored = read_scores(tmp_path / f"data/derived/{name}/{features}/fold-0/scores/log-tf.h5")["0"]
    files = [images / sample for sample in stored.samples]
    with pytest.raises(InputError, match="--allow my_module"):
        load_model(model)
    assert evoweight(tmp_path, "predict", model, *files).returncode == 2
    printed = predicted_csv(tmp_path, model, *files, "--allow", "my_module")
    np.testing.assert_allclose(pd.read_csv(io.StringIO(printed)).iloc[:, 2:], stored.scores)

    module.write_text(example("python") + "# A comment.\n")
    assert planned_rules(tmp_path) == set()
    module.write_text(example("python") + "CHANGED = 1\n")
    assert planned_rules(tmp_path) >= {"sample_descriptors", "learn_vocabulary", "score", "save_model"}
    assert (
        "has changed since" in evoweight(tmp_path, "predict", model, files[0], "--allow", "my_module").stdout
    )
