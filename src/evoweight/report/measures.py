"""What each measure is called, and how its values are written."""

import math
from typing import NamedTuple


class Measure(NamedTuple):
    title: str
    scale: int = 100
    """100 for a share, which is written in percent."""
    decimals: int | None = 1
    """None gives three digits, for a measure in the labels' own unit."""
    sign: int = 1
    """-1 if less is better."""

    def text(self, value: float, signed: bool = False, like: float | None = None, finer: int = 0) -> str:
        """It has as many decimals as the value `like` would."""
        decimals, size = self.decimals, abs(value if like is None else like)
        if decimals is None:
            decimals = max(0, 2 - math.floor(math.log10(size))) if 0 < size < math.inf else 0
        return format(self.scale * value, f"{'+' * signed}z.{decimals + finer}f")

    def shown(self, value: float) -> str:
        return "not defined" if math.isnan(value) else self.text(value) + "%" * (self.scale == 100)

    def span(self, low: float, high: float, like: float, signed: bool = False, finer: int = 0) -> str:
        return " to ".join(self.text(end, signed, like, finer) for end in sorted((low, high)))

    @property
    def steps(self) -> str:
        """What a difference is counted in."""
        return f"{self.title} points" if self.scale == 100 else f"in {self.title}"


class _Measures(dict[str, Measure]):
    def __missing__(self, name: str) -> Measure:
        return Measure(name.replace("_", " "))


MEASURES = _Measures(
    macro_f1=Measure("macro-F1"),
    mcc=Measure("MCC"),
    auc=Measure("AUC"),
    f1=Measure("F1"),
    ppv=Measure("PPV"),
    npv=Measure("NPV"),
    kappa=Measure("kappa", 1, 2),
    within_one=Measure("within one grade"),
    mae=Measure("MAE", 1, None, -1),
    rmse=Measure("RMSE", 1, None, -1),
    r2=Measure("R²", 1, 3),
    spearman=Measure("rank correlation", 1, 3),
)


def with_article(measure: Measure) -> str:
    return f"an {measure.title}" if measure.title[0] in "aAMR" else f"a {measure.title}"
