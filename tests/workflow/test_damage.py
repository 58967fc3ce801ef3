"""Damaged files, data that changes during a run, and kills. Each ends in the right result or a refusal."""

import json
import random
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import h5py
import numpy as np
import pytest
from commands import evoweight, kill, snakemake, table, with_their_rules
from damages import damage, damaged
from examples import write_class_folders
from studies import FOLD, SCORES, assert_same_results, rules_run, schedule_of

from evoweight import load_model
from evoweight.search.journal import Journal
from evoweight.support import checksums
from evoweight.support.errors import InputError
from evoweight.support.formats import FORMULA, MEMO
from evoweight.workflow import paths
from evoweight.workflow.staleness import is_current
from evoweight.workflow.stored_report import StoredReport

COUNTS = f"{FOLD}/counts.h5"
MODEL = "reports/models/tiny/phow/quick/evolved.h5"


def few_or_many(few, many):
    return pytest.mark.parametrize("times", [few, pytest.param(many, marks=pytest.mark.slow)])


def steps_of(study, monkeypatch):
    return [step for job in schedule_of(study, monkeypatch).wanted for step in job.steps]


def by_kind(steps):
    kinds = defaultdict(list)
    for step in steps:
        for file in filter(Path.exists, step.output_files):
            kinds[step.stage, file.suffix].append((step, file))
    return list(kinds.values())


def means_the_same(file, content):
    """A digit past a float's precision, say; or the name of the checksum, which leaves all else whole."""
    try:
        found, whole = json.loads(file.read_bytes()), json.loads(content)
        return all(found[key] == whole[key] for key in whole if key != "checksum")
    except (ValueError, LookupError, TypeError):
        return False


@few_or_many(60, 1000)
def test_every_damage_marks_its_step_and_is_refused_by_its_readers(study, monkeypatch, times):
    kinds, rng = by_kind(steps := steps_of(study, monkeypatch)), random.Random(times)
    assert len(kinds) > 15
    assert all(map(is_current, steps))
    for number in range(times):
        step, file = rng.choice(kinds[number % len(kinds)])
        content = file.read_bytes()
        with damage(file, rng):
            if file.suffix == ".json" and means_the_same(file, content):
                continue
            assert not is_current(step), file
            if step.stage == "save_model":
                with pytest.raises(InputError, match=f"{file}: the file is damaged"):
                    load_model(file)
            elif step.stage == "tabulate" and file.stem in ("scores", "formulas", "roc", "provenance"):
                with pytest.raises(InputError, match=file.name):
                    StoredReport(paths.TABLES)
    assert all(map(is_current, steps))


@few_or_many(1, 12)
def test_a_run_mends_damaged_results(finished, study, monkeypatch, times):
    kinds, rng = by_kind(steps_of(study, monkeypatch)), random.Random(0)
    memos = [*(study / paths.INSPECTIONS).iterdir(), study / paths.VERIFIED]
    for _ in range(times):
        files = [study / rng.choice(kind)[1] for kind in rng.sample(kinds, 3)]
        contents = {file: damaged(file.read_bytes(), rng) for file in (*files, rng.choice(memos))}
        for file, content in contents.items():
            file.write_bytes(content)
        assert rules_run(study)
        assert all(file.read_bytes() != contents[file] for file in files)
        assert_same_results(finished, study)
    assert not rules_run(study)


def test_damage_that_changes_no_date_is_found_by_the_job_that_reads_it(finished, study):
    (file := study / COUNTS).write_bytes(file.read_bytes()[:-9] + b"bit decay")
    MEMO.write_json(study / paths.VERIFIED, {}, {"stamps": [checksums.stamp(file)]})
    (study / FOLD / "scores/log-tf.h5").unlink()
    result = snakemake(study, SCORES)
    assert (result.returncode, "counts.h5: the file is damaged" in result.stdout) == (2, True), result.stdout
    assert rules_run(study, SCORES)["gather_features"] == 1
    assert_same_results(finished, study)


def test_predict_refuses_a_damaged_model(study):
    content = (study / MODEL).read_bytes()
    (study / MODEL).write_bytes(content[:8192] + bytes(4096) + content[12288:])
    result = evoweight(study, "predict", MODEL, "my images/brick")
    assert (result.returncode, f"{MODEL}: the file is damaged" in result.stdout) == (2, True)


def test_the_files_stay_plain_for_other_tools(finished):
    with h5py.File(finished / MODEL) as file:
        assert file["svm/weights"].ndim == 2
    formula = json.loads((finished / FOLD / "search/quick/seed-0.json").read_bytes())
    assert formula["formula"] in list(table(finished, "formulas").formula)


def test_other_line_ends_are_no_damage(tmp_path):
    FORMULA.write_json(file := tmp_path / "a.json", {}, {"formula": "TF", "é": 0.1 + 0.2})
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert FORMULA.read_json(file)["é"] == 0.1 + 0.2


def test_an_edited_table_is_drawn_only_on_purpose(study):
    (file := study / SCORES).write_text(file.read_text().replace("tiny", "mine"))
    with pytest.raises(InputError, match='delete the line "checksum"'):
        StoredReport(file.parent)
    lines = (record := file.with_name("provenance.json")).read_text().splitlines()
    record.write_text("\n".join(line for line in lines if "checksum" not in line))
    assert StoredReport(file.parent).keys[0]["dataset"] == "mine"


@few_or_many(20, 200)
def test_a_damaged_checkpoint_gives_no_wrong_answer(tmp_path, times):
    journal, rng = Journal(file := tmp_path / "checkpoint", "job"), random.Random(0)
    for question in range(200):
        journal.recall(question, rng.random)
    for _ in range(times):
        with damage(file, rng):
            assert Journal(file, "job").known.items() <= journal.known.items()


@pytest.mark.parametrize("stage", ["sample_descriptors", "count_shard"])
def test_an_image_that_is_swapped_during_a_run_stops_the_job(finished, study, stage):
    image, other = study / "my images/brick/09.png", study / "my images/grass/00.png"
    content = image.read_bytes()
    swap = f"onstart:\n    import shutil; shutil.copy({str(other)!r}, {str(image)!r})\n"
    result = snakemake(study, COUNTS, *with_their_rules(study, swap), "--forcerun", stage)
    assert result.returncode == 2
    assert "09.png: it has changed since this run started" in result.stdout
    image.write_bytes(content)
    assert snakemake(study, COUNTS).returncode == 0
    with h5py.File(study / COUNTS) as now, h5py.File(finished / COUNTS) as then:
        np.testing.assert_array_equal(now["counts/data"], then["counts/data"])


@pytest.mark.slow
def test_kills_at_random_moments_of_fit(tmp_path):
    images, moments = write_class_folders(tmp_path / "images"), random.Random(0)
    quick = ("split.train_per_class=8", "report.formats=[png]", "report.dpi=50")
    arguments = ["fit", "images", *(word for key in quick for word in ("--set", key))]
    began = time.monotonic()
    assert evoweight(tmp_path, *arguments, "--out", "whole").returncode == 0
    seconds, kills = time.monotonic() - began, 0

    def assert_whole():
        assert_same_results(tmp_path / "whole", tmp_path / "killed")
        models = (
            load_model(tmp_path / name / "reports/models/images/best.h5") for name in ("whole", "killed")
        )
        files = sorted(images.glob("*/00.png"))
        np.testing.assert_array_equal(*(model.decision_function(files) for model in models))

    command = [Path(sys.executable).with_name("evoweight"), *arguments, "--out", "killed"]
    while kills < 100:
        running = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, start_new_session=True)
        try:
            assert running.wait(seconds * moments.uniform(0.02, 0.6)) == 0
        except subprocess.TimeoutExpired:
            kills += 1
        else:
            assert_whole()
            shutil.rmtree(tmp_path / "killed")
        finally:
            kill(running)
    result = evoweight(tmp_path, *arguments, "--out", "killed")
    assert result.returncode == 0, result.stdout
    assert_whole()
