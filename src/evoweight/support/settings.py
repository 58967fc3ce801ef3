"""The base of all settings: typed, frozen, and closed to unknown keys."""

from collections.abc import Collection
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator, model_validator

from evoweight.support.errors import InputError, suggest
from evoweight.support.limits import problem_with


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

    @field_validator("*")
    @classmethod
    def _refuse_past_limits(cls, value: Any, info: ValidationInfo) -> Any:
        if problem := problem_with(info.field_name or "", value):
            raise ValueError(problem)
        return value

    @classmethod
    def parse(cls, given: Any, where: str = "") -> Self:
        """Validate `given`; errors name the key, prefixed by `where`."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problems = error.errors()
        # A list is not too short just because its entries are wrong.
        parents = {problem["loc"][:depth] for problem in problems for depth in range(len(problem["loc"]))}
        causes = (own for own in problems if own["type"] != "too_short" or own["loc"] not in parents)
        raise InputError("\n".join(_describe(problem, where) for problem in causes))


class Kind(Settings):
    """Settings together with the code that they set. The kind `a_b` is the class `AB` in the module `a_b`.

    Planning imports that module, so it must import slow libraries only inside its functions.
    """

    package: ClassVar[str]
    kind: str

    @classmethod
    def kinds(cls) -> Collection[str]:
        return resolve_name(f"{cls.package}:KINDS")

    @classmethod
    def named(cls, kind: str, where: str = "kind") -> type[Self]:
        if kind not in (kinds := cls.kinds()):
            raise InputError(f"{where}: unknown {cls.__name__.lower()} '{kind}'. {suggest(kind, kinds)}")
        return resolve_name(f"{cls.package}.{kind}:{kind.title().replace('_', '')}")

    @model_validator(mode="wrap")
    @classmethod
    def _as_its_kind(cls, given: Any, validate: Any) -> Any:
        is_base = "package" in vars(cls)
        return cls.named(given["kind"])(**given) if is_base and isinstance(given, dict) else validate(given)

    @property
    def code(self) -> list[str]:
        """The modules that a job with these settings runs."""
        return [type(self).__module__]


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
