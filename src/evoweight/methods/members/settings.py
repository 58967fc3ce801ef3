"""The members and ensembles by name, with their sizes under each preset and their costs."""

from collections import defaultdict
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from evoweight.support.cost import Cost, Size
from evoweight.support.errors import InputError, suggest
from evoweight.support.settings import Settings

DEFAULT_ENSEMBLE = "ensemble"
MOST_KERNEL_ROWS = 5000
MEMBERS = {
    "svm": "evoweight.methods.members.svms:TunedSvm",
    "rs-svm": "evoweight.methods.members.svms:SubspaceSvms",
    "gpc": "evoweight.methods.members.gaussian_process:GaussianProcess",
    "rs-ab": "evoweight.methods.members.adaboost_m2:BoostedNets",
    "rs-rb": "evoweight.methods.members.rotboost:SubspaceRotBoost",
    **dict.fromkeys(("dl1", "dl2", "dl3"), "evoweight.methods.members.sigmoid_nets:SigmoidNet"),
    DEFAULT_ENSEMBLE: "evoweight.methods.members.blend:Blend",
}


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


def new_member(name: str, parameters: Mapping[str, Any]) -> Any:
    return resolve_name(MEMBERS[name])(**parameters)


def member_cost(name: str, parameters: Mapping[str, Any], size: Size) -> Cost:
    """With its further fit for held-out scores."""
    samples, n, d, classes = size
    k, problems, p = min(n, MOST_KERNEL_ROWS), classes - (classes == 2), defaultdict(int, parameters)
    process = problems * k**3 * 4e-10 + min(problems, 8) * min(n, 700) ** 3 * 3e-9
    seconds = {
        "svm": problems * k * k * (5e-5 if p["fine"] else 3e-6),
        "rs-svm": p["subspaces"] * k * k * (problems + 2) * 1e-8,
        "gpc": process * (5 if p["inference"] == "ep" else 1),
        "rs-ab": p["subspaces"] * p["rounds"] * p["steps"] * n * (80 + d + 10 * classes) * 1e-9,
        "rs-rb": p["subspaces"] * p["rotations"] * p["rounds"] * (1e-3 + n * (20 + d) * 2e-7),
        "dl1": p["epochs"] * n * (100 + d) * 2e-8,
        "dl2": p["epochs"] * n * (200 + d) * 2e-8,
        "dl3": p["epochs"] * n * (500 + d) * 1e-7,
    }.get(name, process + n * problems * d**0.5 * 5e-5 + 1)
    memory = k * k * 8e-5 + n * (d * 2e-4 + p["subspaces"] * classes * 6e-5 + 0.05)
    return Cost(1.5 * seconds, samples * d * 3e-5, memory, 0.2)


class Recipe(Settings):
    members: Annotated[tuple[str, ...], Field(min_length=1)]
    rule: Literal["sum", "mean", "vote", "max", "min", "product", "median", "borda"] = "sum"


RECIPES = {
    "s-d": Recipe(members=("dl1", "dl2", "dl3"), rule="mean"),
    "e1": Recipe(members=("gpc", "rs-ab")),
    "e2": Recipe(members=("gpc", "rs-ab", "rs-rb")),
    "e3": Recipe(members=("gpc", "rs-ab", "rs-rb", "rs-svm")),
    "e4": Recipe(members=("gpc", "rs-ab", "rs-rb", "rs-svm", "s-d")),
}
METHODS = (*list(MEMBERS)[:-1], *RECIPES, DEFAULT_ENSEMBLE)


def members_of(method: str | Recipe) -> list[str]:
    """Those that must be trained for it."""
    if isinstance(method, str):
        if method not in METHODS:
            raise InputError(f"unknown method '{method}'. {suggest(method, METHODS)}")
        return members_of(RECIPES[method]) if method in RECIPES else [method]
    return list(dict.fromkeys(name for part in method.members for name in members_of(part)))
