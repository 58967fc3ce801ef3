"""Fields of stained cells, slides and volumes, in which the size of the grain tells the classes apart."""

import numpy as np
import pandas as pd
from made_up_images import grey, save
from scipy.ndimage import gaussian_filter

BLURS = {"fine": 0.7, "coarse": 2.5}
CLASSES, SIDE = list(BLURS), 24


def write_fields(folder, count, seed=0):
    """A sheet with six objects a field. Only GFP shows their class."""
    objects, rows = np.kron([[1, 2, 3], [4, 5, 6]], np.pad(np.ones((SIDE, SIDE), np.uint16), 2)), []
    for field in range(100 * seed, 100 * seed + count):
        labels = np.random.default_rng(field).permutation(CLASSES * 3)
        cells = [np.pad(grey(6 * field + at, BLURS[label], SIDE), 2) for at, label in enumerate(labels)]
        pictures = {
            "path_DAPI": grey(5000 + field, side=objects.shape[1])[: len(objects)],
            "path_GFP": np.block([cells[:3], cells[3:]]),
            "mask": objects.astype(np.uint16),
        }
        files = {
            key: save(folder / f"fields/{field}{key}.png", each).relative_to(folder)
            for key, each in pictures.items()
        }
        rows += [files | {"object": at, "label": label} for at, label in enumerate(labels, 1)]
    return pd.DataFrame(rows)


def slide_of(labels, seed, side=SIDE):
    """`labels` are rows of tiles. An empty one is glass."""
    glass = np.full((side, side), 245, np.uint8)
    tiles = [
        [grey((seed, y, x), BLURS[label], side) if label else glass for x, label in enumerate(row)]
        for y, row in enumerate(labels)
    ]
    return np.block(tiles)


def write_slide(path, labels, seed):
    return save(path, slide_of(labels, seed))


def write_slides(folder, count):
    for at in range(count):
        label = CLASSES[at % 2]
        write_slide(
            folder / label / f"{np.random.default_rng(at).bytes(3).hex()}.png",
            [[label, ""], [label, label]],
            at,
        )


def write_volumes(folder, count):
    for at, noise in enumerate(np.random.default_rng(0).standard_normal((count, 10, 10, 10))):
        label, name = CLASSES[at % 2], np.random.default_rng(at).bytes(3).hex()
        grain = gaussian_filter(noise, (BLURS[label], 1, 1))
        (folder / label).mkdir(parents=True, exist_ok=True)
        np.save(folder / label / f"{name}.npy", (128 + 25 * grain / grain.std()).astype(np.uint8))
