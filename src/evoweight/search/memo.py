"""A cache of bounded size."""

from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Memo(Generic[Value]):
    """Forgets everything when full. It holds only values of pure functions, so that costs time alone."""

    def __init__(self, most: int = 100_000) -> None:
        self._most = most
        self._values: dict[Hashable, Value] = {}

    def get(self, key: Hashable) -> Value | None:
        return self._values.get(key)

    def put(self, key: Hashable, value: Value) -> Value:
        if len(self._values) >= self._most:
            self._values = {}
        self._values[key] = value
        return value
