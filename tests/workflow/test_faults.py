"""Kills, a full disk and failed jobs."""

import random
import shlex
import shutil
import subprocess
import time

import pytest
from commands import QUIET, SNAKEMAKE, kill, run, snakemake, started, table, unlock, wait_until
from studies import (
    CHECKPOINT,
    FOLD,
    LONG,
    SCORES,
    SEARCH_LOG,
    TINY,
    assert_same_results,
    planned_rules,
    rules_run,
    write_study,
)


@pytest.fixture(scope="module")
def unbroken(finished, tmp_path_factory):
    folder = shutil.copytree(finished, tmp_path_factory.mktemp("unbroken") / "study")
    assert snakemake(folder, SCORES, config=LONG).returncode == 0
    return folder


def test_a_killed_search_resumes_from_a_checkpoint_that_is_cut_short(unbroken, study):
    shutil.copy(unbroken / "study.yaml", study)
    running, checkpoint = started(study), study / CHECKPOINT
    try:
        wait_until(lambda: checkpoint.stat().st_size > 20_000, running)
    finally:
        kill(running)
    assert "%: fitness" in snakemake(study, "progress").stdout
    checkpoint.write_bytes(checkpoint.read_bytes()[:15_000])
    # The first line is a header, and the last is cut short.
    kept = len(checkpoint.read_bytes().splitlines()) - 2
    result = run([*QUIET, SCORES], study)
    assert result.returncode == 0, result.stdout
    assert (
        kept > 5 and f"{kept} of the checkpoint's evaluations were used" in (study / SEARCH_LOG).read_text()
    )
    assert not checkpoint.exists()
    assert_same_results(unbroken, study)


def test_a_job_killed_after_writing_its_output_is_done_again(study):
    (study / "reports/figures/gains.png").unlink()
    running = started(study)
    try:
        wait_until((study / "reports/figures/gains.png").exists, running)
    finally:
        kill(running)
    unlock(study)
    assert rules_run(study) == {"figures": 1}
    assert not (study / "set-aside").exists()


def test_a_failed_seed_gives_a_partial_report(study):
    obstacle = study / FOLD / "search/quick/seed-1.checkpoint"
    obstacle.mkdir()
    (study / "reports/tables/methods.md").write_text("edited")
    result = snakemake(study, "--keep-going", config=TINY | {"search": TINY["search"] | {"seeds": 3}})
    assert result.returncode == 1
    assert [file.read_text() for file in study.glob("set-aside/*/**/*.*")] == ["edited"]
    for text in (
        result.stdout,
        *(
            (study / "reports/tables" / n).read_text()
            for n in ("summary.txt", "comparison.md", "../report.html")
        ),
    ):
        assert "phow, quick, evolved has 2 of 3 seeds" in text
    assert list(table(study, "scores").query("method == 'evolved'").seed) == ["0", "2"]
    assert (study / "reports/figures/gains.png").exists()
    assert planned_rules(study) >= {"search_formula", "tabulate", "figures"}


def test_a_failure_before_any_result_is_not_taken_for_bad_input(tmp_path, monkeypatch):
    write_study(tmp_path)
    (tmp_path / "sitecustomize.py").write_text("import os, sys\nif 'split' in sys.orig_argv: os._exit(9)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    result = snakemake(tmp_path, "--keep-going", config=TINY)
    assert (result.returncode, "no result has finished" in result.stdout) == (1, True)


@pytest.mark.slow
def test_twenty_kills_at_random_moments(unbroken, tmp_path):
    write_study(tmp_path)
    shutil.copy(unbroken / "study.yaml", tmp_path)
    snakemake(tmp_path, "--dry-run")
    began, moments = time.monotonic(), random.Random(0)
    snakemake(tmp_path, "--dry-run")
    start_up, kills = time.monotonic() - began, 0
    while kills < 20:
        running = started(tmp_path)
        try:
            assert running.wait(start_up * moments.uniform(0.6, 3.5)) == 0
        except subprocess.TimeoutExpired:
            kills += 1
        else:
            assert_same_results(unbroken, tmp_path)
            shutil.rmtree(tmp_path / "data")
        finally:
            kill(running)
        unlock(tmp_path)
    result = snakemake(tmp_path)
    assert result.returncode == 0, result.stdout
    assert_same_results(unbroken, tmp_path)


@pytest.mark.slow
def test_a_full_disk(finished, tmp_path):
    """A tmpfs in a user namespace needs no root. It is full before the last results are written."""
    write_study(source := tmp_path / "source")
    shutil.copy(finished / "study.yaml", source)
    (tmp_path / "disk").mkdir()
    script = f"""
        mount -t tmpfs -o size=100m disk disk && cp -r source/. disk && cd disk || exit 9
        {shlex.join(map(str, SNAKEMAKE))} {FOLD}/vocabulary.h5 || exit 9
        head -c 100M /dev/zero > filler; truncate -s -120K filler
        {shlex.join(map(str, SNAKEMAKE))} && exit 9
        find . -name '.????????????????????????????????.*' | grep . && exit 9
        rm filler
        {shlex.join(map(str, SNAKEMAKE))} && cp -r reports ../source
    """
    result = run(["unshare", "--map-root-user", "--mount", "bash", "-c", script], tmp_path, is_warm=False)
    assert result.returncode == 0, result.stdout
    assert "the disk is full" in result.stdout and "memory runs out" not in result.stdout
    assert_same_results(finished, source)
