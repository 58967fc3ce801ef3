"""Tables 5 and 6 of Escalante et al., and the transfer that their conclusion speaks of."""

import numpy as np
import pandas as pd

from evoweight.evaluation import ranks
from evoweight.evaluation.results import (
    AUTO,
    BEST,
    BEST_STANDARD,
    EVOLVED,
    FIXED_RECIPE,
    KEY_COLUMNS,
    PLAIN_SUM,
    RANDOM_SEARCH,
    RULE,
)
from evoweight.report.stored import RUN, SET, Stored, chosen_seeds, method_name, of_saved_models
from evoweight.report.tables.cells import Maths, Table, number, with_best
from evoweight.weighting.operators import PROTECTION_NOTE

ALPHA = 0.05
"""The level that Escalante et al. use."""
_CONTROLS = {
    FIXED_RECIPE: "fixed-recipe is one formula that comes from other data.",
    RANDOM_SEARCH: "random-search draws as many formulas by chance as the search tries.",
}


def _by_seed(scores: pd.DataFrame) -> pd.Series:
    """Macro-F1 in %, averaged over folds, of all but the ensembles. Numbers have none."""
    weightings = scores[((scores.preset == "") | (scores.seed != "")) & scores.macro_f1.notna()]
    named = weightings.assign(method=list(map(method_name, weightings.method, weightings.preset)))
    return 100 * named.groupby([*SET, "method", "seed"], sort=False).macro_f1.mean()


def _wide(by_seed: pd.Series, statistic: str) -> pd.DataFrame:
    long = by_seed.groupby([*SET, "method"], sort=False).agg(statistic)
    sets, methods = long.index.droplevel("method").unique(), long.index.unique("method")
    # Programs may read the other columns by their place.
    columns = sorted(methods, key=lambda method: (method == RULE, method == FIXED_RECIPE))
    return long.unstack("method").reindex(index=sets, columns=columns)


def by_dataset(scores: pd.DataFrame) -> pd.DataFrame:
    """Features of one data set are averaged, as they are not independent. NaN if a method lacks any."""
    wide = _wide(_by_seed(scores), "mean")
    # `auto` has methods of its own, so it is averaged apart.
    kinds = wide.groupby(wide.index.get_level_values("features") == AUTO, sort=False)
    means = [
        of_kind.dropna(axis=1, how="all").groupby("dataset", sort=False).mean(skipna=False)
        for _, of_kind in kinds
    ]
    return pd.concat(means).groupby("dataset", sort=False).first().reindex(columns=wide.columns)


def comparison(stored: Stored) -> Table:
    caption, methods = (
        "Test macro-F1, %, averaged over folds.",
        set(stored["scores"].method),
    )
    if BEST_STANDARD in methods or BEST not in methods:
        caption += (
            " Evolved: mean ± standard deviation of the seeds. best-standard is chosen on training rows."
        )
    if {BEST, PLAIN_SUM} <= methods:
        caption += (
            " The method best makes the saved model, and plain-sum and simple are its baselines. "
            "chance is what guessing scores in the long run."
        )
    caption += "".join(f" {text}" for name, text in _CONTROLS.items() if name in methods)
    if (by_seed := _by_seed(stored["scores"])).empty:
        return Table("Weighting methods", caption, SET, [], 2)
    means, deviations, whole = _wide(by_seed, "mean"), _wide(by_seed, "std"), by_dataset(stored["scores"])
    rows = [
        [*key, *with_best(line, ("" if np.isnan(d) else f" ± {d:.2f}" for d in deviations.loc[key]))]
        for key, line in means.iterrows()
    ]
    if len(whole) > 1:
        rows.append(["mean of data sets", "", *with_best(whole.mean(skipna=False))])
    marks, note = _wilcoxon_marks(whole)
    header = [*SET, *(method + marks.get(method, "") for method in means)]
    title = (
        "Weighting methods"
        if BEST_STANDARD in methods or BEST not in methods
        else "The model and its baselines"
    )
    return Table(title, f"{caption} {note}".strip(), header, rows, 2, may_turn=True)


def _wilcoxon_marks(f1s: pd.DataFrame) -> tuple[dict[str, str], str]:
    control = next((method for method in f1s if method.startswith(f"{EVOLVED} (")), None)
    if control is None:
        return {}, ""
    pairs = {method: f1s[[control, method]].dropna() for method in f1s if method != control}
    tests = {
        m: ranks.wilcoxon(*pair.to_numpy().T)
        for m, pair in pairs.items()
        if ranks.can_reach(ALPHA, len(pair))
    }
    too_few = f"Wilcoxon's test cannot reach significance at {ALPHA} with fewer than 6 data sets"
    if not tests:
        return {}, f"{too_few}, and this study has {len(f1s)}, so no method is marked."
    marks = {method: " *" if test.leads else " !" for method, test in tests.items() if test.p < ALPHA}
    note = (
        f"* is worse, and ! better, than {control} by Wilcoxon's signed-rank test over {len(f1s)} data sets "
        f"at {ALPHA}, not corrected for multiple tests."
    )
    if untested := [method for method in pairs if method not in tests]:
        note += f" {too_few}, so these are untested: {', '.join(untested)}."
    return marks, note


def chosen_formulas(stored: Stored) -> Table:
    caption = (
        "For each data set, the saved model's formula: that of the seed that validated best. "
        f"The outputs of several formulas are joined. {PROTECTION_NOTE}"
    )
    chosen = of_saved_models(chosen_seeds(stored["formulas"]))
    rows = [[r.dataset, r.features, r.preset, Maths(r.formula)] for r in chosen.itertuples()]
    return Table("Chosen formulas", caption, [*RUN, "formula"], rows, 3)


def evolved(stored: Stored) -> Table:
    searches = stored["searches"].merge(stored["formulas"], on=KEY_COLUMNS)
    searches = searches[searches.method == EVOLVED]
    names = [*RUN, "fold", "seed"]
    rows = [
        [*row[names], number(row.fitness, 4), number(row.macro_f1, 4), Maths(row.formula)]
        for _, row in searches.merge(stored["scores"], on=KEY_COLUMNS).iterrows()
    ]
    header = [*names, "fitness", "macro_f1", "formula"]
    return Table("Every seed's formula", f"macro_f1 is of the test rows. {PROTECTION_NOTE}", header, rows, 7)


def transfer(stored: Stored) -> Table:
    caption = (
        "Test macro-F1, %, on the column's data set with the row's formula, which is that of the seed that "
        "validated best in its first fold. Statistics and C are learned anew. On its own data set, each fold "
        "has its own formula."
    )
    moved, scores = stored["transfers"], stored["scores"]
    if moved.empty:
        return Table("Transfer", caption, ["formula of", "preset"], [], 2)
    at_home = chosen_seeds(stored["formulas"]).merge(scores, on=KEY_COLUMNS)
    standard = scores[scores.method == BEST_STANDARD].assign(source=BEST_STANDARD, source_features="")
    everything = pd.concat(
        [moved, at_home.assign(source=at_home.dataset, source_features=at_home.features), standard]
    )
    f1s = 100 * everything.groupby(["preset", "source", "source_features", *SET], sort=False).macro_f1.mean()
    targets = list(dict.fromkeys(zip(at_home.dataset, at_home.features, strict=True)))
    sources = [(p, *t) for p in at_home.preset.unique() for t in targets if (p, *t, *t) in f1s.index]
    sources.append(("", BEST_STANDARD, ""))
    columns = [with_best(f1s.get((*source, *target), np.nan) for source in sources) for target in targets]
    rows = [
        [", ".join(filter(None, source[1:])), source[0], *cells]
        for source, cells in zip(sources, zip(*columns, strict=True), strict=True)
    ]
    return Table("Transfer", caption, ["formula of", "preset", *map(", ".join, targets)], rows, 2)
