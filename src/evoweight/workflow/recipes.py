"""All that a job depends on beside its input files: its stage's code and its settings."""

import json
from collections.abc import Callable
from typing import Any

import xxhash

from evoweight.code_digest import code_digest
from evoweight.workflow.study import Json, Wildcards


def module_of(stage: str) -> str:
    return f"evoweight.stages.{stage}"


def recipe_of(stage: str, wildcards: Wildcards, settings: Json) -> Json:
    recipe = {"stage": stage, "code": code_digest(module_of(stage)), "settings": settings}
    digest = xxhash.xxh3_128_hexdigest(json.dumps(_without_places(recipe)).encode())
    return recipe | {"digest": digest, "wildcards": dict(wildcards)}


def _without_places(settings: Any) -> Any:
    """Data is known by its digest, so moving it changes nothing."""
    if isinstance(settings, dict):
        return {k: _without_places(v) for k, v in settings.items() if k != "path" or not isinstance(v, str)}
    if isinstance(settings, list) and settings and isinstance(settings[0], dict):
        return list(map(_without_places, settings))
    return settings


class Recipes:
    def __init__(self) -> None:
        self.settings_of: dict[str, Callable[[Wildcards], Json]] = {}
        self._known: dict[tuple[str, frozenset[tuple[str, str]]], Json] = {}

    def recipe(self, stage: str, wildcards: Wildcards) -> Json:
        key = (stage, frozenset(wildcards.items()))
        if key not in self._known:
            self._known[key] = recipe_of(stage, wildcards, self.settings_of[stage](wildcards))
        return self._known[key]

    def digest(self, stage: str, wildcards: Wildcards) -> str:
        return self.recipe(stage, wildcards)["digest"]
