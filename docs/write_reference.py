"""Writes docs/reference/ from the code. A test fails if those pages are out of date."""

import argparse
import ast
import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import Any

import yaml
from docstring_parser import numpydoc
from pydantic_core import PydanticUndefined, to_jsonable_python

import evoweight
from evoweight import cli
from evoweight.data.question import Question
from evoweight.data.settings import LayoutSettings
from evoweight.descriptors.descriptor import Descriptor
from evoweight.descriptors.own import Own
from evoweight.encoders import features
from evoweight.encoders.encoder import Encoder
from evoweight.evaluation import scores
from evoweight.methods import model_file
from evoweight.methods.members.settings import Recipe, sizes_of
from evoweight.report import contents, glossary, measurement_words
from evoweight.search.settings import PRESETS
from evoweight.support import formats
from evoweight.support.limits import GREATEST
from evoweight.support.settings import Settings
from evoweight.weighting import operators, statistics, terminals
from evoweight.weighting.schemes import ALL_SCHEMES
from evoweight.workflow.config import Config, DatasetConfig, MapConfig

FOLDER = Path(__file__).with_name("reference")
_ROOT = Path(__file__).parents[1]
_TARGETS = "all counts baselines evolve ensembles figures models estimate progress tidy"
_NOTICE = "<!-- Written by docs/write_reference.py. Change the code, and run `make docs`. -->"

_CONFIG = """# Config keys

A config is a YAML file, and only `datasets` is required. Relative paths start from the folder that Snakemake
runs in. An unknown key stops the run, and the message names the nearest right one. On the command line,
`--set KEY=VALUE` sets a key of the data set or of the config.

```yaml
datasets:
  textures:
    path: kth_tips
    features: [phow, coarse]
    group_pattern: 'scale_(\\d+)'
features:
  coarse: {kind: phow, words: 200, step: 6}
formulas:
  mine: sqrt(TF) * IDF
search:
  presets: [robust, paper]
  paper: {fitness: llsvm}
```

The keys under `features` have [their own page](features.md)."""

_SCHEMES = """## Standard schemes

These are the names for `schemes`, in [the language of formulas](../formulas.md). The first six are Table 1 of
Escalante et al. `bm25` has k1 = 1.2 and b = 0.75. `chi2-map` is the chi-squared kernel map of VLFeat's
Caltech demo, of order 1 and with gamma 0.5. `fixed-recipe` is scored only
[on request](../search.md#controls)."""

_FEATURES = """# Kinds of features

An entry under `features` in [the config](config.md) holds the keys of one descriptor and of one encoder.
`kind` names the descriptor, and is needed only under a name of your own. `encoder` names the encoder."""


def pages() -> dict[str, str]:
    parts = {"config": _config(), "features": _features(), "commands": _commands(), "python": _python()}
    parts |= {
        "figures": _figures(),
        "files": _files(),
        "symbols": _symbols(),
        "measurements": _measurements(),
    }
    return {f"{name}.md": "\n\n".join([_NOTICE, *filter(None, own)]) + "\n" for name, own in parts.items()}


def _config() -> Iterator[str]:
    yield _CONFIG
    top, data = Config.model_fields, DatasetConfig.model_fields
    yield from _section("The top level", Config)
    yield from _section("`datasets.NAME`", DatasetConfig)
    for key in ("split", "columns", "images", "table"):
        yield from _section(f"`datasets.NAME.{key}`", type(data[key].default))
    yield from _section("`datasets.NAME.layout`", LayoutSettings)
    yield from _section("`maps.NAME`", MapConfig)
    for key in ("weighting", "scoring", "search"):
        yield from _section(f"`{key}`", type(top[key].default))
    yield from _section("`search.best`", type(top["search"].default.best))
    searches = {name: PRESETS[name] for name in ("robust", "quick")}
    yield from _section("`search.robust` and `search.quick`", type(PRESETS["robust"]), searches)
    yield from _section("`search.paper`", type(PRESETS["paper"]))
    yield from _section("`ensembles`", type(top["ensembles"].default))
    yield from _section("`ensembles.custom.NAME`", Recipe)
    sizes = {name: sizes_of(name, None, "") for name in PRESETS}
    yield from _section("`ensembles.robust`, `quick` and `paper`", type(sizes["quick"]), sizes)
    yield from _section("`report`", type(top["report"].default))
    yield from _section("`report.names`", type(top["report"].default.names))
    yield _SCHEMES
    yield _table(["name", "formula"], [[f"`{name}`", f"`{text}`"] for name, text in ALL_SCHEMES.items()])


def _section(title: str, model: type[Settings], presets: Mapping[str, Any] | None = None) -> list[str]:
    return [f"## {title}", _own_docstring(model), _keys(model, presets)]


def _features() -> Iterator[str]:
    yield _FEATURES
    for base, further in ((Descriptor, [Own]), (Encoder, [])):
        yield f"## {base.__name__}s"
        for kind in (*map(base.named, base.kinds()), *further):
            yield "### `module:function`" if kind is Own else f"### `{kind.model_fields['kind'].default}`"
            yield from (sys.modules[kind.__module__].__doc__.strip(), _own_docstring(kind))
            if base is Descriptor and kind is not Own:
                usual = {"encoder": "counts", **kind.encoding}
                yield f"It takes {kind.takes}. Its encoder starts from {_value(usual)}."
            yield _keys(kind)
    yield "## Channels of `auto`"
    yield "[`fit`](../fit.md#channels) takes those that suit the data. `deep` and `pooled` need `--deep`."
    yield _table(["channel", "sees"], [[f"`{name}`", sees] for name, sees in glossary.CHANNELS.items()])


def _keys(model: type[Settings], presets: Mapping[str, Any] | None = None) -> str:
    meanings, rows = _meanings(model), []
    # A data set's path comes before what is asked of it.
    for key, field in sorted(model.model_fields.items(), key=lambda pair: pair[0] in Question.model_fields):
        if key not in ("kind", "learned"):
            defaults = [getattr(own, key) for own in presets.values()] if presets else [field.default]
            bounds = re.findall(r"\bL[et]\(l[et]=([\d.]+)", repr(field))
            is_number = re.search(r"\b(int|float)\b", str(field.annotation))
            most = float(bounds[0]) if bounds else GREATEST[key] if is_number else None
            limit = "" if most is None else f"{most:,.0f}" if most < 1e9 else f"{most:.0e}"
            rows.append([f"`{key}`", *map(_value, defaults), limit, meanings[key]])
    return _table(["key", *(presets or ["default"]), "at most", "meaning"], rows)


def _meanings(model: type) -> dict[str, str]:
    """The docstring under each field. Pydantic would read them whenever a job starts, which is slow."""
    found = {}
    for own in (own for own in reversed(model.__mro__) if issubclass(own, Settings)):
        for field, after in pairwise(ast.parse(inspect.getsource(own)).body[0].body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                found[field.target.id] = after.value.value
    return found


def _own_docstring(model: type) -> str:
    return inspect.cleandoc(model.__doc__ or "")


def _value(value: Any) -> str:
    if value is PydanticUndefined or isinstance(value, Settings):
        return ""
    text = yaml.safe_dump([to_jsonable_python(value)], default_flow_style=True, width=1000, sort_keys=False)
    return f"`{text.strip()[1:-1]}`"


def _commands() -> Iterator[str]:
    yield "# Commands"
    yield "Every command ends with status 0 on success, 2 on bad input, and 1 on any other failure."
    (commands,) = (own for own in cli._parser()._actions if isinstance(own, argparse._SubParsersAction))
    for summary in commands._choices_actions:
        parser = commands.choices[summary.dest]
        yield f"## `evoweight {summary.dest}`"
        yield " ".join(
            filter(None, (f"{summary.help[0].upper()}{summary.help[1:]}.", parser.description, parser.epilog))
        )
        named = (
            (" ".join(filter(None, (*own.option_strings, own.metavar))), own) for own in parser._actions[1:]
        )
        yield _table(["argument", "meaning"], [[f"`{name}`", own.help or ""] for name, own in named])
    yield "## Snakemake's targets"
    rules = "".join(file.read_text() for file in (_ROOT / "Snakefile", *_ROOT.glob("rules/*.smk")))
    does = dict(re.findall(r'rule (\w+):\s+"""(.*)"""', rules))
    yield _table(["target", "meaning"], [[f"`{name}`", does[name]] for name in _TARGETS.split()])


def _python() -> Iterator[str]:
    yield "# Python"
    yield "These are all the public names. The classes are scikit-learn estimators."
    for name in evoweight.__all__:
        public = getattr(evoweight, name)
        text, _, example = inspect.getdoc(public).partition("\nExamples\n--------\n")
        parsed, arguments = numpydoc.parse(text), inspect.signature(public).parameters.values()
        bare = inspect.Signature([own.replace(annotation=own.empty) for own in arguments])
        yield from (f"## `{name}`", f"```python\n{name}{bare}\n```")
        yield from (parsed.short_description, parsed.long_description)
        for part, title in (("param", "argument"), ("attribute", "attribute")):
            named = (own for own in parsed.params if own.args[0] == part)
            rows = [[f"`{own.arg_name}`", own.type_name or "", own.description or ""] for own in named]
            yield _table([title, "type", "meaning"], rows)
        yield parsed.returns and f"It returns a {parsed.returns.type_name}. {parsed.returns.description}"
        yield f"```pycon\n{re.sub(r' *# doctest:.*', '', example)}\n```"


def _figures() -> Iterator[str]:
    yield "# Figures and stored tables"
    yield "## `reports/figures/`"
    captions = (
        file for file in sorted(contents.CAPTIONS.glob("*.rst")) if file.stem not in ("page", "table")
    )
    yield _table(["figure", "shows"], [[f"`{file.stem}`", file.read_text()] for file in captions])
    yield "## Columns of the stored tables"
    yield "[Outputs](../outputs.md#tables) says what they mean."
    tables = (contents.STORED | contents.OF_SAMPLES).items()
    yield _table(["table", "columns"], [[f"`{name}.csv`", ", ".join(columns)] for name, columns in tables])


def _files() -> Iterator[str]:
    yield "# Inside the stored files"
    yield "[Outputs](../outputs.md) says where they lie. Any program that reads HDF5 opens them."
    for title, module in ("Models", model_file), ("Counts", features), ("Class scores", scores):
        yield from (f"## {title}", _details(module))
    yield "## Versions"
    known = (own for own in vars(formats).values() if isinstance(own, formats.Format))
    yield _table(["format", "newest version"], [[f"`{own.name}`", str(own.version)] for own in known])


def _symbols() -> Iterator[str]:
    yield from ("# Symbols of formulas", "## Operators", _details(operators), "## Terminals")
    yield "All statistics come from training rows. The names in Table 2 of Escalante et al. work too."
    aliases = {name: f"`{alias}`" for alias, name in terminals.PAPER_ALIASES.items()}
    rows = [
        [f"`{name}`", aliases.get(name, ""), glossary.meaning(name), terminals.ENCODED.get(name, "")]
        for name in terminals.TERMINALS
    ]
    yield _table(["terminal", "in the paper", "meaning", "needs the encoder"], rows)
    yield from ("## Exact values of terminals", _details(statistics), _details(terminals))


def _measurements() -> Iterator[str]:
    yield "# Names of measurements"
    yield (
        "A name such as *area of the darkest centre* joins a measure and a zone. [The "
        "finding](../finding.md) uses them."
    )
    yield (
        "Large images are measured in blocks, about 72 to a side. A spread or a slope has 0.002 added, so "
        "that it is never 0."
    )
    yield _table(
        ["word", "meaning"], [[words, meaning] for words, meaning in measurement_words.MEANINGS.items()]
    )


def _details(module: ModuleType) -> str:
    """Its docstring after the first paragraph."""
    return module.__doc__.partition("\n\n")[2].strip()


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows) if rows else ()
    return "\n".join(f"| {' | '.join(' '.join(cell.split()) for cell in line)} |" for line in lines)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, page in pages().items():
        (FOLDER / name).write_text(page, encoding="utf-8")
