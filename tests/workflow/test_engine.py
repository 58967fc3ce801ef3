"""Each place where we reach into Snakemake. An upgrade of Snakemake that breaks one fails here."""

import os
import re
import socket
import subprocess
import sys

import pytest
from commands import SNAKEFILE, SNAKEMAKE, kill, run, snakemake, started, wait_until, with_their_rules
from studies import CHECKPOINT, FOLD, LONG, SCORES, rules_run

from evoweight.support.storage import read_provenance

RUNS = ".snakemake/evoweight-runs"


def test_only_the_engine_and_the_logger_touch_the_workflow():
    files = [SNAKEFILE, *SNAKEFILE.parent.glob("rules/*.smk"), *sorted(SNAKEFILE.parent.glob("src/**/*.py"))]
    inner = (
        r"from snakemake\.(?!utils)|import snakemake|(?<![\w.])_?workflow\.(?!current_basedir|overwrite_)\w"
    )
    assert [file.name for file in files if re.search(inner, file.read_text())] == ["engine.py", "quiet.py"]


def test_a_dry_run_changes_no_result_and_no_date(study):
    def state():
        files = (file for folder in ("data", "reports", "logs") for file in (study / folder).rglob("[!.]*.*"))
        return {f: (f.stat().st_mtime_ns, f.read_bytes()) for f in files if ".inspections" not in f.parts}

    os.utime(study / FOLD / "counts.h5", (1e9, 1e9))
    before = state()
    assert "rule search_formula" in snakemake(study, "--dry-run", config=LONG).stdout
    assert state() == before
    assert not [*(study / RUNS).iterdir()]


def test_our_jobs_ignore_dates_and_theirs_do_not(study):
    theirs = with_their_rules(
        study,
        f"rule copy:\n    input: {SCORES!r}\n    output: 'copy'\n    shell: 'cp {{input}} {{output}}'\n",
    )
    (study / "copy").touch()
    for file in ("copy", f"{FOLD}/counts.h5"):
        os.utime(study / file, (1e9, 1e9))
    assert rules_run(study, "copy", *theirs) == {"copy": 1}


def test_a_forced_job_reruns_what_follows(study):
    assert rules_run(study, SCORES, "--forcerun", f"{FOLD}/scores/evolved/quick/seed-0.h5") == {
        "score": 1,
        "explain": 1,
        "tabulate": 1,
    }


def test_a_local_run_has_no_rate_limiter(study):
    theirs = with_their_rules(
        study, "rule probe:\n    run:\n        print('limiter', workflow.scheduler.job_rate_limiter)\n"
    )
    assert "limiter None" in snakemake(study, "probe", *theirs, "--force-use-threads").stdout


def test_another_python_reruns_nothing(study):
    (study / "env").symlink_to(sys.prefix)
    result = run([study / "env/bin/python", *SNAKEMAKE[1:], "--dry-run"], study)
    assert "Nothing to be done" in result.stdout


@pytest.mark.parametrize(
    ("pid", "host", "is_lifted"), [(2**22 + 1, "", True), (1, "", False), (2**22 + 1, "far", False)]
)
def test_a_lock_is_lifted_only_if_its_run_is_known_to_be_dead(study, pid, host, is_lifted):
    (study / RUNS / f"{pid}@{host or socket.gethostname()}").mkdir()
    (study / ".snakemake/locks").mkdir(exist_ok=True)
    (study / ".snakemake/locks/0.output.lock").write_text(f"{SCORES}\n")
    (study / SCORES).unlink()
    result = snakemake(study, SCORES)
    assert (result.returncode == 0, "LockException" not in result.stdout) == (is_lifted, is_lifted)


def test_a_queued_job_needs_neither_the_plan_nor_the_config_nor_the_data(study):
    """A cluster's node runs Snakemake again, in this mode, with the run's variable and copy of the config."""
    target = f"{FOLD}/search/quick/seed-0.json"
    snakemake(study, "--dry-run", config=LONG)
    running = started(study)
    try:
        wait_until((study / CHECKPOINT).exists, running)
    finally:
        kill(running)
    (folder,) = (study / RUNS).iterdir()
    (study / "study.yaml").write_text("half: [edited")
    (study / "my images").rename(study / "elsewhere")
    heavy = {"evoweight.workflow.config", "h5py"}
    probe = f"import atexit, sys\natexit.register(lambda: print('heavy', {heavy} & set(sys.modules)))\n"
    command = [*SNAKEMAKE, target, *with_their_rules(study, probe), "--configfile", folder / "config-0.yaml"]
    result = subprocess.run(
        [*command, "--mode=remote", "--no-hooks", "--nolock", "-f", "--allowed-rules", "search_formula"],
        cwd=study,
        env=os.environ | {"EVOWEIGHT_RUN": folder.name},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "heavy set()" in result.stdout
    assert read_provenance(study / target)["settings"]["search"]["evaluations"] == 700


def test_a_lone_job_gets_all_cores_unless_it_is_serial(study):
    shown = snakemake(study, "--dry-run", config=LONG).stdout
    jobs = {job.partition(":")[0]: job for job in re.split(r"^(?:local)?rule ", shown, flags=re.M)}
    assert ("threads: 2" in jobs["search_formula"], "threads: 2" in jobs["tabulate"]) == (True, False)


def test_max_threads_caps_a_group(study):
    part = "rule part{0}:\n    output: touch('part{0}')\n    threads: 3\n"
    probe = (
        "onstart:\n    from snakemake.jobs import GroupJob\n"
        "    group = GroupJob('parts', list(workflow.dag.jobs), workflow.global_resources)\n"
        "    group.finalize()\n    print('group threads', group.threads)\n"
    )
    theirs = with_their_rules(study, "".join(map(part.format, range(3))) + probe)
    result = snakemake(study, "part0", "part1", "part2", *theirs, "--cores=16", "--max-threads=7")
    assert "group threads 6" in result.stdout
