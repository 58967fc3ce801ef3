"""The names of members and ensembles, and their sizes under each preset."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from evoweight.errors import InputError, suggest
from evoweight.strict import Settings

DEFAULT_ENSEMBLE, FUSED = "ensemble", "fused"


class Sizes(Settings):
    subspaces: PositiveInt = 50
    subspace_share: Annotated[float, Field(gt=0, le=1)] = 0.5
    fine_grid: bool = False
    inference: Literal["laplace", "ep"] = "laplace"
    net_rounds: PositiveInt = 10
    net_steps: PositiveInt = 30
    rotations: PositiveInt = 1
    tree_rounds: PositiveInt = 10
    epochs: PositiveInt = 200
    trees: PositiveInt = 300
    components: PositiveInt = 500
    seed: NonNegativeInt = 0


_PRESETS: dict[str, dict[str, Any]] = {
    "robust": {},
    "quick": {
        "subspaces": 10,
        "net_rounds": 3,
        "tree_rounds": 5,
        "epochs": 30,
        "trees": 50,
        "components": 50,
    },
    "paper": {"fine_grid": True, "rotations": 10, "epochs": 10_000},
}


def sizes_of(preset: str, changes: Mapping[str, Any] | None, where: str) -> Sizes:
    if preset not in _PRESETS:
        raise InputError(f"unknown preset '{preset}'. {suggest(str(preset), _PRESETS)}")
    return Sizes.parse(_PRESETS[preset] | dict(changes or {}), where)


def member_parameters(sizes: Sizes) -> dict[str, dict[str, Any]]:
    """Each member's own, so that a change of one size retrains only the members that it is for."""
    subspaces = {"subspaces": sizes.subspaces, "share": sizes.subspace_share}
    parameters: dict[str, dict[str, Any]] = {
        "svm": {"fine": sizes.fine_grid},
        "rs-svm": subspaces,
        "gpc": {"inference": sizes.inference},
        "rs-ab": subspaces | {"rounds": sizes.net_rounds, "steps": sizes.net_steps},
        "rs-rb": subspaces | {"rotations": sizes.rotations, "rounds": sizes.tree_rounds},
        "dl1": {"hidden": (100,), "epochs": sizes.epochs},
        "dl2": {"hidden": (100, 100), "epochs": sizes.epochs},
        "dl3": {"hidden": (500, 500), "epochs": sizes.epochs},
        DEFAULT_ENSEMBLE: {"trees": sizes.trees},
    }
    return {name: own | {"random_state": sizes.seed} for name, own in parameters.items()}


class Recipe(Settings):
    members: Annotated[tuple[str, ...], Field(min_length=1)]
    rule: Literal["sum", "mean", "vote", "max", "min", "product", "median", "borda"] = "sum"


MEMBERS = tuple(member_parameters(Sizes()))
RECIPES = {
    "s-d": Recipe(members=("dl1", "dl2", "dl3"), rule="mean"),
    "e1": Recipe(members=("gpc", "rs-ab")),
    "e2": Recipe(members=("gpc", "rs-ab", "rs-rb")),
    "e3": Recipe(members=("gpc", "rs-ab", "rs-rb", "rs-svm")),
    "e4": Recipe(members=("gpc", "rs-ab", "rs-rb", "rs-svm", "s-d")),
}
METHODS = (*MEMBERS[:-1], *RECIPES, DEFAULT_ENSEMBLE)


def members_of(method: str | Recipe) -> list[str]:
    """Those that must be trained for it."""
    if isinstance(method, str):
        if method not in METHODS:
            raise InputError(f"unknown method '{method}'. {suggest(method, METHODS)}")
        return members_of(RECIPES[method]) if method in RECIPES else [method]
    return list(dict.fromkeys(name for part in method.members for name in members_of(part)))
