"""Other tools, run by a Python of their own. It reads a task from one JSON file, and writes to another."""

import json
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def multirocket(train: list, labels: list, test: list) -> Any:
    from aeon.classification.convolution_based import MultiRocketClassifier

    model = MultiRocketClassifier(random_state=0).fit(np.array(train)[:, None], np.array(labels))
    return model.predict(np.array(test)[:, None]).tolist()


def _frames(train: list, test: list) -> tuple[pd.DataFrame, pd.DataFrame]:
    both = pd.DataFrame([*train, *test]).add_prefix("column")
    return both[: len(train)], both[len(train) :]


def catboost(train: list, labels: list, test: list, seconds: float) -> Any:
    """At its defaults, however long they take."""
    from catboost import CatBoostClassifier

    known, new = _frames(train, test)
    texts = list(known.select_dtypes(exclude="number"))
    model = CatBoostClassifier(cat_features=texts, thread_count=1, verbose=False, allow_writing_files=False)
    return model.fit(known, labels).predict_proba(new)[:, 1].tolist()


def autogluon(train: list, labels: list, test: list, seconds: float) -> Any:
    from autogluon.tabular import TabularPredictor

    known, new = _frames(train, test)
    with tempfile.TemporaryDirectory() as folder:
        model = TabularPredictor("label", eval_metric="roc_auc", path=f"{folder}/model", verbosity=0)
        model.fit(known.assign(label=labels), time_limit=seconds, num_cpus=1)
        return model.predict_proba(new)[max(labels)].tolist()


def main() -> None:
    """The first call is made twice, so that imports and compiling are not charged to it."""
    warnings.simplefilter("ignore")
    peer, calls, results = globals()[sys.argv[1]], json.loads(Path(sys.argv[2]).read_text()), []
    for call in (calls[0] | ({"seconds": 20} if "seconds" in calls[0] else {}), *calls):
        start = time.process_time()
        results.append((peer(**call), time.process_time() - start))
    Path(sys.argv[3]).write_text(json.dumps(results[1:]))


if __name__ == "__main__":
    main()
