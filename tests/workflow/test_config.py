import sys
from typing import get_args

import pytest
from commands import run
from hypothesis import given
from hypothesis import strategies as st

from evoweight.support.errors import InputError
from evoweight.workflow import paths
from evoweight.workflow.config import Config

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
        ({"features": {"dct": {"grids": [2, 2]}}}, "features.dct.grids: a grid is listed twice"),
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


def test_planning_loads_no_heavy_library():
    code = "import sys, evoweight.workflow.launch; print({'sklearn', 'pandas', 'numba'} & set(sys.modules))"
    assert run([sys.executable, "-c", code], ".").stdout == "set()\n"


def test_a_wrong_entry_of_a_list_gives_one_error():
    with pytest.raises(InputError, match=r"^report\.formats\.0: [^\n]*'jpg'$"):
        Config.parse({"tables": "t", "report": {"formats": ["jpg"]}})


def keys_in(model):
    inner = (
        own
        for field in model.model_fields.values()
        for own in (field.annotation, *get_args(field.annotation))
    )
    return {*model.model_fields}.union(*(keys_in(own) for own in inner if hasattr(own, "model_fields")))


KEYS = st.sampled_from([*sorted(keys_in(Config)), "kind", "words", "grids", "encoder", "phow", "d", 7])
LEAVES = st.sampled_from(
    [None, True, 0, -1, 2, 10**12, 0.5, float("nan"), "", "(", "phow", "auto", "TF", "a:b"]
)
VALUES = st.recursive(
    LEAVES, lambda own: st.lists(own, max_size=2) | st.dictionaries(KEYS, own, max_size=2), max_leaves=4
)


@given(
    st.sampled_from([*Config.model_fields, "datasets.d", "features.phow", "datasets.d.search"]), KEYS, VALUES
)
def test_any_config_is_taken_or_refused_with_a_message(section, key, value):
    config = inner = {"datasets": {"d": {"path": "x"}}}
    for name in section.split("."):
        inner = inner.setdefault(name, {})
    inner[key] = value
    try:
        assert Config.parse(config).version == 1
    except InputError as error:
        assert str(error)
