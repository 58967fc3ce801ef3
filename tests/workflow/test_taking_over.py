"""Jobs take over the samples that they have described before."""

import re
import shutil

import h5py
import pandas as pd
import pytest
from commands import QUIET, run, snakemake, table
from examples import texture_tiles
from PIL import Image
from studies import SCORES, TINY, write_study

from evoweight.encoders.features import read_features
from evoweight.support.storage import get_texts, read_provenance

COUNTED = """
import os, sys, numpy

def describe(image):
    with open("calls", "a") as calls:
        print(os.getpid(), file=calls)
    if os.path.exists("fatal") and "--recipe" in sys.argv:
        os.kill(os.getpid(), 9)
    return image.reshape(-1, 8), numpy.zeros(image.size // 8)
"""
MINE = TINY | {
    "datasets": {"tiny": TINY["datasets"]["tiny"] | {"features": ["mine"]}},
    "features": {"mine": {"kind": "counted:describe", "words": 4}},
}


def add_images(folder, side):
    sheet = pd.read_csv(folder / "my images/sheet.csv")
    for label, number, tile in texture_tiles(13 + (side == "train")):
        if number == 12 + (side == "train"):
            Image.fromarray(tile).save(folder / f"my images/{label}/{number}.png")
            sheet.loc[len(sheet)] = f"{label}/{number}.png", label, side
    sheet.to_csv(folder / "my images/sheet.csv", index=False)


def calls_in_jobs(folder, *arguments):
    """Planning calls the function once."""
    (folder / "calls").write_text("")
    result = snakemake(folder, "counts", *arguments, config=MINE)
    assert result.returncode == 0, result.stdout
    return (folder / "calls").read_text().split()[1:]


def test_only_new_images_are_described_unless_the_job_is_forced(tmp_path):
    write_study(tmp_path)
    (tmp_path / "counted.py").write_text(COUNTED)
    assert len(calls_in_jobs(tmp_path)) == 36
    add_images(tmp_path, "train")
    assert len(calls_in_jobs(tmp_path)) == 3
    files = [tmp_path / "data/derived/tiny/mine/fold-0/counts.h5"]
    with h5py.File(files[0]) as file:
        samples = get_texts(file, "samples/name")
    grown = read_features(files, samples, "0").values
    assert len(calls_in_jobs(tmp_path, "--forceall")) == len(samples) == 39
    assert (grown != read_features(files, samples, "0").values).nnz == 0


@pytest.mark.parametrize("features", ["phow", pytest.param("auto", marks=pytest.mark.slow)])
def test_new_test_images_are_the_only_ones_encoded(tmp_path, features):
    config = TINY | {"datasets": {"tiny": TINY["datasets"]["tiny"] | {"features": [features]}}}
    config["search"] = {"seeds": 0, "best": {"evaluations": 5}}
    write_study(grown := tmp_path / "grown")
    assert snakemake(grown, "counts", config=config).returncode == 0
    add_images(grown, "test")
    shutil.copytree(grown / "my images", (fresh := tmp_path / "fresh") / "my images")
    for folder, count in ((grown, 3), (fresh, 39)):
        assert snakemake(folder, SCORES, config=config).returncode == 0
        for log in (
            *folder.glob("logs/sample_descriptors/*/*/*.log"),
            *folder.glob("logs/count_shard/*/*/*.log"),
        ):
            assert len(re.findall(r"of 39 samples", log.read_text())) == count
    pd.testing.assert_frame_equal(table(grown, "scores"), table(fresh, "scores"), check_exact=True)


def test_each_step_of_a_job_keeps_its_own_warning(study):
    config = TINY | {"formulas": dict.fromkeys(("a", "b"), "(1000 * TF)^200")}
    assert snakemake(study, "baselines", "--cores=1", config=config).returncode == 0
    for name in "ab":
        (warning,) = read_provenance(study / f"data/derived/tiny/phow/fold-0/scores/{name}.h5")[
            "own_warnings"
        ]
        assert "overflowed" in warning["what"]


def test_a_killed_process_fails_its_job_with_the_cause(tmp_path):
    write_study(tmp_path)
    (tmp_path / "counted.py").write_text(COUNTED)
    (tmp_path / "fatal").touch()
    assert snakemake(tmp_path, "--dry-run", config=MINE).returncode == 0
    result = run([*QUIET, "counts"], tmp_path)
    assert (result.returncode, "failed: it was ended by a signal" in result.stdout) == (1, True)
