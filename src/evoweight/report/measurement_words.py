"""What the words in the name of a measurement mean."""

import re
from collections.abc import Iterable

MEANINGS = {
    "dark, bright": "the pixels under and over the threshold that best parts the brightness (Otsu's)",
    "darkest, brightest": (
        "the pixels under the lower and over the upper of two such thresholds. In a stained cell on glass, "
        "the darkest are usually the nucleus"
    ),
    "positive": "the pixels over the threshold of that stain",
    "parts": "all such pixels",
    "centre": "the one connected piece of them that lies at the image's centre",
    "central body": "the piece at the centre that stands out from the background: usually the whole cell",
    "faint part": "the central body without its core and its edge: usually the cytoplasm",
    "whole": "all of the image, or of its mask",
    "middle, ring, rim": "the image out to 35% of the way from its centre, from there to 70%, and the rest",
    "area, length, width, perimeter": (
        "in pixels of the image as the model scales it (see the methods). Length and width are those of the "
        "ellipse that fits best"
    ),
    "elongation": "length over width",
    "ruggedness": "the perimeter over that of the convex hull",
    "irregularity": "how much the outline's distance from its own centre varies, over its mean, plus 0.01",
    "protrusion": "the greatest such distance over the mean one",
    "concavity": "the share of the convex hull that is empty, plus 0.02",
    "hollowness": "the share of the filled zone that is holes, plus 0.01",
    "offset": "the distance from the image's centre, plus one pixel",
    "number": "how many separate pieces there are",
    "brightness": "the mean of the colours or stains, from 0 to 1",
    "redness": "red less green",
    "yellowness": "the mean of red and green, less blue. A low value is blue",
    "spread": "the standard deviation among the pixels",
    "graininess": "how steeply the brightness changes from pixel to pixel, inside the zone",
    "edge strength": "the same along the zone's outline",
    "texture": "the strength of spots and lines in all of the image: fine, medium or coarse",
    "alignment": "how parallel nearby edges run, from 0 to 1. Fibres and long nuclei raise it",
    "correlation": "Pearson's, between two stains over the pixels",
}


def meanings_in(names: Iterable[str]) -> dict[str, str]:
    text = " ".join(names)
    return {
        words: meaning
        for words, meaning in MEANINGS.items()
        if re.search(rf"\b({words.replace(', ', '|')})\b", text)
    }
