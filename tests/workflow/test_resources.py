import pytest

from evoweight.descriptors.sift import Sift
from evoweight.support import memory
from evoweight.support.cost import Cost
from evoweight.workflow.resources import Machine, megabytes, minutes, peak_mb


@pytest.mark.parametrize(("cores", "real"), [(32, [7, 7, 6, 6, 6]), (12, [3, 3, 2, 2, 2]), (2, [1] * 5)])
def test_five_seeds_share_all_real_cores(cores, real):
    machine = Machine(32, cores, 64_000)
    claimed = [machine.claim(Cost(), place, 5) for place in range(5)]
    assert [machine.threads(Cost(), claim) for claim in claimed] == real
    assert sum(claimed[:cores]) <= 32


@pytest.mark.parametrize("jobs", [1, 3, 40])
def test_threads_and_jobs_fit_the_memory(jobs):
    machine, cost = Machine(32, 32, 24_000), Cost(mb=500, mb_a_thread=3900)
    claims = [machine.claim(cost, place, jobs) for place in range(jobs)]
    used = [peak_mb(cost, machine.threads(cost, claim)) for claim in claims]
    # Snakemake runs any jobs side by side whose claims add up to the cores.
    assert all(mb / 24_000 <= claim / 32 for mb, claim in zip(used, claims, strict=True))
    assert machine.threads(cost, claims[0]) == (1 if jobs == 40 else 4)


def test_a_job_that_is_too_large_runs_alone_on_one_thread():
    machine, cost = Machine(32, 32, 8000), Cost(mb=9000, mb_a_thread=100)
    assert (machine.claim(cost, 0, 4), machine.threads(cost, 32)) == (32, 1)


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job/step", "memory/job/memory.limit_in_bytes")],
)
def test_the_limit_of_a_cgroup_above_ours_counts(tmp_path, monkeypatch, line, file):
    (tmp_path / "cgroup").write_text(f"9:cpu:/other\n{line}\n")
    (below := (tmp_path / file).parent / "step").mkdir(parents=True)
    (tmp_path / file).write_text(f"{300 * 2**20}\n")
    (below / (tmp_path / file).name).write_text("max\n")
    monkeypatch.setattr(memory, "_MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    assert memory.usable_megabytes() == 300


def test_a_large_image_is_decoded_once_for_all_channels():
    shrinking = Sift.parse({"images": {"size": 256}})
    small, large = (Cost.in_turn([shrinking.cost([side**2], 10)] * 8) for side in (256, 4000))
    assert peak_mb(large, 2) - peak_mb(small, 2) == pytest.approx(2 * 1600, rel=0.01)


def test_on_a_cluster_a_job_asks_by_its_size_and_for_more_on_a_retry():
    small, middling, large = (Cost(seconds=rows, mb=rows, mb_a_thread=100) for rows in (10, 150, 10_000))
    assert [Machine().claim(cost, 0, 1) for cost in (small, middling, large)] == [1, 3, 8]
    for asked in (megabytes, minutes):
        assert asked(small, 1, 1) < asked(large, 1, 1) == asked(large, 1, 2) / 2
