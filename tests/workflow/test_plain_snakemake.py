"""What we ask of Snakemake. `make test-lowest-snakemake` runs these under its lowest version too."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from commands import QUIET, SNAKEFILE, SNAKEMAKE, kill, run, snakemake, started, wait_until, with_their_rules
from studies import CHECKPOINT, FOLD, LONG, SCORES, TINY, planned_jobs, rules_run, schedule_of

from evoweight.support.storage import read_provenance
from evoweight.workflow import paths
from evoweight.workflow.interpreter import python_command
from evoweight.workflow.run_folder import RunFolder

FORMULA = f"{FOLD}/search/quick/seed-0.json"


def test_snakemake_is_only_imported_where_it_documents_that_and_its_settings_are_only_read():
    files = [SNAKEFILE, *SNAKEFILE.parent.glob("rules/*.smk"), *SNAKEFILE.parent.glob("src/**/*.py")]
    text = "".join(file.read_text() for file in files)
    assert set(re.findall(r"(?:from|import) (snakemake[\w.]*)", text)) == {"snakemake.utils"}
    assert not re.findall(r"(?<![\w./])workflow(?:\.\w+)*(?:\._|\.\w+ =)", text)


def test_the_command_that_a_rule_shows_makes_its_result(study):
    (study / FORMULA).unlink()
    shown = snakemake(study, FORMULA, "--dry-run", "--printshellcmds").stdout
    (command,) = re.findall(r"\S+=1 .* -m evoweight\.workflow\.stages search_formula score .*", shown)
    words = shlex.split(command)
    steps = json.loads((study / words[words.index("--recipe") + 1]).read_bytes())["steps"]
    assert steps[0]["params"]["search"]["evaluations"] == 60
    assert run(["bash", "-c", command], study).returncode == 0
    assert read_provenance(study / FORMULA)["settings"]["seed"] == 0


def test_the_plan_and_the_rules_name_the_same_logs(finished, monkeypatch):
    logs = {str(file.relative_to(finished)) for file in finished.glob("logs/**/*.log")}
    assert logs == {str(job.log) for job in schedule_of(finished, monkeypatch).wanted}


def test_fit_on_one_split_is_about_ten_jobs(study):
    config = TINY | {"datasets": {"new": TINY["datasets"]["tiny"] | {"features": "auto"}}}
    assert planned_jobs(study, config).total() == 11


def test_a_path_that_the_study_lacks_is_named(study):
    result = snakemake(study, f"{FOLD}/scores/no-such-scheme.h5")
    assert (result.returncode, "no-such-scheme.h5: this study has no such" in result.stdout) == (2, True)


def test_a_dry_run_changes_no_result_and_no_date(study):
    def state():
        files = (file for folder in ("data", "reports", "logs") for file in (study / folder).rglob("[!.]*.*"))
        return {f: (f.stat().st_mtime_ns, f.read_bytes()) for f in files if ".inspections" not in f.parts}

    os.utime(study / FOLD / "counts.h5", (1e9, 1e9))
    before = state()
    assert "rule search_formula" in snakemake(study, "--dry-run", config=LONG).stdout
    assert state() == before
    assert not [*(study / paths.RUNS).iterdir()]


def test_a_forced_job_does_all_its_steps_and_reruns_what_follows(study):
    before = read_provenance(study / FORMULA)["id"]
    assert rules_run(study, SCORES, "--forcerun", FORMULA) == {
        "search_formula": 1,
        "explain": 1,
        "tabulate": 1,
    }
    assert read_provenance(study / FORMULA)["id"] != before


def test_another_python_reruns_nothing(study):
    (study / "env").symlink_to(sys.prefix)
    result = run([study / "env/bin/python", *SNAKEMAKE[1:], "--dry-run"], study)
    assert "Nothing to be done" in result.stdout


def test_a_conda_environment_gets_our_package_and_no_library_beside_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path,) = (word.partition("=")[2] for word in shlex.split(python_command(True)) if "PYTHONPATH" in word)
    (package,) = Path(path).iterdir()
    assert package.name == "evoweight" and (package / "workflow/stages").is_dir()


@pytest.mark.parametrize(
    ("pid", "host", "is_lifted"), [(2**22 + 1, "", True), (1, "", False), (7, "far", False)]
)
def test_a_quiet_run_lifts_a_lock_only_if_its_run_is_known_to_be_dead(study, pid, host, is_lifted):
    (study / paths.RUNS / f"{pid}@{host}" if host else RunFolder.of(pid, study).path).mkdir()
    (study / ".snakemake/locks").mkdir(exist_ok=True)
    (study / ".snakemake/locks/0.output.lock").write_text(f"{SCORES}\n")
    (study / SCORES).unlink()
    result = run([*QUIET, SCORES], study)
    assert (result.returncode == 0, "LockException" not in result.stdout) == (is_lifted, is_lifted)


def test_a_process_that_has_inherited_a_killed_runs_number_is_not_that_run(tmp_path):
    (folder := RunFolder.of(os.getpid(), tmp_path)).path.mkdir(parents=True)
    assert folder.may_be_alive
    os.utime(folder.path, (1e9, 1e9))
    assert not folder.may_be_alive


def test_a_second_run_that_slips_past_the_lock_is_refused(study):
    (first := RunFolder.of(os.getpid(), study).path).mkdir()
    (first / "busy").touch()
    (study / SCORES).unlink()
    result = run([*QUIET, SCORES], study)
    assert (result.returncode, "another run is using" in result.stdout) == (2, True)
    assert "Traceback" not in result.stdout and not (study / SCORES).exists()


def test_a_queued_job_needs_neither_the_plan_nor_the_config_nor_the_data(study):
    """A cluster's node runs Snakemake again, in this mode, with the run's variable."""
    snakemake(study, "--dry-run", config=LONG)
    running = started(study)
    try:
        wait_until((study / CHECKPOINT).exists, running)
    finally:
        kill(running)
    (folder,) = (study / paths.RUNS).iterdir()
    (study / "study.yaml").write_text("half: edited")
    (study / "my images").rename(study / "elsewhere")
    heavy = {"evoweight.workflow.config", "h5py"}
    probe = f"import atexit, sys\natexit.register(lambda: print('heavy', {heavy} & set(sys.modules)))\n"
    result = subprocess.run(
        [
            *(*SNAKEMAKE, FORMULA, *with_their_rules(study, probe)),
            *(
                "--mode=remote",
                "--no-hooks",
                "--nolock",
                "--rerun-incomplete",
                "-f",
                "--allowed-rules",
                "search_formula",
            ),
        ],
        cwd=study,
        env=os.environ | {"EVOWEIGHT_RUN": folder.name},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "heavy set()" in result.stdout
    assert read_provenance(study / FORMULA)["settings"]["search"]["evaluations"] == 700


def test_a_lone_job_gets_all_cores_unless_it_is_serial_or_memory_is_short(study):
    def threads(*arguments):
        shown = snakemake(study, "--dry-run", *arguments, config=LONG).stdout
        jobs = {job.partition(":")[0]: job for job in re.split(r"^(?:local)?rule ", shown, flags=re.M)}
        return [int(re.search(r"used_threads=(\d+)", jobs[name])[1]) for name in ("figures", "tabulate")]

    assert threads() == [2, 1]
    assert threads("--resources", "mem_mb=1200") == [1, 1]


def test_what_runs_no_job_needs_no_number_of_cores(study):
    result = run([word for word in SNAKEMAKE if word != "--cores=2"] + ["--rulegraph"], study)
    assert result.returncode == 0 and "search_formula" in result.stdout, result.stdout
