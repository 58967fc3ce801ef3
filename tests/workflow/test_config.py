import sys

import pytest
from commands import run

from evoweight.support.errors import InputError
from evoweight.workflow import cores, paths
from evoweight.workflow.config import Config
from evoweight.workflow.costs import Cost, resources

DATASETS = {"datasets": {"d": {"path": "x"}}}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"datsets": {}}, "unknown key 'datsets'. Did you mean 'datasets'?"),
        (
            {"datasets": {"d": {"path": "x", "split": {"fold": 3}}}},
            "datasets.d.split: unknown key 'fold'. Did you",
        ),
        (
            {"datasets": {"d": {"path": "x", "features": ["pow"]}}},
            "datasets.d.features: unknown features 'pow'",
        ),
        ({"features": {"phow": {"word": 3}}}, "features.phow: unknown key 'word'. Did you mean 'words'?"),
        ({"features": {"dct": {"words": "many"}}}, "features.dct.words: Input should be a valid integer"),
        ({"search": {"paper": {"populaton": 3}}}, "search.paper: unknown key 'populaton'. Did you mean"),
        ({"search": {"presets": ["papr"]}}, "Did you mean 'paper'?"),
        ({"schemes": ["logtf"]}, "Did you mean 'log-tf'?"),
        ({"formulas": {"mine": "TF +"}}, "formulas.mine: position 5"),
        ({"formulas": {"tf": "sqrt(TF)"}}, "formulas.tf: a built-in method has this name"),
    ],
)
def test_mistakes_name_their_key(config, message):
    with pytest.raises(InputError) as raised:
        Config.parse(DATASETS | config)
    assert message in str(raised.value)


def test_the_paper_preset_reduces_as_the_paper_did_unless_told_otherwise():
    config = Config.parse(DATASETS)
    assert [config.search_settings("d", "paper", classes).classes for classes in (15, 102)] == [None, 11]
    assert config.search_settings("d", "paper", 15).terms == 3000
    whole = Config.parse({"datasets": {"d": {"path": "x", "search": {"paper": {"classes": None}}}}})
    assert whole.search_settings("d", "paper", 102).classes is None


def test_ids_are_safe_and_distinct():
    ids = [paths.safe_id(name) for name in ("a", "A", "a b", "a-b", "v1.2", "../a", "{a}", "日本", "$(x)")]
    assert len(set(ids)) == len(ids)
    assert all(paths.safe_id(safe) == safe for safe in ids)


@pytest.mark.parametrize(("machine", "real"), [(32, [7, 7, 6, 6, 6]), (12, [3, 3, 2, 2, 2]), (2, [1] * 5)])
def test_five_seeds_share_all_real_cores(machine, real, monkeypatch):
    monkeypatch.setattr(cores, "usable_threads", lambda given: min(given, machine))
    shares, jobs = cores.Cores(32, lambda: True), [{"seed": str(seed)} for seed in range(5)]
    claimed = [shares.shared_by(jobs, None)(job) for job in jobs]
    assert [shares.real(claim) for claim in claimed] == real
    assert sum(claimed[:machine]) <= 32


def test_on_a_cluster_a_job_asks_by_its_size_and_for_more_on_a_retry():
    def cost_of(w):
        return Cost(seconds=w["rows"], mb=w["rows"], mb_a_thread=100)

    threads, asked = cores.Cores(None, lambda: False).shared_by([], cost_of), resources(cost_of)
    assert [threads({"rows": rows}) for rows in (10, 300, 10_000)] == [1, 3, 8]
    for name in ("mem_mb", "runtime"):
        small, large, again = (
            asked[name]({"rows": rows}, 1, attempt) for rows, attempt in ((10, 1), (900, 1), (900, 2))
        )
        assert small < large == again / 2


def test_planning_loads_no_heavy_library():
    code = "import sys, evoweight.workflow.launch; print({'sklearn', 'pandas', 'numba'} & set(sys.modules))"
    assert run([sys.executable, "-c", code], ".").stdout == "set()\n"
