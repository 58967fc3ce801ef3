"""A paragraph for a paper's methods section, from the settings that the study ran with."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from evoweight.evaluation.results import FIXED_RECIPE, POOLED_SVM, RANDOM_SEARCH
from evoweight.report.tables.cells import counted
from evoweight.support.errors import listed

Json = Mapping[str, Any]

_NORMS = {"l2": "scaled to unit length", "l1": "scaled to a unit sum", "none": "not normalised"}
_SIMPLE = {"images": "the same regression on the histogram alone", "series": "the nearest training series"}
_ON_COUNTS = "the same regression on plain counts"
_CONTROLS = {
    RANDOM_SEARCH: "The control random-search drew as many formulas from the same language by chance.",
    FIXED_RECIPE: "The control fixed-recipe applied one formula that had been found on public data sets.",
}


def paragraph(study: Json) -> str:
    sets = study["sets"]
    sentences = _for_each(((s["dataset"], _split(s)) for s in sets), "{names} {was} scored {text}.")
    described = ((s["dataset"], s["described"]) for s in sets)
    sentences += _for_each(described, "{names} {was} described by {text}.")
    sentences += _for_each(
        ((s["dataset"], _auto(s, study["best"])) for s in sets if "auto" in s), "For {names}, {text}."
    )
    if any(s["terms"] for s in sets):
        sentences += _scoring(study)
    references = ((s["dataset"], s["baseline"]) for s in sets if s["baseline"])
    sentences += _for_each(references, "For {names}, the baseline without words was {text}.")
    searches = ((s["dataset"], _search(p, given)) for s in sets for p, given in s["searches"].items())
    sentences += _for_each(searches, "For {names}, {text}.")
    if any(s["searches"] for s in sets):
        sentences.append(
            f"Each search was run with {counted(study['seeds'], 'seed')} in every fold. "
            "Gains over the best standard scheme have 95% intervals from a paired bootstrap of test samples, "
            "or of groups where there are groups, widened by the spread between seeds."
        )
    sentences += (_CONTROLS[name] for name in study["controls"])
    ensembles = ((s["dataset"], _ensembles(p, e)) for s in sets for p, e in s["ensembles"].items())
    sentences += _for_each(ensembles, "On {names}, {text}.")
    fused = ((s["dataset"], "one SVM on the sum of their kernels") for s in sets if s["fused"])
    sentences += _for_each(fused, "The features of {names} were fused by {text}.")
    return " ".join([*sentences, "Everything that was learned or chosen came from training rows alone."])


def _for_each(texts: Iterable[tuple[str, str]], sentence: str) -> list[str]:
    """One sentence for all data sets that share a text."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for name, text in texts:
        names[text][name] = None
    return [
        sentence.format(names=listed(n), was="were" if len(n) > 1 else "was", text=t)
        for t, n in names.items()
    ]


def _split(found: Json) -> str:
    if found["folds"] > 1:
        kind = f"by stratified {found['folds']}-fold cross-validation"
        return f"{kind} over groups" if found["groups"] else kind
    return f"on one split of {found['train']} training and {found['test']} test samples"


def _auto(found: Json, search: Json) -> str:
    chance = "chance was a random guess by the classes' frequencies"
    if found["medium"] == "table":
        return (
            "best was a tuning-free ensemble of classifiers, plain-sum a tuned Gaussian SVM, "
            f"simple a logistic regression, and {chance}"
        )
    rival = ", pooled-svm was a tuned linear SVM on the network's pooled feature" * (
        POOLED_SVM in found["auto"]
    )
    return (
        "best was a class-weighted ridge regression on a sum of kernels. Their channels, formulas and shares "
        f"were evolved with {counted(search['seeds'], 'seed')}, within {search['evaluations']} evaluations "
        "of the log-loss of training rows that were left out one "
        f"{'group' if found['groups'] else 'sample'} at a time, and then pruned within one standard error. "
        "Beside it, plain-sum gave all channels their "
        f"usual weighting and equal shares{rival}, simple was {_SIMPLE.get(found['medium'], _ON_COUNTS)}, "
        f"and {chance}"
    )


def _scoring(study: Json) -> list[str]:
    scoring = study["scoring"]
    return [
        f"Weighted counts were {_NORMS[study['weighting']['normalise']]} and classified by a "
        f"one-vs-rest linear SVM, with C chosen among {listed(scoring['c_grid'])} by "
        f"{scoring['folds']}-fold cross-validation.",
        f"The same folds chose the best standard scheme among {listed(study['schemes'])}.",
    ]


def _search(preset: str, given: Json) -> str:
    if preset != "paper":
        return (
            f"the {preset} search evolved up to {given['max_formulas']} joined formulas from the standard "
            f"schemes, within {given['evaluations']} evaluations of a leave-one-out least-squares SVM on at "
            f"most {given['max_rows']} rows, pruned the winner within one standard error, and kept a "
            "standard scheme unless the result validated better"
        )
    limits = [f"at most {given[key]} {key}" for key in ("classes", "terms") if given[key]]
    return (
        f"the search of Escalante et al. evolved {given['population']} formulas for {given['generations']} "
        f"generations, with the {given['folds']}-fold macro-F1 of "
        + ("a low-rank SVM (LLSVM)" if given["fitness"] == "llsvm" else f"a linear SVM (C = {given['c']:g})")
        + " as fitness"
        + (f", on {listed(limits)}" if limits else "")
        + ", and its formula weighted only those terms" * bool(given["terms"])
    )


def _ensembles(preset: str, given: Json) -> str:
    return (
        f"we trained {listed(repr(name) for name in given['methods'])} at the {preset} sizes (where they "
        f"apply: {given['subspaces']} subspaces, {given['epochs']} epochs, {given['trees']} extra trees)"
    )
