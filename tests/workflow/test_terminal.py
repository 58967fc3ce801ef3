"""What `evoweight run` shows."""

import os
import pty
import re
import signal
import subprocess
from contextlib import suppress

import yaml
from commands import QUIET, evoweight, run, wait_until
from PIL import Image
from studies import CHECKPOINT, FOLD, LONG, SCORES, TINY, write_study

SMALL = ("features={phow: {words: 12, sizes: [4]}}", "search.presets=[quick]", "report={formats: [svg]}")


def test_without_a_terminal_a_run_is_a_few_lines(tmp_path):
    write_study(tmp_path)
    Image.new("L", (40, 40)).save(tmp_path / "my images/brick/00.png")
    command = ("run", "my images/sheet.csv", "--out", "out", "--seeds=1", *(f"--set={key}" for key in SMALL))
    result = evoweight(tmp_path, *command)
    assert result.returncode == 0, result.stdout
    size, kind, layout, groups, study, *lines = result.stdout.splitlines()
    assert "the papers' methods on phow" in study and "'features: auto'" in study
    assert groups == "No groups: samples count as independent."
    assert "read as images (uint8), 40 x 40 pixels, 1 channel(s)" in kind and "split: 'split'" in layout
    assert re.fullmatch(r"36 samples, 12 job\(s\): roughly \d+ \w+ on \d+ core\(s\)\.", size)
    steps = [line for line in lines if re.fullmatch(r"[A-Z][a-z ]+: \d+%, about \d+ \w+ left", line)]
    assert steps and lines[: len(steps)] == steps and len(lines) < 40
    first = next(line for line in lines[len(steps) + 1 :] if not line.startswith("WARNING"))
    assert first == "warning (sheet): 1 sample(s) are blank: brick/00.png"
    assert "evolved (quick)" in result.stdout and "sheet (phow, quick): evolution " in result.stdout
    (log,) = (tmp_path / "out/.snakemake/log").iterdir()
    assert log.read_text().count("Finished jobid") == 13 and "jobid" not in result.stdout

    assert re.fullmatch(r"Nothing to be done.*\n", evoweight(tmp_path, *command).stdout)
    (tmp_path / "out/data/derived/sheet/splits.json").unlink()
    assert "rule split" in evoweight(tmp_path, *command, "--", "--dry-run").stdout
    early = ("--", "data/derived/sheet/splits.json")
    assert evoweight(tmp_path, *command, *early).stdout.endswith("are blank: brick/00.png\n")
    assert "Finished jobid" in evoweight(tmp_path, *command, "--verbose", *early, "--force").stdout


def test_a_terminal_gets_one_bar_that_is_gone_at_the_end(study):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    command = [*QUIET, SCORES, "--forcerun", "search_formula"]
    process = subprocess.Popen(command, cwd=study, stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    assert process.wait() == 0
    assert re.search(r"Searching formulas .*━.* \d+%, about \d+ s left", shown.decode())
    assert shown[shown.index(b"\x1b") :].count(b"\n") == 1 and shown.endswith(b"\x1b[2K")


def test_a_failure_shows_its_cause_and_its_log(study):
    (study / FOLD / "search/quick/seed-0.checkpoint").mkdir()
    result = run([*QUIET, "--forcerun", "search_formula"], study)
    assert result.returncode == 1
    assert re.search(r"^error: search_formula dataset=tiny .* failed: IsADirectoryError", result.stdout, re.M)
    assert f"Its log: {study}/logs/search_formula/tiny/phow/fold-0/search/quick/seed-0.log" in result.stdout
    lines = [line for line in result.stdout.splitlines() if not line.startswith("Where no 'features'")]
    assert len(lines) < 8


def test_an_interrupted_job_says_so(study):
    (study / "study.yaml").write_text(yaml.safe_dump(LONG))
    running = subprocess.Popen(
        QUIET,
        cwd=study,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background jobs start with this signal ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until((study / CHECKPOINT).exists, running)
    os.killpg(running.pid, signal.SIGINT)
    assert "failed: it was interrupted" in running.communicate()[1]


def test_what_snakemake_refuses_is_shown(tmp_path):
    write_study(tmp_path)
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(TINY))
    result = run([*QUIET, "--allowed-rules", "all"], tmp_path)
    assert (result.returncode, "MissingInputException" in result.stdout) == (1, True)
