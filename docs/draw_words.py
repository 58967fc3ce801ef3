"""Draws docs/words.png: the way from an image to its class, on three photographs of scikit-image."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from skimage import data
from sklearn.linear_model import LogisticRegression

from evoweight import BagOfWords, TermWeighting

SIDE, PATCH, WORDS, FORMULA = 96, 8, 8, "log2(1 + TF)"
photos = {"brick": data.brick(), "grass": data.grass(), "gravel": data.gravel()}
corners = [(top, left) for top in range(0, 288, SIDE) for left in range(0, 480, SIDE)]
tiles = [photo[top : top + SIDE, left : left + SIDE] for photo in photos.values() for top, left in corners]
image = photos["brick"][-SIDE:, -SIDE:]

bag, weighting = BagOfWords("dct", words=WORDS, random_state=0), TermWeighting(FORMULA)
classifier = LogisticRegression(C=30).fit(
    weighting.fit_transform(bag.fit_transform(tiles)), np.repeat(list(photos), len(corners))
)
starts = range(0, SIDE, PATCH)
patches = [image[top : top + PATCH, left : left + PATCH] for top in starts for left in starts]
words = bag.transform(patches).toarray().argmax(axis=1).reshape(len(starts), -1)
counts = bag.transform([image])
weights = weighting.transform(counts)

colours = np.array(["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#777777"])
figure, panels = plt.subplots(1, 5, figsize=(12, 3), layout="constrained")
titles = [
    "1. Cut into patches",
    "2. Each patch is a word",
    "3. Count the words",
    f"4. Weight: {FORMULA}",
    "5. Classify",
]
for panel, title in zip(panels, titles, strict=True):
    panel.set(title=title, box_aspect=1)
    panel.spines[["top", "right"]].set_visible(False)
panels[0].pcolormesh(image[::-1], cmap="gray")
for draw in (panels[0].vlines, panels[0].hlines):
    draw(starts, 0, SIDE, color="white", linewidth=0.5)
panels[1].pcolormesh(
    words[::-1], cmap=plt.matplotlib.colors.ListedColormap(colours), vmin=0, vmax=WORDS - 1, ec="white"
)
for panel in panels[:2]:
    panel.set_axis_off()
for panel, heights in zip(panels[2:4], (counts.toarray()[0], weights[0]), strict=True):
    panel.bar([str(word + 1) for word in range(WORDS)], heights, color=colours)
    panel.set_xlabel("word")
panels[4].barh(classifier.classes_[::-1], classifier.predict_proba(weights)[0, ::-1], color="#444444")
panels[4].set(xlabel="probability", xlim=(0, 1))
figure.savefig(Path(__file__).with_name("words.png"), dpi=100)
