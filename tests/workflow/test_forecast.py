import pytest

from evoweight.workflow.forecast import Forecast
from evoweight.workflow.run_folder import JobNews


def forecast(cores, *costs):
    now = [0.0]
    jobs = [JobNews("", stage, str(number), seconds) for number, (stage, seconds) in enumerate(costs)]
    return Forecast(jobs, cores, lambda: now[0]), jobs, now


def test_the_share_is_by_cost_and_the_time_left_follows_the_pace():
    run, jobs, now = forecast(2, ("count_shard", 999), ("count_shard", 999), ("score", 7999))
    assert run.outlook() == ("", 0, pytest.approx(5000, abs=1))
    for job in jobs[:2]:
        run.note(job)
    now[0] = 500
    assert run.outlook()[:2] == ("count_shard", pytest.approx(0.1, abs=1e-3))
    now[0] = 3000
    for job in jobs[:2]:
        run.note(job._replace(status=0))
    assert run.outlook()[1:] == (pytest.approx(0.2, abs=1e-3), pytest.approx(12_000, rel=0.02))


def test_a_slow_job_is_never_shown_as_done_and_a_retry_counts_once():
    run, (job,), now = forecast(1, ("score", 100))
    run.note(job)
    now[0] = 10_000
    before = run.outlook().share
    run.note(job)
    assert run.outlook().share == before == pytest.approx(0.9)
    run.note(job._replace(status=0))
    assert run.outlook()[1:] == (1, 0)


def test_on_a_cluster_the_time_left_includes_the_queue():
    run, jobs, now = forecast(0, *[("score", 10)] * 4)
    assert run.outlook().seconds_left is None
    now[0] = 600
    run.note(jobs[2]._replace(status=0))
    assert run.outlook()[1:] == (pytest.approx(0.25), pytest.approx(1800))
