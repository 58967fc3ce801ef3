"""A paragraph for a paper's methods section, from the settings that the study ran with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from evoweight.data.labels import NUMBER
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.results import BEST, FIXED_RECIPE, POOLED_SVM, RANDOM_SEARCH, RULE, Search
from evoweight.report.contents import COPIES
from evoweight.report.outcome_report import report_of
from evoweight.report.tables.cells import counted
from evoweight.support.errors import listed

Json = Mapping[str, Any]

_NORMS = {"l2": "scaled to unit length", "l1": "scaled to a unit sum", "none": "not normalised"}
_SIMPLE = {
    "images": "the same regression on the histogram alone",
    "volumes": "the same regression on the histogram alone",
    "series": "the nearest training series",
    "audio": "the same regression on the spectrum alone",
    "depth": "the same regression on the motion maps alone",
}
_ON_COUNTS = "the same regression on plain counts"
_DIFFERENCES = (
    "Differences between methods have 95% intervals from a paired bootstrap over {units}, widened by the "
    "spread between seeds."
)
_CLOSING = "Everything that was learned or chosen came from training rows alone."
_CONTROLS = {
    RANDOM_SEARCH: "The control random-search drew as many formulas from the same language by chance.",
    FIXED_RECIPE: (
        "The control fixed-recipe applied one formula that had been found on public data sets. "
        "Evolution was credited only with its gain over that."
    ),
}


def paragraph(study: Json, version: str, searches: Sequence[Search]) -> str:
    sets, program = study["sets"], f"evoweight {version}".strip()
    units = {"groups" if facts["groups"] else "samples" for facts in sets}
    reports = dict.fromkeys(report_of(Outcome.model_validate(facts["outcome"])) for facts in sets)
    unit = units.pop() if len(units) == 1 else "groups, or else over samples"
    intervals = [report.methods.format(units=unit) for report in reports]
    tools = ((s["dataset"], listed(s["compared"])) for s in sets if s["compared"])
    compared = _for_each(
        tools,
        "For {names}, the predictions of {text} were made elsewhere, and scored on the same test samples.",
    )
    closing = [*compared, *intervals, _DIFFERENCES.format(units=unit)]
    if saved := study.get("saved"):
        applied = (
            f"The model {saved['file']} (SHA-256 {saved['sha256']}) had been trained on other data. It was "
            f"applied with {program}, unchanged, to the {_counts(sets[0])} of {sets[0]['dataset']}."
        )
        return " ".join([applied, *closing])
    sentences = [f"The analysis was done with {program}."]
    sentences += _for_each(((s["dataset"], _counts(s)) for s in sets), "The data {sets} {names} had {text}.")
    sentences += _for_each(
        ((s["dataset"], _split(s)) for s in sets), "The data {sets} {names} {was} scored {text}."
    )
    grouped = ((s["dataset"], _groups(s)) for s in sets if s["groups"])
    sentences += _for_each(
        grouped, "The samples of {names} formed {text}, each wholly on one side of a split."
    )
    described = ((s["dataset"], s["described"]) for s in sets)
    sentences += _for_each(described, "The samples of {names} were described by {text}.")
    sentences += _for_each(
        ((s["dataset"], _auto(s, study["best"])) for s in sets if "auto" in s), "For {names}, {text}."
    )
    sentences += _for_each(
        ((s["dataset"], text) for s in sets for text in _question(s)), "For {names}, {text}."
    )
    sentences += _for_each(
        ((s["dataset"], _findings(s)) for s in sets if RULE in s.get("auto", ())), "For {names}, {text}."
    )
    if any(s["terms"] for s in sets):
        sentences += _scoring(study)
    references = ((s["dataset"], s["baseline"]) for s in sets if s["baseline"])
    sentences += _for_each(references, "For {names}, the baseline without words was {text}.")
    presets = ((s["dataset"], _search(p, given)) for s in sets for p, given in s["searches"].items())
    sentences += _for_each(presets, "For {names}, {text}.")
    sentences += _for_each(_fallbacks(searches), "For {names}, {text}.")
    refitted = ((s["dataset"], "") for s in sets if s["folds"] > 1)
    sentences += _for_each(
        refitted, "For {names}, the saved model was made in the same way from all samples."
    )
    if any(s["searches"] for s in sets):
        sentences.append(f"Each search was run with {counted(study['seeds'], 'seed')} in every fold.")
    sentences += (_CONTROLS[name] for name in study["controls"])
    ensembles = ((s["dataset"], _ensembles(p, e)) for s in sets for p, e in s["ensembles"].items())
    sentences += _for_each(ensembles, "On {names}, {text}.")
    fused = ((s["dataset"], "ridge regression on the sum of their kernels") for s in sets if s["fused"])
    sentences += _for_each(fused, "The features of {names} were fused by {text}.")
    if study["permutations"]:
        sentences.append(
            f"For a permutation test, the test labels of each fold were shuffled {study['permutations']} "
            "times, among whole groups if there were any. The statistic was the mean over the folds of the "
            "leading measure."
        )
    return " ".join([*sentences, *closing, _CLOSING])


def _for_each(texts: Iterable[tuple[str, str]], sentence: str) -> list[str]:
    """One sentence for all data sets that share a text."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for name, text in texts:
        names[text][name] = None
    return [
        sentence.format(
            names=listed(n), sets="sets" if len(n) > 1 else "set", was="were" if len(n) > 1 else "was", text=t
        )
        for t, n in names.items()
    ]


def _fallbacks(searches: Sequence[Search]) -> Iterator[tuple[str, str]]:
    """For each data set in which evolution did not make every result, what took its place."""
    returned = defaultdict(list)
    for key, facts in searches:
        if key["method"] != RANDOM_SEARCH:
            returned[key["dataset"], key["preset"] or BEST].append(facts["fallback"])
    for (dataset, search), names in returned.items():
        if kept := [name for name in names if name]:
            which = f"{len(kept)} of {len(names)} searches" if len(names) > 1 else "the search"
            fixed = " or ".join(dict.fromkeys(kept))
            yield dataset, f"{which} ({search}) found nothing clearly better than {fixed}, so that was kept"


def _counts(facts: Json) -> str:
    groups = facts.get("units") or (facts["groups"] if facts.get("grouped_by") != COPIES else 0)
    return f"{facts['samples']} samples" + f" in {groups} groups" * bool(groups)


def _question(facts: Json) -> Iterator[str]:
    outcome = facts["outcome"]
    if outcome["kind"] == "ordered":
        yield f"the classes were ordered as {listed(outcome['order'])}"
    if outcome["kind"] == NUMBER:
        yield (
            "answers were corrected by a rising curve wherever that lowered the error of held-out training "
            "rows"
        )
    if facts.get("units"):
        yield (
            "each group had one label and got one answer. Held-out training groups chose among pooling the "
            "samples' features, and pooling their scores by the mean, a quantile or the extreme. The "
            "scores were learned from all samples, or from one key sample of each group with a finding"
        )
    if covariates := facts.get("covariates"):
        use = "were a further channel, which could also multiply another channel's kernel"
        yield (
            f"the covariates {listed(covariates)} "
            f"{'were among the columns' if facts['medium'] == 'table' else use}. The baseline columns-only "
            "was the model for tables on these alone"
        )
    if positive := outcome.get("positive"):
        aims = [
            f"for a {name} of {outcome[name]:.1%}" for name in ("sensitivity", "specificity") if outcome[name]
        ]
        yield (
            f"the probabilities of {listed(positive)} were summed into that of a positive finding. Its "
            "threshold was set on held-out training rows, "
            f"{aims[0] if aims else 'at the share of positives among them'}"
        )


def _groups(facts: Json) -> str:
    groups, source = f"{facts['groups']} groups", facts.get("grouped_by")
    if source == COPIES:
        return f"{groups}, in which only copies of a sample were joined"
    return f"{groups}, made by {source}" if source else groups


def _split(facts: Json) -> str:
    if facts["fold_column"]:
        return (
            f"by leaving out each of the {facts['folds']} values of its column '{facts['fold_column']}' in "
            "turn"
        )
    if facts["folds"] > 1:
        kind = f"by stratified {facts['folds']}-fold cross-validation"
        return f"{kind} over groups" if facts["groups"] else kind
    return f"on one split of {facts['train']} training and {facts['test']} test samples"


def _auto(facts: Json, search: Json) -> str:
    chance = "the expected score of guessing by the classes' frequencies (chance)"
    is_number = facts["outcome"]["kind"] == NUMBER
    chance = "the median of the training values (median)" if is_number else chance
    if facts["medium"] == "table" and is_number:
        return (
            "the model (best) was a weighted mean of a linear and a Gaussian ridge regression, extra trees "
            "and gradient boosting, with the weights that suited held-out training rows. It was compared "
            f"with the Gaussian (plain-sum) and the linear ridge regression (simple) alone, and {chance}"
        )
    if facts["medium"] == "table":
        return (
            "the model (best) was evoweight's own ensemble of extra trees, gradient boosting, a Gaussian "
            "process and an additive logistic model, which follows the idea of Nanni and others "
            f"[@nanni2015]. It was compared with a tuned Gaussian SVM (plain-sum), a logistic regression "
            f"(simple), and {chance}"
        )
    rival = (
        ", a linear SVM on the network's pooled feature (pooled-svm)" if POOLED_SVM in facts["auto"] else ""
    )
    simple = _SIMPLE.get(facts["medium"], _ON_COUNTS)
    simple = (
        "the same regression on the series' slopes" if is_number and facts["medium"] == "series" else simple
    )
    return (
        f"the model (best) was a {'class-weighted ' * (not is_number)}ridge regression on a sum of kernels. "
        "An extension, by evoweight, of the genetic programming of Escalante and others [@escalante2017] "
        "searched for its channels, weighting formulas and shares, "
        f"with {counted(search['seeds'], 'seed')} and at most {search['evaluations']} evaluations. It "
        f"minimised the {'smoothed absolute error' if is_number else 'log-loss'} of training rows that were "
        f"left out one {'group' if facts['groups'] else 'sample'} at a time. The result was the mean of "
        f"{search['folds']} searches, which each missed a part of the training rows, and it left the fixed "
        "recipe only as far as those unseen rows bore out. The model was compared with all channels under "
        f"their usual weighting in equal shares (plain-sum){rival}, {simple} (simple), and {chance}"
    )


def _findings(facts: Json) -> str:
    named, outcome = (
        "columns" if facts["medium"] == "table" else "named measurements",
        facts["outcome"]["kind"],
    )
    question = (
        "differed most between each class and the others"
        if outcome == "classes"
        else "followed the label most closely"
    )
    choosing, testing = (
        ("training rows", "test rows") if facts["folds"] == 1 else ("the first folds", "the other folds")
    )
    model = "a quadratic regression" if outcome == NUMBER else "a Student's t distribution for each class"
    return (
        f"the {named} that {question} were chosen on {choosing}, and tested on {testing} by a t test with a "
        f"jackknife over {'groups' if facts['groups'] else 'samples'} and Holm's correction. A rule was "
        f"evolved on training rows from at most eight {named} in at most four indices, under {model}. The "
        "fitness was the loss on held-out rows, with a cost for each name in the rule"
    )


def _scoring(study: Json) -> list[str]:
    scoring = study["scoring"]
    return [
        f"Weighted counts were {_NORMS[study['weighting']['normalise']]} and classified by a "
        f"one-vs-rest linear SVM, with C chosen among {listed(scoring['c_grid'])} by "
        f"{scoring['folds']}-fold cross-validation, or with fewer folds where the training rows had too few "
        "groups.",
        f"The same folds chose the best standard scheme among {listed(study['schemes'])}.",
    ]


def _search(preset: str, given: Json) -> str:
    if preset != "paper":
        return (
            f"evoweight's own form of genetic programming [@escalante2017] (the {preset} search) evolved up "
            f"to {given['max_formulas']} joined formulas from the standard schemes, within "
            f"{given['evaluations']} evaluations of a leave-one-out least-squares SVM on at most "
            f"{given['max_rows']} rows, pruned the winner within one standard error, and kept a standard "
            "scheme unless the result validated better"
        )
    limits = [f"at most {given[key]} {key}" for key in ("classes", "terms") if given[key]]
    return (
        f"the original search [@escalante2017] evolved {given['population']} formulas for "
        f"{given['generations']} generations, with the {given['folds']}-fold macro-F1 of "
        + ("a low-rank SVM (LLSVM)" if given["fitness"] == "llsvm" else f"a linear SVM (C = {given['c']:g})")
        + " as fitness"
        + (f", on {listed(limits)}" if limits else "")
        + ", and its formula weighted only those terms" * bool(given["terms"])
        + ". That paper names its terminals without defining them, so their definitions were evoweight's own"
    )


def _ensembles(preset: str, given: Json) -> str:
    return (
        f"the tuning-free classifiers and ensembles [@nanni2015] {listed(given['methods'])} were trained. "
        f"Where they have such, they had {given['subspaces']} random subspaces, {given['epochs']} epochs and "
        f"{given['trees']} extra trees (the {preset} sizes). Settings that the paper does not give, and "
        "the method called ensemble, were evoweight's own"
    )
