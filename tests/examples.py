"""Small inputs that several tests share."""

import numpy as np
from PIL import Image
from skimage import data

from evoweight.data.layout import Layout
from evoweight.search.problem import Problem
from evoweight.weighting.weigher import WeightingSettings

TEXTURES = ("brick", "grass", "gravel")


def word_counts(rows=90, terms=60, classes=3, seed=0, signal=0.5):
    """Bursty counts, as visual words are, whose rates differ a little between classes."""
    rng = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    rates = np.exp(rng.normal(size=terms) + signal * rng.normal(size=(classes, terms)))
    return rng.poisson(rates[labels] * rng.gamma(0.7, 2, size=(rows, terms))), labels


def problem_of(counts, classes, groups=None, layout=None, **weighting):
    return Problem(
        counts, classes, groups, Layout.of(layout, counts.shape[1]), WeightingSettings(**weighting)
    )


def texture_tiles(per_class=12, side=40):
    for name in TEXTURES:
        photograph = getattr(data, name)()
        for number in range(per_class):
            top, left = (side * at for at in divmod(number, 512 // side))
            yield name, number, photograph[top : top + side, left : left + side]


def write_class_folders(root, per_class=12):
    for name, number, tile in texture_tiles(per_class):
        (root / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(tile).save(root / name / f"{number:02}.png")
    return root


def descendants(model):
    return [model, *(below for child in model.__subclasses__() for below in descendants(child))]
