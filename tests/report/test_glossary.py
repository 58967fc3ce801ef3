import pytest

from evoweight.encoders.auto_channels import IMAGE_CHANNELS
from evoweight.report import glossary
from evoweight.weighting.mixture import part_of
from evoweight.weighting.operators import OPERATORS
from evoweight.weighting.terminals import TERMINALS


def test_every_symbol_and_channel_has_a_meaning():
    assert set(glossary.TERMINALS) == set(TERMINALS)
    assert set(glossary.OPERATORS) == {*OPERATORS, "gaussian"}
    assert set(glossary.CHANNELS) > set(IMAGE_CHANNELS)


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("0.5 * sqrt(TF)", ["takes the square root", "multiplies by 0.5"]),
        ("1 / (TF + near(TF))", ["adds its mean in the neighbouring cells", "divides 1 by it"]),
        (
            "gaussian(TF^0.2)",
            ["raises to the power 0.2", "compares samples by their distance (a Gaussian kernel)"],
        ),
    ],
)
def test_a_sentence_follows_the_counts_from_the_inside_out(text, steps):
    first, *others = glossary.sentence(part_of(text)).removesuffix(".").split("; ")
    assert (first, others) == ("Takes how often a word occurs in a cell of the sample", steps)
