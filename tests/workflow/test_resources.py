from types import SimpleNamespace

import pytest

from evoweight.descriptors.sift import Sift
from evoweight.support.cost import Cost
from evoweight.workflow import resources
from evoweight.workflow.resources import Cores, megabytes, minutes, peak_mb


def searches(*costs):
    return [SimpleNamespace(stage="search_formula", log=at, cost=cost) for at, cost in enumerate(costs)]


@pytest.mark.parametrize(("machine", "real"), [(32, [7, 7, 6, 6, 6]), (12, [3, 3, 2, 2, 2]), (2, [1] * 5)])
def test_five_seeds_share_all_real_cores(machine, real, monkeypatch):
    monkeypatch.setattr(resources, "usable_threads", lambda given: min(given, machine))
    cores = Cores(32, is_local=True)
    claimed = list(cores.claims(searches(*[Cost()] * 5)).values())
    assert [cores.real(claim) for claim in claimed] == real
    assert sum(claimed[:machine]) <= 32


def test_a_large_image_is_decoded_once_for_all_channels():
    shrinking = Sift.parse({"images": {"size": 256}})
    small, large = (Cost.in_turn([shrinking.cost([side**2], 10)] * 8) for side in (256, 4000))
    assert peak_mb(large, 2) - peak_mb(small, 2) == pytest.approx(2 * 1600, rel=0.01)


def test_on_a_cluster_a_job_asks_by_its_size_and_for_more_on_a_retry():
    small, middling, large = (Cost(seconds=rows, mb=rows, mb_a_thread=100) for rows in (10, 150, 10_000))
    assert list(Cores(1, is_local=False).claims(searches(small, middling, large)).values()) == [1, 3, 8]
    for asked in (megabytes, minutes):
        assert asked(small, 1, 1) < asked(large, 1, 1) == asked(large, 1, 2) / 2
