"""The tiny study through the shipped profile, on the cluster that cluster.sh starts."""

import subprocess
import sys

import pytest
from commands import SNAKEFILE, snakemake, wait_until
from studies import CHECKPOINT, LONG, SCORES, SEARCH_LOG, assert_same_results, write_study

pytestmark = pytest.mark.slurm

# This cluster keeps no accounts, and has two cores.
OURS = "--slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 --cores 2"
QUICK = "--seconds-between-status-checks 2 --max-jobs-per-timespan 100/1s"
# Other tests share those cores.
PATIENCE_S = 1500


def test_slurm_gives_the_local_scores_though_a_search_is_cancelled(tmp_path):
    local, remote = tmp_path / "local", tmp_path / "remote"
    for folder in (local, remote):
        write_study(folder)
    assert snakemake(local, SCORES, config=LONG).returncode == 0
    (remote / "study.yaml").write_text((local / "study.yaml").read_text())
    profile = (SNAKEFILE.parent / "profiles/slurm/config.yaml").read_text()
    (remote / "profile").mkdir()
    (remote / "profile/config.yaml").write_text(
        profile.replace("# - slurm", "- slurm").replace("my-partition", "main")
    )
    command = [sys.executable, "-m", "snakemake", "figures", "-s", SNAKEFILE, "--configfile", "study.yaml"]
    with (tmp_path / "output").open("w") as output:
        arguments = ["--profile", "profile", *OURS.split(), *QUICK.split()]
        running = subprocess.Popen([*command, *arguments], cwd=remote, stdout=output, stderr=output)
    try:
        wait_until(lambda: (remote / CHECKPOINT).stat().st_size > 5000, running, PATIENCE_S)
        queue = subprocess.check_output(["squeue", "--noheader", "--format", "%i %a %k"], text=True)
        job, account, _ = next(line.split() for line in queue.splitlines() if "search_formula" in line)
        subprocess.run(["scancel", job], check=True)
        assert running.wait(PATIENCE_S) == 0
    finally:
        running.kill()
        print((tmp_path / "output").read_text())
    assert account == "my-account"
    assert "resuming with" in (remote / SEARCH_LOG).read_text()
    assert_same_results(local, remote)
