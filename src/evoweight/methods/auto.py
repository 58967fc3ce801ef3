"""The methods that `auto` scores, and the channels that each is fitted to."""

from collections.abc import Collection, Sequence

from evoweight.encoders.auto_channels import HISTOGRAM
from evoweight.encoders.sequence_channels import MOTION_MAPS, SPECTRUM, WHOLE_SERIES
from evoweight.evaluation.results import (
    BEST,
    FIXED_RECIPE,
    PLAIN_SUM,
    POOLED_SVM,
    RANDOM_SEARCH,
    SIMPLE,
)
from evoweight.methods.ensemble import Ensemble
from evoweight.methods.kernel_sum import KernelSum
from evoweight.methods.members.settings import DEFAULT_ENSEMBLE, Sizes
from evoweight.methods.method import Method
from evoweight.methods.nearest_neighbour import NearestNeighbour

POOLED = "pooled"
"""The channel that holds a network's pooled feature."""
_PLAINEST = {"images": HISTOGRAM, "audio": SPECTRUM, "depth": MOTION_MAPS}


def auto_methods(
    kind: str, channels: Sequence[str], sizes: Sizes, rival: Method, controls: Collection[str] = ()
) -> dict[str, tuple[Method, list[str]]]:
    """The methods and their channels for data of this kind, whose first channel is its usual one."""
    joined, first = [name for name in channels if name != WHOLE_SERIES], [channels[0]]
    if kind == "table":
        members = {BEST: DEFAULT_ENSEMBLE, PLAIN_SUM: "svm", SIMPLE: "logistic"}
        return {name: (Ensemble.of(member, sizes), first) for name, member in members.items()}
    simple: tuple[Method, list[str]] = KernelSum(recipe="counts"), first
    if kind in _PLAINEST:
        simple = KernelSum(recipe="plain-sum"), [_PLAINEST[kind]]
    elif WHOLE_SERIES in channels:
        simple = NearestNeighbour(), [WHOLE_SERIES]
    return {
        BEST: (KernelSum(), joined),
        **({RANDOM_SEARCH: (KernelSum(), joined)} if RANDOM_SEARCH in controls else {}),
        FIXED_RECIPE: (KernelSum(recipe="fixed-recipe"), joined),
        PLAIN_SUM: (KernelSum(recipe="plain-sum"), joined),
        **({POOLED_SVM: (rival, [POOLED])} if POOLED in channels else {}),
        SIMPLE: simple,
    }


def needs_search(method: Method) -> bool:
    return method == KernelSum()
