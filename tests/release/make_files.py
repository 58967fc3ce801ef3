"""Has a release write the files that tests/release holds main to. README.md has the command.

It runs with the release's code on the path.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import clips
import numpy as np
import pandas as pd
import yaml
from examples import word_counts, write_class_folders

import evoweight

RELEASE = Path(evoweight.__file__).parents[2]
SIZES = {"subspaces": 2, "epochs": 10, "trees": 5, "components": 6, "net_rounds": 2, "tree_rounds": 2}
PAPER = {"population": 12, "generations": 2, "folds": 2}
QUICK = {"evaluations": 30, "folds": 2}
STUDY = {
    "version": 1,
    "datasets": {
        "images": {
            "path": "inputs/images",
            "features": ["phow", "ltp"],
            "ensembles": ["gpc"],
            "split": {"train_per_class": 6},
        },
        "counts": {"path": "inputs/counts.csv", "search": {"presets": ["paper"]}},
        "table": {"path": "inputs/table.csv", "split": {"folds": 2}},
    },
    "features": {"phow": {"words": 8, "sizes": [4], "grids": [1, 2]}, "ltp": {"mapping": "riu2"}},
    "schemes": ["tf-chi"],
    "scoring": {"folds": 2},
    "search": {"presets": ["quick"], "seeds": 1, "quick": QUICK, "paper": PAPER},
    "ensembles": {"methods": ["e1", "ensemble"], "quick": SIZES},
    "report": {"formats": ["png"], "dpi": 50},
}
MEDIA = {
    "dct": {"words": 4},
    "lpq": {},
    "descriptors": {"words": 2, "grids": [[1, 2]]},
    "series": {"words": 6},
    "audio": {"words": 4, "bands": 8},
    "skeleton": {"words": 8},
    "video": {"words": 4},
    "dcsf": {"words": 4, "sigmas": [2], "points": 10, "voxels": [2, 1], "components": 4},
}


def write_study_inputs(folder):
    write_class_folders(folder / "images", per_class=9)
    counts, classes = word_counts(rows=36, terms=12, signal=1)
    frame = pd.DataFrame(counts).add_prefix("w").assign(label=np.array(["007", "7", "NA"])[classes])
    frame.assign(split=["train"] * 24 + ["test"] * 12).to_csv(folder / "counts.csv", index=False)
    rng, sick = np.random.default_rng(0), np.arange(40) % 2
    table = pd.DataFrame(rng.normal(sick[:, None], size=(40, 3)).round(2), columns=["age", "dose", "mass"])
    table.loc[::7, "dose"] = np.nan
    table = table.assign(ward=rng.choice(["east", "west"], 40), label=np.array(["well", "sick"])[sick])
    table.to_csv(folder / "table.csv", index=False)


def write_media_inputs(folder):
    write_class_folders(folder / "dct", per_class=4)
    write_class_folders(folder / "lpq", per_class=4)
    for label, number in np.ndindex(2, 4):
        stems = {kind: folder / kind / "ab"[label] / str(number) for kind in list(MEDIA)[2:]}
        for stem in stems.values():
            stem.parent.mkdir(parents=True, exist_ok=True)
        rng, seed = np.random.default_rng([label, number]), 9 * label + number
        times = rng.random(10)
        vectors = rng.normal(size=(10, 3)) + 9 * ((times > 0.5) == label)[:, None]
        np.savez(stems["descriptors"], descriptors=vectors, positions=times)
        np.save(stems["series"], np.sin(np.arange(40 + number) * (0.2 + label) + number))
        sound = clips.tone((440, 1500)[label], seed, seconds=0.1)
        clips.write_wav(stems["audio"].with_suffix(".wav"), sound)
        np.save(stems["skeleton"], clips.arm_raise(label, seed, frames=6).astype(np.float16))
        frames = clips.drifting((0, 1 - 2 * label), seed, frames=7, shape=(16, 16))
        clips.write_video(stems["video"].with_suffix(".mp4"), frames)
        depths = clips.passing(("ball", "board")[label], seed, frames=10) // 100 * 100
        clips.write_depth(stems["dcsf"].with_suffix(".bin"), depths)


def snakemake(folder, config, *arguments):
    (folder / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    command = [sys.executable, "-m", "snakemake", *arguments, "-s", RELEASE / "Snakefile", "--cores", "2"]
    subprocess.run([*command, "--configfile", "study.yaml"], cwd=folder, check=True, capture_output=True)


def write_predictions(folder, config):
    for model in (folder / "reports/models").rglob("*.h5"):
        data = config["datasets"][model.parts[-4]]["path"]
        command = [Path(sys.executable).with_name("evoweight"), "predict", model, data]
        printed = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
        model.with_suffix(".csv").write_bytes(printed)


def write_study(folder):
    write_study_inputs(folder / "inputs")
    snakemake(folder, STUDY, "all", "reports/models/images/phow/quick/gpc.h5")
    write_predictions(folder, STUDY)


def write_models(folder):
    """The kinds of model that the study lacks. Only they, their inputs and their predictions are kept."""
    write_media_inputs(folder / "inputs")
    datasets = {
        kind: {"path": f"inputs/{kind}", "features": [kind], "split": {"train_per_class": 3}}
        for kind in MEDIA
    }
    shutil.copy(folder.parent / "study/inputs/table.csv", folder / "inputs")
    custom = {"mine": {"members": ["svm", "e3", "dl1"], "rule": "vote"}}
    config = STUDY | {"datasets": datasets | {"table": STUDY["datasets"]["table"]}, "features": MEDIA}
    config |= {"search": {"seeds": 0}, "formulas": {"own": "whiten(TF + KIN)"}}
    config |= {"ensembles": {"custom": custom, "robust": SIZES}}
    models = [f"{kind}/{kind}/robust/best-standard" for kind in MEDIA if kind != "lpq"]
    models += ["dct/dct/robust/own", "lpq/lpq/robust/rs-rb", "table/table/robust/mine"]
    snakemake(folder, config, *(f"reports/models/{model}.h5" for model in models), "baselines")
    write_predictions(folder, config)


def files_in(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(str(path) for path in files if path.parts[0] in ("data", "reports"))


def main(archive, names):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for name in names:
            (root / name / "inputs").mkdir(parents=True)
            {"study": write_study, "models": write_models}[name](root / name)
        shutil.copytree(RELEASE / "config", root / "configs", ignore=shutil.ignore_patterns("*.md"))
        # These name this machine's folders, or only save time.
        for private in (*root.glob("*/.snakemake"), *root.glob("*/logs"), *root.glob("*/data/derived/.*")):
            shutil.rmtree(private) if private.is_dir() else private.unlink()
        listing = {"files": {name: files_in(root / name) for name in names}}
        (root / "interface.json").write_text(json.dumps(listing, indent=1))
        shutil.rmtree(root / "models/data", ignore_errors=True)
        for figure in (*root.glob("study/reports/**/*.png"), *root.glob("study/reports/**/*.svg")):
            figure.unlink()
        (root / "study/reports/report.html").unlink()
        with tarfile.open(archive, "w:xz") as packed:
            packed.add(root, ".", filter=lambda entry: entry.replace(uname="", gname="", deep=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
