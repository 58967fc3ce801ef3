"""The config that a command line stands for."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from evoweight.data.demo import BUILTIN
from evoweight.data.public import PUBLIC
from evoweight.evaluation.results import AUTO
from evoweight.support.errors import InputError
from evoweight.workflow.config import Config

Json = dict[str, Any]


def read_config(path: Path) -> Json:
    try:
        config = yaml.safe_load(path.read_bytes())
        Config.parse(config)
    except (yaml.YAMLError, InputError) as error:
        raise InputError(
            f"{path}: {error}\nCorrect this file. If it is not for evoweight, choose another folder."
        ) from None
    return config


def config_for(
    data: str, before: Json, assignments: Sequence[tuple[str, Any]], features: list[str] | None = None
) -> Json:
    """`before`, with the data and the dotted keys set. A key that is not the config's is the data set's."""
    path = Path(os.path.abspath(data))  # noqa: PTH100  Unlike `resolve`, it keeps the name of a link.
    if not path.exists() and data not in (*PUBLIC, *BUILTIN):
        raise InputError(f"{data}: no such folder or file")
    name = path.name if path.is_dir() else path.stem
    if others := set(map(str, before.get("datasets", {}))) - {name}:
        raise InputError(
            f"the config in --out belongs to other data ({', '.join(others)}); choose another folder"
        )
    source = {"path": str(path)} if path.exists() else {"public" if data in PUBLIC else "builtin": data}
    dataset = (
        next(iter(before.get("datasets", {}).values()), {})
        | source
        | ({"features": features} if features else {})
    )
    config = {"version": 1} | before | {"datasets": {name: dataset}}
    for key, value in assignments:
        keys = key.split(".")
        # A data set has `features` and `ensembles` too, but as plain values and not as sections.
        is_own = keys[0] not in Config.model_fields or (
            key in ("features", "ensembles") and not isinstance(value, dict)
        )
        config = _with(config, ["datasets", name, *keys] if is_own else keys, value)
    settings = Config.parse(config).datasets[name]
    # The workflow runs in another folder.
    for keys, file in (
        (["labels"], settings.labels),
        *((["compare", n], file) for n, file in settings.compare.items()),
    ):
        if file:
            config = _with(config, ["datasets", name, *keys], str(Path(file).expanduser().absolute()))
    sheets = [str(Path(file).expanduser().absolute()) for file in settings.further_labels]
    return _with(config, ["datasets", name, "further_labels"], sheets) if sheets else config


def without_fit(config: Json) -> Json:
    """`run` compares weightings, also in a folder where `fit` ran before."""
    datasets = {
        name: {key: value for key, value in keys.items() if key not in ("features", "channels")}
        for name, keys in config.get("datasets", {}).items()
        if keys.get("features") == [AUTO] and "channels" in keys
    }
    return config | {"datasets": config["datasets"] | datasets} if datasets else config


def _with(section: Any, keys: Sequence[str], value: Any) -> Any:
    if not keys:
        return value
    section = section if isinstance(section, dict) else {}
    return section | {keys[0]: _with(section.get(keys[0]), keys[1:], value)}
