"""Files that repeat facts of the code must not drift from it."""

import re
import runpy
import sys
import tomllib
from pathlib import Path
from pkgutil import resolve_name

import yaml
from commands import run
from examples import descendants

from evoweight.data.media.kinds import Learned
from evoweight.descriptors.descriptor import Descriptor
from evoweight.descriptors.own import Own
from evoweight.encoders.channel import Channel
from evoweight.encoders.encoder import Encoder
from evoweight.methods.method import Method
from evoweight.search.settings import RuleSettings
from evoweight.support.settings import Settings
from evoweight.weighting.operators import OPERATORS
from evoweight.weighting.reduction import Reduction
from evoweight.weighting.schemes import ALL_SCHEMES
from evoweight.weighting.terminals import TERMINALS
from evoweight.workflow.config import Config

ROOT = Path(__file__).parents[1]


def test_the_reference_is_that_of_the_code():
    """A key without a docstring fails here too."""
    pages = runpy.run_path(str(ROOT / "docs/write_reference.py"))["pages"]()
    assert pages == {file.name: file.read_text() for file in (ROOT / "docs/reference").iterdir()}
    kinds = [base.named(kind) for base in (Descriptor, Encoder) for kind in base.kinds()]
    in_config = {*descendants(Settings), *kinds, Own} - {
        *descendants(Method),
        Channel,
        Reduction,
        Learned,
        RuleSettings,
    }
    keys = {key for model in in_config for key in model.model_fields} - {"learned"}
    assert [key for key in keys if f"`{key}`" not in pages["config.md"] + pages["features.md"]] == []


def test_the_docs_quote_the_stored_study():
    """A figure that is typed beside the quoted ones fails too."""
    writer = runpy.run_path(str(ROOT / "docs/write_figures.py"))
    for file, text in writer["pages"]().items():
        assert file.read_text() == text
        typed = re.sub(r"0\.[12]\.0|3\.1[13]|95% interval", "", writer["QUOTED"].sub("", text))
        assert re.findall(r"\d\.\d+|\d+ ?(?:%|x\b(?! \d)|s\b|GB)", typed) == [], file


def test_the_site_builds_with_search_and_without_a_broken_link(tmp_path):
    result = run([sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path], ROOT)
    assert result.returncode == 0, result.stdout
    assert "visual words" in (tmp_path / "search/search_index.json").read_text()


def test_pages_outside_the_site_link_to_what_exists():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("[!.]*/README.md")):
        for file, _, anchor in (
            link.partition("#") for link in re.findall(r"\]\((?!http)(.*?)\)", page.read_text())
        ):
            assert (page.parent / file).exists(), (page, file)
            titles = re.findall(r"(?m)^#+ (.*)", (page.parent / file).read_text()) if anchor else []
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in titles
            ]


def test_the_stated_limits_are_those_of_the_code():
    stated = set(re.findall(r"\d[\d,]*\d", (ROOT / "docs/limits.md").read_text()))
    names = {
        "data.layout": "MOST_TERMS",
        "data.media.planes": "MOST_PIXELS MOST_VALUES",
        "data.media.images": "LONGEST_SIDE",
        "data.media.frames": "MOST_PIXELS",
        "data.media.depth": "MOST_PIXELS",
        "data.media.audio": "MOST_VALUES LOWEST_RATE HIGHEST_RATE",
        "data.media.series": "MOST_VALUES MOST_CHANNELS",
        "data.tables.spreadsheet": "MOST_CELLS",
        "data.tables.workbook": "MOST_CELLS",
        "weighting.parser": "MOST_CHARACTERS MOST_PARTS",
    }
    limits = (
        resolve_name(f"evoweight.{module}:{name}") for module, own in names.items() for name in own.split()
    )
    assert {f"{limit:,}" for limit in limits} <= stated


def test_the_citation_names_this_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == project["version"]


def test_every_symbol_and_scheme_is_documented():
    manual = "".join((ROOT / f"docs/reference/{page}.md").read_text() for page in ("symbols", "config"))
    assert [name for name in (*TERMINALS, *OPERATORS, *ALL_SCHEMES) if f"`{name}`" not in manual] == []


def test_imports_follow_the_data_flow():
    layers = re.findall(r"^\| `(\w+/(?:\w+\.py)?)` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    source, alone = ROOT / "src/evoweight", {layer for layer in layers if layer.endswith(".py")}
    assert len(layers) - len(alone) == len(list(source.glob("*/__init__.py")))
    layers += ["estimators/", "auto_classifier/", "cli/"]
    places = {layer.removesuffix(".py").strip("/").replace("/", "."): at for at, layer in enumerate(layers)}

    def place(package, module):
        return places.get(f"{package}.{module}", places.get(package, 0))

    for file in source.glob("*/**/*.py"):
        imported = re.findall(r"from evoweight\.(\w+)(?:\.| import )(\w+)", file.read_text())
        highest = place(*file.relative_to(source).with_suffix("").parts[:2])
        assert [names for names in imported if place(*names) > highest] == [], file


def test_shipped_configs_are_valid():
    configs = [Config.parse(yaml.safe_load(path.read_text())) for path in (ROOT / "config").glob("*.yaml")]
    assert len(configs) >= 2


def test_the_conda_environment_follows_the_lock_file():
    locked = {line.split()[0] for line in (ROOT / "requirements.lock").read_text().splitlines()}
    text = (ROOT / "envs/evoweight.yaml").read_text()
    pins = re.findall(r"- (?:python-|py(?=soundfile))?([\w-]+?)(?:-base)?==?(?:\S+ +# locked: )?(\S+)", text)
    assert {f"{name}=={version}" for name, version in pins if name != "python"} <= locked
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {re.split("[>=]", line)[0] for line in required} - {name for name, _ in pins} == {"snakemake"}
