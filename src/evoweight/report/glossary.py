"""What each symbol of a formula means, and one sentence on what a formula does."""

import re
from typing import NamedTuple

from evoweight.weighting.formula import Formula, Node
from evoweight.weighting.mixture import GAUSSIAN, Part
from evoweight.weighting.terminals import depends_on_sample

_FOR_A_CLASS = ", for one class against the rest"
TERMINALS = {
    "TF": "how often a word occurs in a cell of the sample",
    "KIN": "the mean count of the words that most often occur with a word",
    "Z": "how far each value lies from its mean over the training samples, in standard deviations",
    "SOFT": "a word's count when each patch is shared among the words that it resembles",
    "RES": "how a word's patches differ from its usual ones, in mean and in spread",
    "RES1": "how a word's patches differ in their mean from its usual ones",
    "RES2": "how a word's patches differ in their spread from its usual ones",
    "TFIDF": "a word's count times its rarity",
    "TFRF": "a word's count times its relevance to a class",
    "LEN": "the sample's total count",
    "AVGLEN": "the mean total count of a training sample",
    "AREA": "the cell's share of the sample",
    "N": "the number of training samples",
    "V": "the number of terms, each a word in a cell",
    "FGT": "the word's total count in training samples",
    "DF": "the number of training samples that have the word",
    "MAXTF": "the word's largest count in a training sample",
    "IDF": "the word's rarity: the logarithm of 1 over the share of training samples that have it",
    "CHI": f"the chi-squared statistic of the word's presence{_FOR_A_CLASS}",
    "IG": f"the information gained from the word's presence{_FOR_A_CLASS}",
    "TP": "the number of a class's training samples that have the word",
    "FP": "the number of training samples outside a class that have the word",
    "TN": "the number of training samples outside a class that lack the word",
    "FN": "the number of a class's training samples that lack the word",
    "ACC": f"the accuracy of the word's presence as a test{_FOR_A_CLASS}",
    "ACCBAL": "the difference between how often the word occurs inside and outside a class",
    "BNS": "the gap, on a normal scale, between how often the word occurs inside and outside a class",
    "F1": f"the F1 score of the word's presence as a test{_FOR_A_CLASS}",
    "ODDS": f"the odds ratio of the word's presence{_FOR_A_CLASS}",
    "POWER": "a score that favours words which are rarely missing inside a class and rare outside it",
    "PR": "how many times as often the word occurs inside a class as outside it",
    "PR1": "how many times as often the word occurs inside a class as outside it, where never counts as once",
    "RF": "the word's relevance to a class, which grows as it occurs more inside the class than outside",
    "IGM": "how much the word is confined to one class",
}
_OF_A_VECTOR = "each value of the channel"

OPERATORS = {
    "+": "adds {}",
    "-": "subtracts {}",
    "*": "multiplies by {}",
    "/": "divides by {}",
    "^": "raises to the power {}",
    "min": "takes the smaller of it and {}",
    "max": "takes the larger of it and {}",
    "frequent": "keeps only the {} most frequent terms",
    "log2": "takes the logarithm to base 2",
    "log": "takes the natural logarithm",
    "log1p": "damps large values by ln(1 + x)",
    "sqrt": "takes the square root",
    "root": "takes the square root and keeps the sign",
    "sat": "caps large values by x / (1 + |x|)",
    "square": "squares it",
    "abs": "drops the sign",
    "neg": "flips the sign",
    "cos": "takes the cosine, which tells ranges of values apart",
    "sin": "takes the sine, which favours middling values",
    "byword": "gives every word the same total weight",
    "whiten": "damps what words tend to do together",
    "whole": "averages over all cells",
    "row": "averages along each row of cells",
    "column": "averages along each column of cells",
    "near": "averages over the neighbouring cells",
    "mirror": "swaps left and right cells",
    GAUSSIAN: "compares samples by their distance (a Gaussian kernel)",
}
_OF_ITSELF = {
    "whole": "its mean over all cells",
    "row": "its mean along the row of cells",
    "column": "its mean along the column of cells",
    "near": "its mean in the neighbouring cells",
    "mirror": "its value in the opposite cell",
}
_SWAPPED = {"-": "subtracts it from {}", "/": "divides {} by it", "^": "raises {} to that power"}
_MOST_NODES_IN_A_SENTENCE = 25

CHANNELS = {
    "sift": "edges and shapes, in 2 x 2 cells",
    "sift-places": "edges and shapes, in 4 x 4 cells",
    "sift-turned": "edges and shapes, whichever way the image is turned",
    "sift-wide": "large shapes, at any angle",
    "sift-fine": "edges and shapes in fine detail, whichever way the image is turned",
    "curves": "small edges, lines and spots with their colours, at any angle",
    "unusual": "the few places that are least like the rest of the image",
    "spots": "the strongest edges, lines and spots",
    "measurements": "the size, shape, intensity and texture of the dark and the bright zones",
    "size": "the size of the image or of the object",
    "colour": "small patterns of colour or brightness",
    "colour-turned": "small patterns of colour or brightness, whichever way the image is turned",
    "histogram": "how much there is of each colour",
    "ltp": "the finest texture",
    "ltp-turned": "the finest texture, whichever way the image is turned",
    "lpq": "fine texture, in a way that withstands blur",
    "shapes": "the shapes of stretches of the series, and when they come",
    "shapes-places": "the shapes of stretches of the series, in each quarter",
    "long-shapes": "the shapes of long stretches",
    "slopes": "the shapes of the changes from step to step",
    "levels": "stretches of the series with their level and size",
    "spectra": "the slow waves within stretches of the series",
    "kernels": "which of many small fixed patterns fit best",
    "outline": "how the whole series rises and falls",
    "patches": "small patterns of pitch over time, and when and how high they come",
    "patches-anytime": "small patterns of pitch over time, whenever they come",
    "long-patches": "patterns of pitch over a fifth of a second",
    "cepstra": "how the timbre changes, whoever's voice it is",
    "cepstra-anytime": "the timbre, whenever it comes",
    "spectrum": "how loud each pitch is",
    "normals": "how surfaces lie and move, and when and where",
    "normals-phases": "how surfaces lie and move, in each third of the action",
    "normals-places": "how surfaces lie and move, by height and by third of the action",
    "motion-maps": "where the body moves, from the front, the side and above",
    "curvatures": "small sheets, tubes and blobs, whichever way the volume is turned",
    "curvatures-coarse": "larger sheets, tubes and blobs, whichever way the volume is turned",
    "cuboids": "small blocks of brightness, and where they lie",
    "cuboids-turned": "small blocks of brightness, whichever way the volume is turned",
    "three-planes": "the finest texture, in slices along each axis",
    "levels-3d": "how much there is of each brightness",
    "deep": "a pretrained network's patches, as words",
    "pooled": "a pretrained network's summary of the image",
    "covariates": "the columns that you named in `covariates`",
}


def what_it_sees(channel: str) -> str:
    """Empty for a channel of the user's own."""
    of_stain = re.fullmatch(r"(ltp|sift)-(band\d+|(?!\d+$)[^\Wa-z]+)", channel)
    return (
        f"{CHANNELS[of_stain[1]].partition(',')[0]} of the stain {of_stain[2]}"
        if of_stain
        else CHANNELS.get(channel, "")
    )


def meaning(symbol: str) -> str:
    if symbol in TERMINALS:
        return TERMINALS[symbol]
    return OPERATORS[symbol].format("its second argument" if symbol != "frequent" else "given number of")


class _Told(NamedTuple):
    nodes: tuple[Node, ...]
    steps: tuple[str, ...]


def sentence(part: Part, is_of_words: bool = True) -> str:
    """It follows the operand that depends on the sample, from the inside out."""
    if len(part.formula) > _MOST_NODES_IN_A_SENTENCE:
        return "Too long for one sentence."

    def leaf(node: Node) -> _Told:
        noun = (
            TERMINALS.get(str(node), str(Formula((node,)))) if is_of_words or node != "TF" else _OF_A_VECTOR
        )
        return _Told((node,), (f"Takes {noun}",))

    def combine(name: str, operands: list[_Told]) -> _Told:
        nodes, (main, *others) = sum((own.nodes for own in operands), (name,)), operands
        if not others:
            return _Told(nodes, (*main.steps, OPERATORS[name]))
        other, verb = others[0], OPERATORS[name]
        if depends_on_sample(other.nodes) and not depends_on_sample(main.nodes) and name != "frequent":
            main, other, verb = other, main, _SWAPPED.get(name, verb)
        is_pooled = other.nodes[1:] == main.nodes and other.nodes[0] in _OF_ITSELF
        noun = _OF_ITSELF[str(other.nodes[0])] if is_pooled else str(Formula(other.nodes))
        return _Told(nodes, (*main.steps, verb.format(noun)))

    steps = [*part.formula.fold(leaf, combine).steps, *[OPERATORS[GAUSSIAN]] * part.gaussian]
    steps += [f"lets its effect depend on {part.factor}"] * bool(part.factor)
    return "; ".join(steps) + "."
