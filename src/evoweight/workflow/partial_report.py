"""After failures under --keep-going: a report of what did finish, which says what did not."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from evoweight.workflow.study import Json

Files = dict[str, list[str]]

_KINDS = {
    "baselines": "features",
    "references": "method",
    "searches": "seed",
    "ensembles": "method",
    "fusions": "method",
}
_NAMES = ("dataset", "features", "preset", "method", "seed")


def finished_part(
    settings: Json, inputs: Mapping[str, list[str]], is_current: Callable[[str], bool]
) -> tuple[Json, Files]:
    """Settings and inputs of `tabulate`. A method or seed that lacks a fold is left out whole.

    Without all standard schemes there is no `best-standard`, so then those features' searches go too.
    """

    def unit(kind: str, key: Json) -> tuple[str, ...]:
        return tuple(key[name] for name in _NAMES[: _NAMES.index(_KINDS[kind]) + 1])

    runs = [
        (kind, key, file)
        for kind in _KINDS
        for key, file in zip(settings[kind], inputs.get(kind, []), strict=True)
    ]
    broken = {unit(kind, key) for kind, key, file in runs if not is_current(file)}
    broken |= {unit("searches", key) for key in settings["searches"] if unit("baselines", key) in broken}
    part: Json = settings | {kind: [] for kind in _KINDS}
    files: Files = {name: [] for name in (*_KINDS, "formulas")}
    for kind, key, file in runs:
        if unit(kind, key) not in broken:
            part[kind].append(key)
            files[kind].append(file)
    formulas = zip(settings["searches"], inputs.get("formulas", []), strict=True)
    files["formulas"] = [file for key, file in formulas if unit("searches", key) not in broken]
    files |= {name: list(filter(is_current, inputs.get(name, []))) for name in ("explanations", "transfers")}
    seeds: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for key in settings["searches"]:
        seeds[unit("searches", key)[:-1]].add(key["seed"])
    notes = [
        [name[0], f"{', '.join(name[1:])} did not finish"]
        for name in sorted(broken)
        if len(name) < len(_NAMES)
    ]
    for name, planned in seeds.items():
        if (done := sum((*name, seed) not in broken for seed in planned)) < len(planned):
            notes.append([name[0], f"{', '.join(name[1:])} has {done} of {len(planned)} seeds"])
    if not notes and any(
        len(files[name]) < len(inputs.get(name, [])) for name in ("explanations", "transfers")
    ):
        notes.append(["the study", "the transfer table, or a figure of weights or words, did not finish"])
    return part | {"unfinished": notes}, files
