"""The channels that `auto` describes series, sounds and depth by. They follow from the training rows."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from evoweight.data.media.kinds import Finding
from evoweight.encoders.channel import Channel

WHOLE_SERIES = "steps"
"""The channel that holds series as they are."""
OUTLINE, SPECTRUM, MOTION_MAPS = "outline", "spectrum", "motion-maps"

Entries = dict[str, dict[str, Any]]
_MOST_ROWS_OF_CELLS, _DESCRIPTORS_A_WORD = 12, 40


def sequence_channels(
    kind: str, seen: Collection[Finding], reading: Mapping[str, Any], count: int
) -> dict[str, Channel]:
    """The channels of this medium, or none if it has only its usual words.

    `reading` are the options of its reader. `count` is the number of samples that the words are to serve.
    """
    entries = _ENTRIES[kind](seen, count) if kind in _ENTRIES else {}
    return {name: Channel.of(keys | dict(reading)) for name, keys in entries.items()}


def _words(most: int, descriptors: float) -> int:
    """Few and short samples fill few words."""
    return int(np.clip(2 ** np.floor(np.log2(max(1, descriptors / _DESCRIPTORS_A_WORD))), 2, most))


def _of_series(seen: Collection[Finding], count: int) -> Entries:
    steps, channels = (
        int(np.median([finding.length for finding in seen])),
        max(finding.bands for finding in seen),
    )
    rows, descriptors = min(channels, _MOST_ROWS_OF_CELLS), count * min(steps * channels, 256)

    def windows(
        words: int, shortest: float = 6, longest: float = 0.6, rungs: int = 7, points: int = 8
    ) -> dict:
        lengths = np.unique(np.geomspace(max(6, shortest), max(8, longest * steps), rungs).astype(int))
        keys = {"kind": "windows", "lengths": lengths.tolist(), "points": points, "components": points + 3}
        keys |= {"words": _words(words, descriptors), "sample_per_image": 512, "vocabulary_sample": 20_000}
        return keys | {"grids": [(rows, 1), (rows, 4)], "position": "none"}

    return {
        "shapes": windows(64) | {"grids": [(rows, 1)], "position": "xy"},
        "shapes-places": windows(32),
        "long-shapes": windows(32, 0.15 * steps, 0.8, 4, 16),
        "slopes": windows(32) | {"view": "slope"},
        "levels": windows(32) | {"view": "level"},
        "spectra": windows(32) | {"view": "spectrum"},
        "kernels": {"kind": "kernels", "dilations": int(np.log2(max(1, (steps - 1) / 8))) + 1},
        OUTLINE: {"kind": "outline", "points": int(np.clip(steps - 1, 1, 256))},
        WHOLE_SERIES: {"kind": "series", "windows": (), "encoder": "whole"},
    }


def _of_sounds(seen: Collection[Finding], count: int) -> Entries:
    """Only the frequencies that every training sound has count, so that its rate betrays nothing."""
    common = {"top_frequency": float(np.clip(0.475 * min(finding.rate for finding in seen), 500, 11_000))}
    frames = count * np.mean([min(256, 100 * finding.length / finding.rate) for finding in seen])
    patches = common | {"kind": "patches", "words": _words(64, 5 * frames), "vocabulary_sample": 30_000}
    cepstra = common | {"kind": "cepstra", "words": _words(32, frames), "vocabulary_sample": 30_000}
    return {
        "patches": patches | {"components": 16},
        "patches-anytime": patches
        | {"components": 16, "words": _words(32, frames), "grids": [(6, 1)], "position": "none"},
        "long-patches": patches | {"shape": (21, 13)},
        "cepstra": cepstra,
        "cepstra-anytime": cepstra | {"centred": False, "position": "none"},
        SPECTRUM: common | {"kind": "spectrum"},
    }


def _of_depth(seen: Collection[Finding], count: int) -> Entries:
    normals = {"kind": "normals", "sample_per_image": 512, "words": _words(64, 256 * count)}
    return {
        "normals": normals,
        "normals-phases": normals | {"grids": [1, 3], "position": "none", "softness": 4},
        "normals-places": normals
        | {"grids": [(3, 3)], "position": "none", "softness": 4, "words": _words(32, 128 * count)},
        MOTION_MAPS: {"kind": "motion_maps"},
    }


_ENTRIES = {"series": _of_series, "audio": _of_sounds, "depth": _of_depth}
