"""Made-up experiments with a number, grades, patients and covariates."""

import numpy as np
import pandas as pd
from made_up_images import grey, save

GRADES = ["low", "middle", "high"]


def measurements(count=72, seed=0):
    """Twelve counts that follow `dose`. The `label` is a size that also grows with `age`."""
    rng = np.random.default_rng(seed)
    dose, age = rng.uniform(-1, 1, count), rng.integers(20, 80, count)
    rates = np.exp(3 + np.outer(dose, np.linspace(-1, 1, 12)))
    frame = pd.DataFrame(rng.poisson(rates), columns=[f"word{at}" for at in range(12)])
    return frame.assign(
        label=(50 + 20 * dose + age / 2 + rng.normal(size=count)).round(2),
        grade=np.array(GRADES)[np.digitize(dose + rng.normal(0, 0.15, count), [-0.35, 0.35])],
        age=np.where(np.arange(count) == 3, np.nan, age),
        sex=rng.choice(["F", "M"], count),
    )


def patients(count=24, cells=6, seed=0):
    """Every second patient is ill, and then only the first cell shows it."""
    rng, groups = np.random.default_rng(seed), np.arange(count * cells) // cells
    rates = np.full((len(groups), 12), 20.0)
    rates[cells :: 2 * cells, :3] *= 3
    frame = pd.DataFrame(rng.poisson(rates), columns=[f"word{at}" for at in range(12)])
    names = [f"s{seed}cell{row}" for row in range(len(groups))]
    return frame.assign(
        sample=names, label=np.where(groups % 2, "ill", "normal"), group=[f"s{seed}p{g}" for g in groups]
    )


def write_blurs(folder, count=40, seed=0):
    """A sheet of images. The label is the size of the grain, in pixels, times the size of a pixel."""
    rng = np.random.default_rng(seed)
    blurs, pixel_sizes = rng.uniform(0.7, 2.5, count), rng.uniform(1, 2, count).round(2)
    files = [
        save(folder / f"blurs/{rng.bytes(4).hex()}.png", grey(1000 * seed + at, blur, 24))
        for at, blur in enumerate(blurs)
    ]
    paths = [file.relative_to(folder) for file in files]
    return pd.DataFrame({"path": paths, "label": (blurs * pixel_sizes).round(3), "Pixel size": pixel_sizes})
