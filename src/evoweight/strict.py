"""The base of all settings: typed, frozen, and closed to unknown keys."""

from collections.abc import Collection
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from evoweight.errors import InputError, suggest


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            unknown = [str(key) for key in given if key not in cls.model_fields]
            if unknown:
                raise ValueError(
                    " ".join(f"unknown key '{key}'. {suggest(key, cls.model_fields)}" for key in unknown)
                )
        return given

    @classmethod
    def parse(cls, given: Any, where: str = "") -> Self:
        """Validate `given`; errors name the key, prefixed by `where`."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise InputError("\n".join(_describe(problem, where) for problem in error.errors())) from None


def known(names: tuple[str, ...], options: Collection[str], what: str) -> tuple[str, ...]:
    """For validators: the names without repeats, if all are among the options."""
    for name in names:
        if name not in options:
            raise ValueError(f"unknown {what} '{name}'. {suggest(name, options)}")
    return tuple(dict.fromkeys(names))


def _describe(problem: Any, where: str) -> str:
    key = ".".join(str(part) for part in (where, *problem["loc"]) if part != "")
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        message = "this key is required"
    else:
        message = f"{problem['msg']}, not {problem['input']!r}"
    return f"{key}: {message}" if key else message
