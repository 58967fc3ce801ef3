"""What a report leaves out after failures, and how it says so."""

from collections import Counter
from collections.abc import Collection, Sequence

from evoweight.evaluation.results import Key


class Gaps:
    """A method or seed that lacks a fold is left out whole.

    Without all standard schemes there is no `best-standard`, so then those features' searches go too.
    """

    def __init__(self, missing: Sequence[Key], found: Sequence[Key], standard: Collection[str]) -> None:
        self._standard = standard
        lacking = [key for key in missing if "method" in key and not key.keys() & {"source", "percent"}]
        self._broken = set(map(self._unit, lacking))
        self.notes = [
            (u[0], f"{', '.join(filter(None, u[1:]))} did not finish")
            for u in sorted(self._broken)
            if len(u) < 5
        ]
        seeds = {self._unit(key): self.spare(key) for key in (*found, *lacking) if key["seed"]}
        for run, planned in Counter(unit[:-1] for unit in seeds).items():
            if (done := sum(kept for unit, kept in seeds.items() if unit[:-1] == run)) < planned:
                self.notes.append(
                    (run[0], f"{', '.join(filter(None, run[1:]))} has {done} of {planned} seeds")
                )
        if missing and not self.notes:
            self.notes = [
                (
                    "the study",
                    "the transfer table, the learning curve, or a figure of weights or pixels, did not "
                    "finish",
                )
            ]

    def spare(self, key: Key) -> bool:
        """Whether this result stays in the report."""
        lacks_rival = bool(key["seed"]) and (key["dataset"], key["features"]) in self._broken
        return not lacks_rival and self._unit(key) not in self._broken

    def _unit(self, key: Key) -> tuple[str, ...]:
        names = ("dataset", "features", "preset", "method", "seed")
        depth = 2 if key["method"] in self._standard else 5 if key["seed"] else 4
        return tuple(key[name] for name in names[:depth])
