"""Typing the commands of the manual."""

import os

import yaml
from commands import PROGRAMS, SNAKEFILE, examples_in, installed, typed
from studies import made_once

SMALL_REPORT = {"formats": ["png"], "dpi": 50}
SHORT = {"search": {"best": {"evaluations": 10}}, "report": SMALL_REPORT}
ONE_SPLIT = {"train_fraction": 0.6}


def programs_to_type(tmp_path_factory):
    """With EVOWEIGHT_TEST_WHEEL, the commands are those of a wheel in a fresh environment."""
    if not os.environ.get("EVOWEIGHT_TEST_WHEEL"):
        return PROGRAMS
    folder = made_once(tmp_path_factory, "wheel", lambda folder: installed(folder, extras="[slides]"))
    return folder / "env/bin"


def follower(programs):
    workflow = SNAKEFILE.parent
    if programs != PROGRAMS:
        workflow = typed(examples_in("docs/upgrading.md", "sh"), programs, programs).strip()

    def follow(page, folder, blocks=slice(None)):
        """`.ci/run` types the commands of make, and the tests of SLURM those with a profile."""
        blocks = examples_in(page, "sh")[blocks]
        blocks = [block for block in blocks if not block.startswith("make") and "--profile" not in block]
        # With the README, every process starts afresh and finds only the libraries of its own environment.
        return typed(blocks, folder, programs, workflow, is_warm=page != "README.md")

    return follow


def keep_short(out, dataset, **keys):
    """A folder of results remembers its settings, so the page's commands stay as they are."""
    out.mkdir()
    keys = keys if "builtin" in keys else keys | {"path": ".", "split": ONE_SPLIT}
    (out / "config.yaml").write_text(yaml.safe_dump(SHORT | {"datasets": {dataset: keys}}))
