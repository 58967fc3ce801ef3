"""Studies through the shipped profile, on the cluster that cluster.sh starts."""

import re
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
import yaml
from commands import PROGRAMS, SNAKEFILE, examples_in, snakemake, succeed, table, typed, wait_until
from examples import TEXTURES
from lab_data import CLASSES, SIDE, write_slide, write_slides
from PIL import Image
from skimage import data
from slurm_memory import MemoryWatch
from studies import CHECKPOINT, FOLD, LONG, SCORES, SEARCH_LOG, TINY, assert_same_results, write_study

pytestmark = pytest.mark.slurm

# This cluster keeps no accounts, and has two cores.
OURS = "--slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 --cores 2"
QUICK = "--seconds-between-status-checks 2 --max-jobs-per-timespan 100/1s"
# Other tests share those cores.
PATIENCE_S = 3000
STAGES = {"sample_descriptors", "learn_vocabulary", "count_shard", "gather_features", "search_formula"}
STAGES |= {"score", "save_model", "explain"}


@contextmanager
def submitted(folder, config, stages=STAGES):
    """On leaving, the study has ended well and no job has used more memory than it asked for."""
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    profile = (SNAKEFILE.parent / "profiles/slurm/config.yaml").read_text()
    (folder / "profile").mkdir()
    (folder / "profile/config.yaml").write_text(
        profile.replace("# - slurm", "- slurm").replace("my-partition", "main")
    )
    (line,) = (block for block in examples_in("README.md", "sh") if "--profile" in block)
    command = [sys.executable, "-m", *line.replace("path/to/evoweight", str(SNAKEFILE.parent)).split()]
    command += [*OURS.split(), *QUICK.split()]
    with (folder / "output").open("w") as output, MemoryWatch() as memory:
        running = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        try:
            yield running
            assert running.wait(PATIENCE_S) == 0, (folder / "output").read_text()
        finally:
            running.kill()
    print(f"\nOf {len(memory.stages)} jobs, the MB used and asked for:", *memory.worst().items(), sep="\n")
    assert set(memory.worst()) == stages
    assert {stage: mb for stage, mb in memory.worst().items() if mb[0] > mb[1]} == {}


def test_the_local_scores_though_the_config_is_edited_and_a_search_is_cancelled(tmp_path):
    local, remote = tmp_path / "local", tmp_path / "remote"
    for folder in (local, remote):
        write_study(folder)
    assert snakemake(local, SCORES, config=LONG).returncode == 0
    with submitted(remote, LONG) as running:
        wait_until((remote / FOLD / "vocabulary.h5").exists, running, PATIENCE_S)
        (remote / "study.yaml").write_text(yaml.safe_dump(TINY | {"features": {"phow": {"words": 5}}}))
        wait_until(lambda: (remote / CHECKPOINT).stat().st_size > 5000, running, PATIENCE_S)
        queue = subprocess.check_output(["squeue", "--noheader", "--format", "%i %a %k"], text=True)
        job, account, _ = next(line.split() for line in queue.splitlines() if "search_formula" in line)
        subprocess.run(["scancel", job], check=True)
    assert account == "my-account"
    assert "resuming with" in (remote / SEARCH_LOG).read_text()
    assert_same_results(local, remote)


@pytest.mark.slow
def test_a_slide_is_mapped_in_shards(tmp_path):
    write_slides(tmp_path / "slides", 20)
    succeed(tmp_path, PROGRAMS / "evoweight", "fit", "slides", "--out=trained", f"--set=tiles={SIDE}")
    labels = np.random.default_rng(0).choice(CLASSES, (50, 50))
    write_slide(tmp_path / "new.png", labels, 99)
    config = {"maps": {"first": {"model": "trained/reports/models/slides/best.h5", "path": "new.png"}}}
    with submitted(tmp_path, config, {"score_tiles", "draw_map"}):
        pass
    assert len(list(tmp_path.glob("logs/score_tiles/**/*.log"))) == 2
    tiles = pd.read_csv(next(tmp_path.glob("reports/maps/first/*/tiles.csv")))
    assert np.mean(tiles.label == labels.ravel()) > 0.99


@pytest.mark.slow
def test_the_page_on_clusters(tmp_path):
    write_study(tmp_path)
    sheet = (tmp_path / "my images/sheet.csv").read_text()
    (tmp_path / "slides.csv").write_text(re.sub(r"(?m)^.*png", r"my images/\g<0>", sheet))
    (study,) = map(yaml.safe_load, examples_in("docs/cluster.md", "yaml"))
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(TINY | study))
    copying, *commands = examples_in("docs/cluster.md", "sh")[:-1]
    typed([copying], tmp_path)
    with (tmp_path / "profile/config.yaml").open("a") as profile:
        profile.writelines(f"{key}: {value}\n" for key, value in re.findall(r"--(\S+) (\S+)", OURS))
    printed = typed(commands, tmp_path, is_warm=False)
    assert "of core time" in printed and "SLURM jobid" in printed
    assert re.search(r"slides +phow +0 +evolved +quick +0 +done", printed)
    assert table(tmp_path, "scores").macro_f1.min() > 0.5
    assert not list(tmp_path.glob("data/derived/slides/phow/descriptors/*.h5"))


@pytest.mark.slow
def test_twenty_thousand_samples(tmp_path):
    photographs = {name: getattr(data, name)() for name in TEXTURES}
    corners = np.random.default_rng(0).choice(480 * 480, 20_000, replace=False)
    for number, (top, left) in enumerate(zip(*divmod(corners, 480), strict=True)):
        name = TEXTURES[number % 3]
        (tmp_path / "tiles" / name).mkdir(parents=True, exist_ok=True)
        tile = photographs[name][top : top + 32, left : left + 32]
        Image.fromarray(tile).save(tmp_path / f"tiles/{name}/{number}.png")
    study = {"datasets": {"tiles": {"path": "tiles", "split": {"train_fraction": 0.8}}}}
    with submitted(
        tmp_path, TINY | study | {"features": {"phow": {"words": 200, "sizes": [4], "grids": [1, 2]}}}
    ):
        pass
    assert table(tmp_path, "features").samples.item() == 20_000
