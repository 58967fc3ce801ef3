"""The mixtures that need no search."""

from collections.abc import Iterator

from evoweight.data.layout import Layout
from evoweight.encoders.auto_channels import IMAGE_CHANNELS, OCCASIONAL_CHANNELS, OF_MIXED_UNITS
from evoweight.encoders.features import Features
from evoweight.methods.method import Channels
from evoweight.weighting.mixture import WIDEST_GAUSSIAN, Mixture, Part, normalised, parse_mixture, part_of
from evoweight.weighting.parser import parse
from evoweight.weighting.schemes import FIXED_RECIPE_OF_COUNTS
from evoweight.weighting.terminals import ALL_RESIDUALS, planes_in
from evoweight.weighting.weigher import Weigher, WeightingSettings

# From `python -m benchmarks.recipes`, on the training rows of the sets in config/images.yaml.
_RECIPE_OF_IMAGES = (
    "0.26 sift-fine: byword(RES)",
    "0.12 sift-wide: root(RES)",
    "0.11 sift-turned: byword(RES) * sat(SOFT)",
    "0.1 sift: byword(whole(RES))",
    "0.09 curves: byword(RES) * sat(SOFT)",
    "0.08 spots: Z",
    "0.06 sift-places: byword(RES) * sat(SOFT)",
    "0.06 colour-turned: byword(root(RES))",
    "0.03 unusual: whiten(log1p(SOFT))",
    "0.03 size: gaussian(Z)",
    "0.02 lpq: TF^0.25",
)
# By leaving out training rows of fourteen sets of the UCR archive.
_RECIPE_OF_SERIES = (
    "0.27 shapes: root(RES)",
    "0.27 kernels: sqrt(TF)",
    "0.14 long-shapes: root(RES)",
    "0.13 shapes-places: root(RES)",
    "0.08 slopes: root(RES)",
    "0.05 outline: TF",
    "0.03 levels: root(RES)",
    "0.03 spectra: root(RES)",
)
_RECIPE_OF_A_NETWORK = ("0.5 deep: root(RES)", "0.25 pooled: gaussian(TF)", "0.25 pooled: TF")
_CHANNELS_OF_A_RECIPE = 8
"""A recipe weighs as much as this many channels that it was not made for."""


def usual_formulas(name: str, features: Features) -> list[str]:
    """The ways in which such a channel is commonly weighted. The textbook's comes first."""
    if name in OF_MIXED_UNITS:
        return ["gaussian(Z)", "Z"] if features.values.shape[1] < WIDEST_GAUSSIAN else ["Z"]
    if not (layout := features.layout):
        if features.values.shape[1] >= WIDEST_GAUSSIAN:
            return ["TF", "root(TF)"] if features.values.min() < 0 else ["sqrt(TF)", "TF^0.25"]
        return ["gaussian(TF)", "TF"] if features.values.min() < 0 else ["gaussian(sqrt(TF))", "TF^0.25"]
    if ALL_RESIDUALS in planes_in(layout):
        return ["root(RES)", "byword(root(RES))"]
    source = "SOFT" if layout.components else "TF"
    return [f"sqrt({source})", f"whiten(log1p({source}))"]


def plain_sum(channels: Channels) -> Mixture:
    return normalised(
        part_of(usual_formulas(name, features)[0], 1, name) for name, features in channels.items()
    )


def parts_by_place(channels: Channels) -> Mixture:
    """For large images, whose `sift` has cells. The recipe pools those, but in aligned images they matter."""
    layout = channels["sift"].layout if {*IMAGE_CHANNELS} <= channels.keys() else None
    names = ("sift", "sift-places") if layout and layout.cells > 1 else ()
    return tuple(part_of("byword(RES) * sat(SOFT)", 0.5, name) for name in names)


def _own_recipes(channels: Channels) -> Iterator[tuple[Mixture, set[str]]]:
    """Those that were made for these channels, each with the channels that it was offered."""
    for recipe, needed in (
        (_RECIPE_OF_IMAGES, IMAGE_CHANNELS),
        (_RECIPE_OF_SERIES, ()),
        (_RECIPE_OF_A_NETWORK, ()),
    ):
        known = parse_mixture(" | ".join(recipe))
        named = {*needed, *(part.channel for part in known)}
        if named - {*OCCASIONAL_CHANNELS} <= set(channels):
            yield normalised(part for part in known if part.channel in channels), named


def has_own_recipe(channels: Channels) -> bool:
    return any(_own_recipes(channels))


def fixed_recipe(channels: Channels) -> Mixture:
    parts, others = list[Part](), dict(channels)
    for recipe, named in _own_recipes(channels):
        parts += (part._replace(share=part.share * _CHANNELS_OF_A_RECIPE) for part in recipe)
        others = {name: features for name, features in others.items() if name not in named}
    for name, features in others.items():
        is_counted = features.layout and not features.layout.components
        of_counts = [str(formula.unscaled) for formula in parse(FIXED_RECIPE_OF_COUNTS)]
        texts = of_counts if is_counted else usual_formulas(name, features)
        parts += (part_of(text, 1 / len(texts), name) for text in texts)
    return normalised(parts)


def weigher_of(formula: str, features: Features) -> Weigher:
    """A vector's columns are its terms. Its length may be what matters, so only words are normalised."""
    if features.layout:
        return Weigher(formula, features.layout)
    return Weigher(formula, Layout(features.values.shape[1]), WeightingSettings(normalise="none"))
