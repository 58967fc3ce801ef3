"""What is asked of a data set: the kind of its labels, a decision, the unit of an answer, and covariates."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from evoweight.support.settings import Settings


class Question(Settings):
    outcome: Literal["classes", "ordered", "number"] | None = None
    """What the labels are. By default they are classes, unless they are numbers too many to be classes."""
    order: tuple[str, ...] = ()
    """The classes from lowest to highest. It makes them `ordered`. Labels that are numbers need none."""
    positive: tuple[str, ...] = ()
    """The classes that count as a positive finding. All others count as negative."""
    sensitivity: float | None = Field(default=None, gt=0, lt=1)
    """With `positive`: the share of positives to find, such as 0.95. It sets the model's threshold."""
    specificity: float | None = Field(default=None, gt=0, lt=1)
    """In place of `sensitivity`: the share of negatives to clear."""
    unit: Literal["sample", "group"] = "sample"
    """With `group`, a label belongs to a whole group, and each group gets one answer."""
    covariates: tuple[str, ...] = ()
    """The headers of further columns that the model may use, such as age and sex."""

    @field_validator("order", "positive", "covariates", mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        if isinstance(given, list) and any(isinstance(name, bool) for name in given):
            raise ValueError("put names such as yes, no and true in quotes")
        return [given] if isinstance(given, str | int | float) else () if given is None else given

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.order and self.outcome not in (None, "ordered"):
            raise ValueError(f"'order' makes the outcome ordered, but 'outcome' is {self.outcome}")
        if self.positive and self.outcome == "number":
            raise ValueError("'positive' names classes, but 'outcome' is number")
        if self.sensitivity and self.specificity:
            raise ValueError("one threshold cannot be set by both 'sensitivity' and 'specificity'; give one")
        if (self.sensitivity or self.specificity) and not self.positive:
            raise ValueError("a threshold needs 'positive', the classes that count as a positive finding")
        for key in ("order", "positive", "covariates"):
            if len(set(names := getattr(self, key))) < len(names):
                raise ValueError(f"'{key}' lists a name twice")
        return self
