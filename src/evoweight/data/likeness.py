"""Compares new samples with those that a model was trained on, and names what differs."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from evoweight.data.media.kinds import MEDIA, PICTURE_MEDIA, Finding
from evoweight.support.errors import some, stop_if_any

_TIMES_THE_SIDE, _TIMES_THE_MEAN, _TIMES_THE_LENGTH = 1.4, 1.5, 2.0
"""How far past the ends of the training samples a new one may lie without a word."""


def traits_of(training: Collection[Finding], kind: str) -> dict[str, Any]:
    """What a model keeps of its training samples, under `reading`."""
    forms = sorted({seen.form for seen in training} - {""})
    traits: dict[str, Any] = {"form": "" if MEDIA[kind].mixed_forms or not forms else forms[0]}
    if kind in PICTURE_MEDIA:
        traits["stains"] = max(seen.stains for seen in training)
        traits["means"] = [float(f"{end(seen.mean for seen in training):.2g}") for end in (min, max)]
        if all(pixels := [seen.spacing[2] for seen in training]):
            traits["pixels"] = [float(f"{end(pixels):.3g}") for end in (min, max)]
    if kind == "images":
        traits["in_colour"] = all(seen.is_in_colour for seen in training)
        by_size = sorted(training, key=lambda seen: seen.size)
        traits["sides"] = [_sides(by_size[0]), _sides(by_size[-1])]
    elif all(seen.length for seen in training):
        traits["lengths"] = [end(map(_length, training)) for end in (min, max)]
        traits["forms"] = forms
    return traits


def refuse_unlike(reading: Mapping[str, Any], findings: Mapping[str, Finding]) -> None:
    """Samples must have the form of those that the model was trained on."""
    if wanted := reading.get("form"):
        others = ((name, f.form) for name, f in findings.items() if f.form not in ("", wanted))
        stop_if_any([f"{name}: has {form}, but the model takes {wanted}" for name, form in others])
    if (stains := reading.get("stains")) is not None:
        kinds = {
            count: f"an image of {count} channels" if count else "grey or RGB"
            for count in (stains, *(f.stains for f in findings.values()))
        }
        unlike = ((name, kinds[f.stains]) for name, f in findings.items() if f.stains != stains)
        stop_if_any([f"{name}: is {kind}, but the model takes {kinds[stains]}" for name, kind in unlike])


def differences(
    reading: Mapping[str, Any], findings: Collection[Finding], is_resized: bool, rescale: float
) -> Iterator[str]:
    """A sentence, without names, for each way in which some samples differ from the training samples."""

    def counted(unlike: list[Finding], text: str) -> str:
        return f"{len(unlike)} of {len(findings)} sample(s) {text}"

    if sides := reading.get("sides"):
        smallest, largest = (float(np.prod(shape)) for shape in sides)
        trained = " to ".join(dict.fromkeys(f"{longer} x {shorter}" for longer, shorter in sides))
        larger = [seen for seen in findings if seen.size > largest * _TIMES_THE_SIDE**2]
        smaller = [seen for seen in findings if seen.size < smallest / _TIMES_THE_SIDE**2]
        for unlike, how in ((larger, "shrunk"), (smaller, "enlarged")):
            if unlike:
                sizes = some(list(dict.fromkeys("{} x {}".format(*_sides(seen)) for seen in unlike)), 3)
                fate = f". They are {how}, which is right only if they show a field of the same width"
                text = f"have {sizes} pixels, and the training images had {trained}{fate * is_resized}"
                yield counted(unlike, text)
    if pixels := reading.get("pixels"):
        low, high = pixels[0] / _TIMES_THE_SIDE, pixels[1] * _TIMES_THE_SIDE
        if unlike := [seen for seen in findings if seen.spacing[2] and not low <= seen.spacing[2] <= high]:
            usual, trained = (
                np.median([seen.spacing[2] for seen in unlike]),
                " to ".join(dict.fromkeys(f"{p:g}" for p in pixels)),
            )
            yield counted(
                unlike, f"have pixels of {usual:.3g} micrometres, and the training samples had {trained}"
            )
    if means := reading.get("means"):
        low, high = means
        below, above = abs(low) * (1 - 1 / _TIMES_THE_MEAN), abs(high) * (_TIMES_THE_MEAN - 1)
        darker = [seen for seen in findings if seen.mean * rescale < low - below]
        brighter = [seen for seen in findings if seen.mean * rescale > high + above]
        for unlike, how in ((darker, "darker"), (brighter, "brighter")):
            if unlike:
                usual = np.median([seen.mean for seen in unlike]) * rescale
                yield counted(
                    unlike,
                    f"are {how} than any training image: their mean value is about {usual:.3g}, against "
                    f"{low:g} to {high:g}",
                )
    if reading.get("in_colour") and (grey := [seen for seen in findings if not seen.is_in_colour]):
        yield counted(grey, "are grey, and the training images were in colour")
    if (forms := reading.get("forms")) and (others := [seen for seen in findings if seen.form not in forms]):
        new = some(sorted({seen.form for seen in others}), 3)
        yield counted(others, f"have {new}, and the training samples had {some(forms, 3)}")
    if lengths := reading.get("lengths"):
        low, high = lengths
        if unlike := [
            s for s in findings if not low / _TIMES_THE_LENGTH <= _length(s) <= high * _TIMES_THE_LENGTH
        ]:
            usual, unit = (
                np.median(list(map(_length, unlike))),
                "seconds" if unlike[0].rate else "steps or frames",
            )
            yield counted(
                unlike,
                f"are about {usual:.3g} {unit} long, and the training samples were {low:.3g} to {high:.3g}",
            )


def _sides(seen: Finding) -> list[int]:
    return [seen.size // max(1, seen.shorter_side), seen.shorter_side]


def _length(seen: Finding) -> float:
    return round(seen.length / (seen.rate or 1), 2)
