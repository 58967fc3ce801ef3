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
    "rs-svm": "evoweight.papers.subspace_svms:SubspaceSvms",
    "gpc": "evoweight.methods.members.gaussian_process:GaussianProcess",
    "rs-ab": "evoweight.papers.adaboost_m2:BoostedNets",
    "rs-rb": "evoweight.papers.rotboost:SubspaceRotBoost",
    **dict.fromkeys(("dl1", "dl2", "dl3"), "evoweight.papers.sigmoid_nets:SigmoidNet"),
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
    """The sizes of the members.

    Nanni et al. fix the names, the 50 subspaces of 50%, and the sizes of the nets. The rest is our choice, or
    the habit of the program that they name:

    - `svm` picks one of 40 settings by AUC, one class against the rest. `rs-svm` has an RBF kernel with C =
      10, and gamma is 1 over the mean square distance.
    - `gpc` has a probit link, and one isotropic kernel for all classes. That kernel is fitted to the evidence
      of up to 700 rows and 8 classes.
    - The networks of `rs-ab` have 10 tanh units and a softmax, and Adam trains them on weighted rows.
    - `rs-rb` rotates groups of 3 columns by NPE, with 5 neighbours and a 75% bootstrap.
    - `dl1`, `dl2` and `dl3` have layers of (100), (100, 100) and (500, 500) units, with DeepLearnToolbox's
      squared error and momentum. The rate is 1, but 0.2 for `dl3`, which stays near chance at 1.
    - `ensemble` has extra trees with leaves of at least 2 rows. Its boosting has a rate of 0.05, sees 60% of
      the rows and the root of the columns, and starts at 100 trees of depth 3. Its additive model has four
      quadratic splines over the rank of each column.
    """

    subspaces: PositiveInt = 50
    """How many random subsets of the columns `rs-svm`, `rs-ab` and `rs-rb` use."""
    subspace_share: Annotated[float, Field(gt=0, le=1)] = 0.5
    """The share of the columns in each subset."""
    fine_grid: bool = False
    """Tune `svm` on LibSVM's grid and 5 folds, and not on a coarse grid and 3."""
    inference: Literal["laplace", "ep"] = "laplace"
    """How `gpc` is fitted: `laplace` or `ep`."""
    net_rounds: PositiveInt = 10
    """The rounds of boosting in `rs-ab`."""
    net_steps: PositiveInt = 30
    """The training steps of each of its networks."""
    rotations: PositiveInt = 1
    """The rotations in `rs-rb`."""
    tree_rounds: PositiveInt = 10
    """The rounds of boosting for each rotation."""
    epochs: PositiveInt = 200
    """The training epochs of `dl1`, `dl2` and `dl3`."""
    trees: PositiveInt = 300
    """The number of extra trees in `ensemble`."""
    components: PositiveInt = 500
    """Weighted words are reduced to this many principal components."""
    seed: NonNegativeInt = 0
    """The seed of all members."""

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
    """An ensemble of your own.

    `sum`, `max`, `min` and `median` take that statistic of the standardised scores. `mean` and `product` take
    probabilities, for which an SVM's margin passes through a sigmoid. `vote` counts the members that put a
    class first, and `borda` the classes that it beats. The sum rule breaks their ties.
    """

    members: Annotated[tuple[str, ...], Field(min_length=1)]
    """The methods to join."""
    rule: Literal["sum", "mean", "vote", "max", "min", "product", "median", "borda"] = "sum"
    """How their scores are joined."""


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
    """The members that must be trained for this method."""
    if isinstance(method, str):
        if method not in (*METHODS, *MEMBERS):
            raise InputError(f"unknown method '{method}'. {suggest(method, METHODS)}")
        return members_of(RECIPES[method]) if method in RECIPES else [method]
    return list(dict.fromkeys(name for part in method.members for name in members_of(part)))
