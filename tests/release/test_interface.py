"""A program that was written against a release keeps working."""

import inspect
import re
import shutil

import pytest
import yaml
from commands import list_the_classes, snakemake

import evoweight
from evoweight.cli import main
from evoweight.workflow.config import Config


def within(old, new):
    """Whether `new` has every key of `old`, with the same value."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    return old == new


def test_every_flag(interface, capsys):
    for command, flags in interface["flags"].items():
        with pytest.raises(SystemExit):
            main([command, "--help"])
        assert set(flags) <= set(re.findall(r"--[a-z]+", capsys.readouterr().out))


def test_every_argument_keeps_its_place_and_default(interface):
    for name, released in interface["arguments"].items():
        parameters = inspect.signature(getattr(evoweight, name)).parameters.values()
        now = [[p.name, p.kind.name, None if p.default is p.empty else p.default] for p in parameters]
        by_place = [argument for argument in released if argument[1] != "KEYWORD_ONLY"]
        assert now[: len(by_place)] == by_place
        assert [argument for argument in released if argument not in now] == []


def test_every_config_key_is_accepted_and_keeps_its_default(interface):
    bare = Config.parse({"datasets": {"d": {"path": "x"}}})
    defaults = bare.model_dump(mode="json")
    # The changelog gives the step for this one.
    defaults["datasets"]["d"]["duplicates"] = "warn"
    assert within(interface["config"], defaults)
    spelt_out = Config.parse(
        interface["config"]
        | {"features": interface["features"], "search": interface["search"], "ensembles": interface["sizes"]}
    )
    for kind in interface["features"]:
        assert spelt_out.channel(kind) == bare.channel(kind)
    for preset, settings in interface["search"].items():
        assert spelt_out.ensembles.sizes(preset) == bare.ensembles.sizes(preset)
        # The workflow narrows the paper's search unless the config says otherwise.
        expected = settings | ({"terms": 3000} if preset == "paper" else {})
        # These two keep formulas short. Their released values are still accepted, as above.
        expected |= {"max_nodes": 10, "size_cost": 0.0003} if "max_nodes" in settings else {}
        assert within(expected, bare.search_settings("d", preset, 2).model_dump(mode="json"))


def test_the_shipped_configs(released):
    configs = [Config.parse(yaml.safe_load(path.read_text())) for path in released.glob("configs/*.yaml")]
    assert len(configs) == 13


@pytest.mark.parametrize("name", ["study", "models"])
def test_every_target_and_output_path_can_be_asked_for(released, interface, tmp_path, name):
    shutil.copytree(released / name / "inputs", tmp_path / "inputs")
    shutil.copy(released / name / "study.yaml", tmp_path)
    list_the_classes(tmp_path / "study.yaml")
    undocumented = r"/\.|/transfers/|figures/.*\.json$|^reports/provenance|^reports/models/.*\.csv$"
    files = [file for file in interface["files"][name] if not re.search(undocumented, file)]
    result = snakemake(tmp_path, *files, *interface["targets"], "tidy", "--dry-run")
    assert result.returncode == 0, result.stdout
    assert len(files) > 50
