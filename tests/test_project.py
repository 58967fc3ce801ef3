"""Files that repeat facts of the code must not drift from it."""

import re
import tomllib
from pathlib import Path

import yaml

from evoweight.support.settings import Settings
from evoweight.weighting.operators import OPERATORS
from evoweight.weighting.schemes import SCHEMES
from evoweight.weighting.terminals import TERMINALS
from evoweight.workflow.config import Config

ROOT = Path(__file__).parents[1]


def descendants(model):
    return [model, *(below for child in model.__subclasses__() for below in descendants(child))]


def test_every_config_key_is_documented():
    manual = (ROOT / "config/README.md").read_text()
    keys = {key for model in descendants(Settings) for key in model.model_fields}
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_every_symbol_and_scheme_is_documented():
    manual = (ROOT / "docs/formulas.md").read_text()
    assert [name for name in (*TERMINALS, *OPERATORS, *SCHEMES) if f"`{name}`" not in manual] == []


def test_imports_follow_the_data_flow():
    packages = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    assert len(packages) == len(list((ROOT / "src/evoweight").glob("*/__init__.py")))
    for file in (ROOT / "src/evoweight").rglob("*.py"):
        package = file.relative_to(ROOT / "src/evoweight").parts[0]
        later = packages[packages.index(package) + 1 :] if package in packages else packages
        if package not in ("cli.py", "__init__.py"):
            assert not set(re.findall(r"from evoweight\.(\w+)", file.read_text())) & set(later), file


def test_shipped_configs_are_valid():
    configs = [Config.parse(yaml.safe_load(path.read_text())) for path in (ROOT / "config").glob("*.yaml")]
    assert len(configs) >= 2


def test_the_conda_environment_follows_the_lock_file():
    locked = {line.split()[0] for line in (ROOT / "requirements.lock").read_text().splitlines()}
    text = (ROOT / "envs/evoweight.yaml").read_text()
    pins = re.findall(r"- (?:python-)?([\w-]+?)(?:-base)?==?(?:\S+ +# locked: )?(\S+)", text)
    assert {f"{name}=={version}" for name, version in pins if name != "python"} <= locked
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    only_for_planning = {"snakemake", "pyyaml", "pooch"}
    assert {re.split("[>=]", line)[0] for line in required} - only_for_planning <= {name for name, _ in pins}
