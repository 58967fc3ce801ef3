"""Has a release train models and predict with them, for test_old_models.py. README.md has the command.

It runs with the release's code on the path.
"""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from examples import texture_tiles, word_counts
from PIL import Image

EVOWEIGHT = Path(sys.executable).with_name("evoweight")
SIZES = {"subspaces": 2, "trees": 5, "net_rounds": 2}
STUDY = {
    "version": 1,
    "datasets": {
        "8-bit": {"path": "inputs/8-bit", "features": ["phow", "ltp"], "ensembles": ["gpc"]},
        "16-bit": {"path": "inputs/16-bit", "features": ["colour"]},
        "table": {"path": "inputs/table.csv"},
        "series": {"path": "inputs/series", "features": ["series"]},
    },
    "features": {
        "phow": {"words": 8, "sizes": [4], "grids": [1]},
        "ltp": {"mapping": "riu2"},
        "colour": {"words": 4, "components": 4, "grids": [1], "encoder": "fisher"},
        "series": {"words": 6},
    },
    "schemes": ["tf"],
    "scoring": {"folds": 2},
    "search": {"seeds": 0},
    "ensembles": {"robust": SIZES},
}
MODELS = {
    "8-bit/phow+ltp/robust/fused.h5": "8-bit",
    "16-bit/colour/robust/best-standard.h5": "16-bit",
    "series/series/robust/best-standard.h5": "series",
    "table/table/robust/e1.h5": "table",
}


def write_inputs(folder, first, count):
    """Samples from number `first` on. Where that is not 0, the last of each class is unlike the rest."""
    rng = np.random.default_rng(first)
    for name, number, tile in texture_tiles(first + count, 32):
        if number < first or name == "gravel":
            continue
        if first and number == first + count - 1:
            tile = np.uint8(255 * (np.indices(tile.shape).sum(axis=0) // 5 % 2))
        series = np.sin(np.arange(40) * (0.2 + (name == "grass")) + number) + rng.normal(0, 0.3, 40)
        for kind in ("8-bit", "16-bit", "series"):
            (folder / kind / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(tile).save(folder / f"8-bit/{name}/{number}.png")
        deep = tile.astype(np.uint16) * (10 if name == "grass" else 20) + 100
        Image.fromarray(deep).save(folder / f"16-bit/{name}/{number}.png")
        np.save(folder / f"series/{name}/{number}.npy", series.astype(np.float16))
    counts, classes = (column[3 * first :] for column in word_counts(3 * (first + count), 12, signal=1))
    frame = pd.DataFrame(counts).add_prefix("w").assign(label=np.array(list("abc"))[classes])
    frame.to_csv(folder / "counts.csv", index=False)
    sick = (np.arange(4 * count) % 4 == 0).astype(int)
    table = pd.DataFrame(rng.normal(sick[:, None], size=(len(sick), 3)), columns=["age", "dose", "mass"])
    table.loc[::7, "dose"] = np.nan
    table.iloc[-1] += 9 if first else 0
    table = table.round(2).assign(ward=rng.choice(["east", "west"], len(sick)))
    table.assign(label=np.array(["well", "sick"])[sick]).to_csv(folder / "table.csv", index=False)


def run(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout


def write_workflow_models(scratch, kept):
    import evoweight

    (scratch / "study.yaml").write_text(yaml.safe_dump(STUDY, sort_keys=False))
    snakefile = Path(evoweight.__file__).parents[2] / "Snakefile"
    targets = [f"reports/models/{model}" for model in MODELS]
    options = ["-s", snakefile, "--cores", "1", "--configfile", "study.yaml"]
    run(scratch, sys.executable, "-m", "snakemake", *targets, *options)
    for model, data in MODELS.items():
        shutil.copy(scratch / "reports/models" / model, kept / f"{data}.{Path(model).name}")


def write_best_models(scratch, kept):
    """With every channel, `best` on images would weigh megabytes. So it is given two small ones."""
    from scipy import sparse

    from evoweight import AutoClassifier
    from evoweight.encoders.channel import Channel, features_of
    from evoweight.methods.kernel_sum import KernelSum
    from evoweight.methods.method import ROWS, Training
    from evoweight.methods.model import Model, load_model
    from evoweight.methods.trust import Trust

    counts = pd.read_csv(scratch / "inputs/counts.csv")
    labels = counts.pop("label")
    AutoClassifier().fit(sparse.csr_array(counts), labels).save(kept / "counts.best.h5")
    run(scratch, EVOWEIGHT, "fit", "inputs/table.csv", "--out=table", "--cores=1", "--set=split.folds=2")
    shutil.copy(scratch / "table/reports/models/table/best.h5", kept / "table.best.h5")
    for data, other in (("8-bit", "8-bit.fused.h5"), ("16-bit", "16-bit.best-standard.h5")):
        files = sorted((scratch / "inputs" / data).glob("*/*"))
        words = load_model(kept / other)
        images = words.descriptor.images.model_dump()
        vector = Channel.of({"kind": "ltp", "mapping": "riu2", "images": images})
        channels = {"words": next(iter(words.channels.values())), "ltp": (vector, None)}
        formulas = {ROWS: {"formula": "0.5 words: sqrt(TF) | 0.5 ltp: gaussian(sqrt(TF))"}}
        labels = np.array([file.parent.name for file in files])
        training = Training(features_of(files, channels, 1), labels, None, formulas)
        classifier = KernelSum().fit(training)
        trust = Trust.learn(classifier, training, classifier.held_out(training), ())
        model = Model("kernel_sum", classifier, channels, (), words.reading, trust=trust)
        model.write(kept / f"{data}.best.h5", {})


def main(archive):
    with tempfile.TemporaryDirectory() as folder:
        scratch, kept = Path(folder), Path(folder, "kept")
        write_inputs(scratch / "inputs", 0, 12)
        write_inputs(kept / "new", 12, 5)
        write_workflow_models(scratch, kept)
        write_best_models(scratch, kept)
        for model in sorted(kept.glob("*.h5")):
            (data,) = kept.glob(f"new/{model.name.partition('.')[0]}*")
            command = [EVOWEIGHT, "predict", model.name, f"new/{data.name}"]
            model.with_suffix(".scores.csv").write_bytes(run(kept, *command))
            model.with_suffix(".probabilities.csv").write_bytes(run(kept, *command, "--probabilities"))
        with tarfile.open(archive, "w:xz") as packed:
            packed.add(kept, ".", filter=lambda entry: entry.replace(uname="", gname="", deep=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
