import numpy as np
import pytest
from examples import word_counts
from hypothesis import given, settings
from hypothesis import strategies as st

from evoweight.data.layout import Layout
from evoweight.support.errors import InputError
from evoweight.weighting.formula import Formula, weighting_text
from evoweight.weighting.operators import OPERATORS
from evoweight.weighting.parser import parse
from evoweight.weighting.scope import Scope
from evoweight.weighting.simplify import simplified
from evoweight.weighting.statistics import learn_statistics
from evoweight.weighting.terminals import TERMINALS, statistics_for


def _applications(operands):
    return st.one_of(
        st.tuples(*[operands] * operator.arity).map(lambda parts, name=name: sum(parts, (name,)))
        for name, operator in OPERATORS.items()
    )


leaves = st.sampled_from([*TERMINALS, -0.5, 1e-9]) | st.floats(allow_nan=False, allow_infinity=False)
formulas = st.recursive(st.tuples(leaves), _applications, max_leaves=12).map(Formula)


@given(st.lists(formulas, min_size=1, max_size=3))
def test_printed_formulas_read_back_the_same(weighting):
    assert parse(weighting_text(weighting)) == tuple(weighting)


@given(
    st.lists(st.sampled_from([*"+-*/^(),; .e1é", "TF", "W6", "min", "sqrt", "1e999"])).map("".join)
    | st.text()
)
def test_any_text_parses_or_gets_a_position(text):
    try:
        weighting = parse(text)
    except InputError as error:
        assert str(error).startswith("position ")
    else:
        assert parse(weighting_text(weighting)) == weighting


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("1 + 2 * 3", 7), ("8 - 2 - 1", 5), ("8 / 2 / 2", 2), ("-2^2", -4), ("2^3^2", 512), ("2**-1", 0.5)],
        *[("5 / 0", 5), ("0 / 0", 0), ("log2(0)", 0), ("log2(-8)", 3), ("sqrt(-4)", 0), ("sqrt(9)", 3)],
        *[("square(-3)", 9), ("(-3)^2", 9), ("(-4)^0.5", 0), ("0^-1", 0), ("0^0", 1), ("log(0)", 0)],
        *[("log1p(-1)", -np.log(2)), ("sat(-3)", -0.75), ("min(2, 3) + max(2, 3)", 5), ("abs(-2)", 2)],
    ],
)
def test_precedence_and_protection(text, value):
    assert Scope(np.ones((1, 1)), {}, Layout(1)).weights(*parse(text)).item() == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("log2(1 + tf)", "position 10 .* Did you mean 'TF'"),
        ("sqr(TF)", "position 1 .* Did you mean 'sqrt'"),
        ("sqrt(TF", r"position 8 .* expected '\)'"),
        ("TF IDF", "position 4 .* expected an operator"),
        ("__import__('os')", "unknown function"),
        ("(" * 5000, "nested more than"),
    ],
)
def test_typos_are_pointed_at(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_the_papers_names_work():
    assert weighting_text(parse("log2(W19 + W22)")) == "log2(PR + TFRF)"


@pytest.fixture(scope="module")
def scope():
    (counts, classes), layout = word_counts(rows=30, terms=50), Layout(10, ((1, 1), (2, 2)))
    statistics = learn_statistics(statistics_for([*TERMINALS, *OPERATORS]), counts, classes, "paper", layout)
    return Scope(counts.astype(float), statistics, layout)


@settings(max_examples=600)
@given(
    st.recursive(
        st.tuples(st.sampled_from(["TF", "KIN", "IDF", 0.0, 1.0, -2.0])), _applications, max_leaves=5
    )
)
def test_simplifying_keeps_the_values(scope, nodes):
    formula, shorter = Formula(nodes), simplified(Formula(nodes))
    assert len(shorter) <= len(formula)
    if np.isfinite(before := scope.weights(formula)).all():
        np.testing.assert_array_equal(scope.weights(shorter), before)


@pytest.mark.parametrize(
    ("text", "shorter"),
    [
        ("(TF * 1 + 0)^(3 - 2)", "TF"),
        ("abs(sqrt(mirror(mirror(TF))))", "sqrt(TF)"),
        ("cos(abs(neg(max(TF, TF))))", "cos(TF)"),
        ("TF / TF + sqrt(TF - 1)^2", "TF / TF + sqrt(TF - 1)^2"),
    ],
)
def test_simplified(text, shorter):
    assert str(simplified(*parse(text))) == shorter
