import pytest

from evoweight.support.cost import Cost
from evoweight.workflow.forecast import Forecast
from evoweight.workflow.job import Job


def forecast(cores, *costs):
    now = [0.0]
    jobs = [Job(stage, {}, {}, {}, {}, "", Cost(seconds), recipe={"": ""}) for stage, seconds in costs]
    return Forecast(dict(enumerate(jobs)), cores, lambda: now[0]), now


def test_the_share_is_by_cost_and_the_time_left_follows_the_pace():
    run, now = forecast(2, ("count_shard", 1000), ("count_shard", 1000), ("score", 8000))
    assert run.outlook() == ("", 0, pytest.approx(5000, abs=1))
    for number in (0, 1):
        run.started(number)
    now[0] = 500
    assert run.outlook()[:2] == ("count_shard", pytest.approx(0.1, abs=1e-3))
    now[0] = 3000
    for number in (0, 1):
        run.finished(number)
    assert run.outlook()[1:] == (pytest.approx(0.2, abs=1e-3), pytest.approx(12_000, rel=0.02))


def test_a_slow_job_is_never_shown_as_done_and_a_retry_counts_once():
    run, now = forecast(1, ("score", 100))
    run.started(0)
    now[0] = 10_000
    before = run.outlook().share
    run.started(0)
    assert run.outlook().share == before == pytest.approx(0.9)
    run.finished(0)
    assert run.outlook()[1:] == (1, 0)


def test_on_a_cluster_the_time_left_includes_the_queue():
    run, now = forecast(None, *[("score", 10)] * 4)
    assert run.outlook().seconds_left is None
    now[0] = 600
    run.finished(2)
    assert run.outlook()[1:] == (pytest.approx(0.25), pytest.approx(1800))
