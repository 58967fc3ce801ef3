"""The members and ensembles by name, with their sizes under each preset and their costs."""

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
    "logistic": "evoweight.methods.members.logistic:Logistic",
}
_SIZES_READ = {
    "svm": ["fine_grid"],
    "rs-svm": ["subspaces", "subspace_share"],
    "gpc": ["inference"],
    "rs-ab": ["subspaces", "subspace_share", "net_rounds", "net_steps"],
    "rs-rb": ["subspaces", "subspace_share", "rotations", "tree_rounds"],
    **{name: ["epochs"] for name in ("dl1", "dl2", "dl3")},
    DEFAULT_ENSEMBLE: ["trees"],
    "logistic": [],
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

    def read_by(self, members: list[str]) -> "Sizes":
        """Reset the sizes that these members do not read, so that changing one does not retrain them."""
        read = {key for name in members for key in _SIZES_READ[name]}
        return Sizes(**self.model_dump(include={"seed", *read}))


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


def new_member(name: str, sizes: Sizes) -> Any:
    return resolve_name(MEMBERS[name])(name, sizes)


def member_cost(name: str, sizes: Sizes, size: Size) -> Cost:
    """The cost of one member, with its further fit for held-out scores."""
    samples, n, d, classes = size
    k, problems = min(n, MOST_KERNEL_ROWS), 1 if classes == 2 else classes
    subspaces = sizes.subspaces if "subspaces" in _SIZES_READ[name] else 0
    process = problems * k**3 * 4e-10 + min(problems, 8) * min(n, 700) ** 3 * 3e-9
    seconds = {
        "svm": problems * k * k * (5e-5 if sizes.fine_grid else 3e-6),
        "rs-svm": subspaces * k * k * (problems + 2) * 1e-8,
        "gpc": process * (5 if sizes.inference == "ep" else 1),
        "rs-ab": subspaces * sizes.net_rounds * sizes.net_steps * n * (80 + d + 10 * classes) * 1e-9,
        "rs-rb": subspaces * sizes.rotations * sizes.tree_rounds * (1e-3 + n * (20 + d) * 2e-7),
        "logistic": n * d * problems * 1e-6,
        "dl1": sizes.epochs * n * (100 + d) * 2e-8,
        "dl2": sizes.epochs * n * (200 + d) * 2e-8,
        "dl3": sizes.epochs * n * (500 + d) * 1e-7,
    }.get(name, process + n * problems * d**0.5 * 5e-5 + 1)
    memory = k * k * 8e-5 + n * (d * 2e-4 + subspaces * classes * 6e-5 + 0.05)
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
_PAPERS_MEMBERS = [name for name in MEMBERS if name not in (DEFAULT_ENSEMBLE, "logistic")]
METHODS = (*_PAPERS_MEMBERS, *RECIPES, DEFAULT_ENSEMBLE)


def members_of(method: str | Recipe) -> list[str]:
    """Those that must be trained for it."""
    if isinstance(method, str):
        if method not in (*METHODS, *MEMBERS):
            raise InputError(f"unknown method '{method}'. {suggest(method, METHODS)}")
        return members_of(RECIPES[method]) if method in RECIPES else [method]
    return list(dict.fromkeys(name for part in method.members for name in members_of(part)))
