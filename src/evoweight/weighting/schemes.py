"""The standard schemes, each a formula like any evolved one."""

from evoweight.data.layout import Layout
from evoweight.weighting.formula import Weighting
from evoweight.weighting.parser import parse

# Table 1 of Escalante et al.
PAPER_SCHEMES = {
    "tf": "TF",
    "boolean": "TF / TF",
    "tf-idf": "TFIDF",
    "tf-ig": "TF * IG",
    "tf-chi": "TF * CHI",
    "tf-rf": "TFRF",
}

SCHEMES = {
    **PAPER_SCHEMES,
    "sqrt-tf": "sqrt(TF)",
    "log-tf": "log2(1 + TF)",
    "power-tf": "TF^0.3",
    # k1 = 1.2 and b = 0.75.
    "bm25": "log(1 + (N - DF + 0.5) / (DF + 0.5)) * TF * 2.2 / (TF + 0.3 + 0.9 * LEN / AVGLEN)",
    "tf-igm": "TF * (1 + 7 * IGM)",
    # The homogeneous kernel map of Vedaldi and Zisserman, of order 1 and with gamma 0.5.
    "chi2-map": (
        "0.809 * (TF / LEN)^0.25; "
        "0.5821 * (TF / LEN)^0.25 * cos(0.7928 * log(TF / LEN)); "
        "0.5821 * (TF / LEN)^0.25 * sin(0.7928 * log(TF / LEN))"
    ),
}

RICHER_SCHEMES = {
    "sqrt-soft": "sqrt(SOFT)",
    # Jegou et al.; Arandjelovic and Zisserman.
    "root-vlad": "root(RES1)",
    "intra-vlad": "byword(RES1)",
    # Perronnin et al.
    "improved-fisher": "root(RES1); root(RES2)",
    "intra-fisher": "byword(root(RES1)); byword(root(RES2))",
}
"""The schemes that need more than hard counts."""

# From `python -m benchmarks.recipes`, on the training rows of three public sets.
FIXED_RECIPE_OF_COUNTS = "whiten(log1p(TF + near(TF))); sin(log1p(KIN))"

USUAL_SCHEMES = SCHEMES | RICHER_SCHEMES
"""The schemes that are compared unless the config names others."""
ALL_SCHEMES = USUAL_SCHEMES | {"fixed-recipe": FIXED_RECIPE_OF_COUNTS}


def textbook_scheme(layout: Layout) -> str:
    last = layout.components[-1][0] if layout.components else "TF"
    return {"TF": "sqrt-tf", "SOFT": "sqrt-soft", "RES1": "root-vlad", "RES2": "improved-fisher"}[last]


def resolve(name_or_formula: str) -> Weighting:
    return parse(ALL_SCHEMES.get(name_or_formula, name_or_formula))
