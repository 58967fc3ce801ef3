"""A few frames of a few clips or volumes as they are read, so that wrong axes show at a glance."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import PIL.Image
from PIL import ImageDraw

from evoweight.data.contents import Survey
from evoweight.data.media.kinds import reader_of

_CLIPS, _FRAMES, _SIDE, _TITLE = 12, 6, 160, 14


def write_contact_sheet(survey: Survey, path: Path) -> None:
    """Draw the first clip of each class. Each is stretched to its own range."""
    firsts = {
        sample.label: sample for sample in reversed(survey.findings) if not survey.findings[sample].problem
    }
    clips = [firsts[label] for label in sorted(firsts)[:_CLIPS]]
    sheet = PIL.Image.new("L", (_FRAMES * (_SIDE + 2), max(1, len(clips)) * (_SIDE + _TITLE)), "white")
    for row, sample in enumerate(clips):
        read, length = (
            reader_of(survey.kind).read(sample.source.given, **survey.options),
            survey.findings[sample].length,
        )
        length, what = length or len(read), "clip, {} frames" if length else "volume, {} slices"
        stream: Iterable[np.ndarray] = getattr(read, "frames", read)
        frames = np.array(list(islice(islice(stream, 0, None, max(1, length // _FRAMES)), _FRAMES)))
        frames = frames.reshape(*frames.shape[:3], -1).mean(axis=3)
        low, high = np.quantile(frames[frames > 0], [0, 1]) if frames.any() else (0, 1)
        shades = np.where(frames > 0, 50 + 205 * (frames - low) / (high - low or 1), 0).astype(np.uint8)
        top = row * (_SIDE + _TITLE)
        ImageDraw.Draw(sheet).text((2, top + 1), f"{sample.label}: its first {what.format(length)}", "black")
        for column, shade in enumerate(shades):
            (picture := PIL.Image.fromarray(shade)).thumbnail((_SIDE, _SIDE))
            sheet.paste(picture, (column * (_SIDE + 2), top + _TITLE))
    sheet.save(path)
