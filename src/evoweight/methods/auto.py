"""The methods that `auto` scores, and the channels that each is fitted to."""

from collections.abc import Collection, Sequence

from evoweight.data.covariates import COVARIATES
from evoweight.encoders.auto_channels import HISTOGRAM, MEASUREMENTS
from evoweight.encoders.sequence_channels import MOTION_MAPS, OUTLINE, SPECTRUM, WHOLE_SERIES
from evoweight.encoders.volume_channels import LEVELS
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.results import (
    BEST,
    COLUMNS_ONLY,
    FIXED_RECIPE,
    PLAIN_SUM,
    POOLED_SVM,
    RANDOM_SEARCH,
    RULE,
    SIMPLE,
)
from evoweight.methods.ensemble import Ensemble
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.members.settings import DEFAULT_ENSEMBLE, Sizes
from evoweight.methods.method import Method
from evoweight.methods.nearest_neighbour import NearestNeighbour
from evoweight.methods.quantities import Source
from evoweight.methods.regression import Regression
from evoweight.methods.rule import Rule
from evoweight.methods.tailored import Tailored

POOLED = "pooled"
"""The channel that holds a network's pooled feature."""
_PLAINEST = {"images": HISTOGRAM, "audio": SPECTRUM, "depth": MOTION_MAPS, "volumes": LEVELS}


def auto_methods(
    kind: str,
    channels: Sequence[str],
    outcome: Outcome,
    by_group: bool,
    sizes: Sizes,
    rival: Method,
    controls: Collection[str] = (),
    named: Source | None = None,
) -> dict[str, tuple[Method, list[str]]]:
    """The methods and their channels for data of this kind, whose first channel is its usual one.

    `named` says what its measurements or its columns are called.
    """
    of_tables = _of_tables(outcome, sizes)
    methods = {name: (method, [channels[0]]) for name, method in of_tables.items()}
    if kind != "table":
        methods = _of_words(kind, channels, outcome, rival, controls)
    if COVARIATES in channels:
        methods[COLUMNS_ONLY] = of_tables[BEST], [COVARIATES]
    if named:
        methods[RULE] = Rule(source=named), [channels[0] if kind == "table" else MEASUREMENTS]
    if by_group or outcome.is_ordered or not outcome.has_classes:
        return {name: (Tailored(method=method), names) for name, (method, names) in methods.items()}
    return methods


def _of_tables(outcome: Outcome, sizes: Sizes) -> dict[str, Method]:
    if outcome.has_classes:
        members = {BEST: DEFAULT_ENSEMBLE, PLAIN_SUM: "svm", SIMPLE: "logistic"}
        return {name: Ensemble.of(member, sizes) for name, member in members.items()}
    return {
        BEST: Regression(sizes=sizes.read_by([DEFAULT_ENSEMBLE])),
        PLAIN_SUM: Regression(members=("gaussian",)),
        SIMPLE: Regression(members=("linear",)),
    }


def _of_words(
    kind: str, channels: Sequence[str], outcome: Outcome, rival: Method, controls: Collection[str]
) -> dict[str, tuple[Method, list[str]]]:
    joined = [name for name in channels if name != WHOLE_SERIES]
    simple: tuple[Method, list[str]] = KernelSum(recipe="counts"), [channels[0]]
    if kind in _PLAINEST:
        simple = KernelSum(recipe="plain-sum"), [_PLAINEST[kind]]
    elif WHOLE_SERIES in channels:
        simple = (NearestNeighbour(), [WHOLE_SERIES]) if outcome.has_classes else (simple[0], [OUTLINE])
    return {
        BEST: (KernelSum(), joined),
        **({RANDOM_SEARCH: (KernelSum(), joined)} if RANDOM_SEARCH in controls else {}),
        FIXED_RECIPE: (KernelSum(recipe="fixed-recipe"), joined),
        PLAIN_SUM: (KernelSum(recipe="plain-sum"), joined),
        **({POOLED_SVM: (rival, [POOLED])} if POOLED in channels and outcome.has_classes else {}),
        SIMPLE: simple,
    }
