import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.findings import NAMED, generated, rule_of
from evoweight.descriptors.measurements import Measurements
from evoweight.encoders.features import Features
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.findings.differences import differences
from evoweight.findings.tables import of_rule
from evoweight.methods.method import ROWS, Training
from evoweight.methods.rule import Rule
from evoweight.methods.solvers.clouds import Clouds
from evoweight.report.tables import latex, markdown
from evoweight.report.tables.cells import Maths, Table
from evoweight.search.evolution import evolve
from evoweight.search.journal import Journal
from evoweight.search.settings import RuleSettings
from evoweight.support.errors import InputError
from evoweight.weighting.formula import weighting_text
from evoweight.weighting.indices import index_of, indices_in, powers_of
from evoweight.weighting.operators import OPERATORS
from evoweight.weighting.parser import parse

HEADERS = ("weight", "height", *(f"other {at}" for at in range(20)))


def people(count, seed):
    rng = np.random.default_rng(seed)
    cells = np.exp(rng.normal(0, 0.2, (count, len(HEADERS))))
    cells[:, 0] *= cells[:, 1] ** 2 * 25
    return cells, cells[:, 0] / cells[:, 1] ** 2


def fitted(cells, labels, headers=HEADERS, kind="classes"):
    training = Training(
        {ROWS: Features(cells)}, np.asarray(labels).astype(str), outcome=Outcome.named(kind)()
    )
    found = evolve(training, RuleSettings(source=headers), 0, 1, Journal())
    return Rule(source=headers).fit(
        replace(training, formulas={ROWS: found.details | {"formula": found.formula}})
    )


@pytest.mark.parametrize("kind", NAMED)
def test_a_planted_difference_is_named_by_the_rule_and_by_the_first_sentence(kind):
    values, splits = generated(kind, 0)
    first = differences(Measurements(), values, splits, Classes())[0]
    assert first.is_confirmed and re.fullmatch(NAMED[kind], first.quantity.name)
    assert re.search(NAMED[kind], rule_of(Measurements(), values, splits).formula.partition(";")[0])


def test_the_body_mass_index_and_its_threshold_are_found():
    (cells, index), (new, new_index) = people(300, 0), people(300, 1)
    rule = fitted(cells, index > 25)
    assert rule.formula in ('"weight" / square("height")', 'square("height") / "weight"')
    assert np.mean(rule.scores({ROWS: Features(new)}).argmax(axis=1) == (new_index > 25)) > 0.95
    ((_, _, threshold, _),) = of_rule(rule, new, (new_index > 25).astype(str), Classes())["rule_borders"]
    assert max(threshold, 1 / threshold) == pytest.approx(25, rel=0.03)


def test_a_number_is_read_off_its_index():
    (cells, index), (new, new_index) = people(300, 0), people(300, 1)
    rule = fitted(cells, index, kind="number")
    assert abs(rule.scores({ROWS: Features(new)})[:, 0] - new_index).mean() < 0.1


def test_noise_earns_no_long_rule_and_no_sure_answers():
    cells, _ = people(80, 0)
    rule = fitted(cells, labels := np.arange(80) % 2)
    assert rule.formula.count('"') <= 2 * 2 and np.mean(rule.held.argmax(axis=1) == labels) < 0.65


def test_columns_that_never_vary_give_the_commonest_class():
    rule = fitted(np.ones((12, 2)), list("aaaabbbbbbbb"), ("x", "y"))
    assert rule.formula == "" and rule.scores({ROWS: Features(np.zeros((1, 2)))}).argmax() == 1


def test_a_cloud_is_students_distribution():
    rng = np.random.default_rng(0)
    points, truth = rng.normal(size=(60, 3)) @ rng.normal(size=(3, 3)), np.eye(2)[np.arange(60) % 2]
    clouds = Clouds.fit(points, truth)
    wanted = [
        stats.multivariate_t(m, c * 5 / 7, df=7).logpdf(points)
        for m, c in zip(clouds.centres, clouds.covariances, strict=True)
    ]
    np.testing.assert_allclose(np.diff(clouds(points))[:, 0], wanted[1] - wanted[0], atol=1e-9)
    np.testing.assert_allclose(clouds.centres[0], points[::2].mean(axis=0))


@settings(max_examples=50)
@given(
    st.dictionaries(
        st.sampled_from(['"a"', '"b; c"', '"d ** 2"']), st.sampled_from([-2, -1, 1, 2]), min_size=1
    ),
    st.booleans(),
)
def test_an_index_is_what_the_language_makes_of_its_text(powers, are_amounts):
    powers = {name: power if are_amounts else int(np.sign(power)) for name, power in powers.items()} | {
        '"z"': 1
    }
    values, amounts = (
        dict(zip(powers, (2.0, 3.0, 5.0, 7.0), strict=False)),
        set(powers) if are_amounts else set(),
    )
    (index,) = indices_in(weighting_text([index_of(powers, amounts)]))
    value = index.fold(
        lambda name: np.float64(values[name]), lambda name, operands: OPERATORS[name].apply(*operands)
    )
    scale = np.log if are_amounts else float
    assert powers_of(index, amounts) == powers
    assert scale(value) == pytest.approx(sum(power * scale(values[name]) for name, power in powers.items()))


def test_a_columns_name_stays_text():
    headers = ('$x$ <b>"&_%', *HEADERS[1:])
    cells, _ = people(200, 0)
    formula = fitted(cells, cells[:, 0] > 25, headers).formula
    table = Table("", "", ["index", "formula"], [["A", Maths(formula)]], 1)
    assert r"\mbox{\$x\$ \textless{}b\textgreater{}\textquotesingle{}\&\_\%}" in latex.floats("rule", table)
    assert r"\$x\$ \<b\>'\&\_%" in markdown.table_text(table)
    with pytest.raises(InputError, match="expected a number"):
        parse(formula)
